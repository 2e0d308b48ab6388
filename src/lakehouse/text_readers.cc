#include "lakehouse/text_readers.h"

#include <algorithm>

#include "base/error.h"
#include "engine/filesystem/text_decoder.h"

namespace sandur::lakehouse {

ReaderCall::ReaderCall(engine::TextFiles::Format format, const std::vector<std::string>& paths,
                       const Properties& options) {
  files_.format = format;
  for (const auto& path : paths)
    files_.paths.push_back(engine::decodedPath(path, propertyOr(options, "encoding", "utf-8")));
  text("compression", "uncompressed");
}

ReaderCall& ReaderCall::add(std::string name, Type type, Value value) {
  files_.options.push_back({std::move(name), std::move(type), std::move(value)});
  return *this;
}

ReaderCall& ReaderCall::text(std::string name, std::string value) {
  return add(std::move(name), Type::of(TypeKind::kString), Value::ofString(std::move(value)));
}

ReaderCall& ReaderCall::flag(std::string name, bool value) {
  return add(std::move(name), Type::of(TypeKind::kBoolean), Value::ofBool(value));
}

ReaderCall& ReaderCall::number(std::string name, int64_t value) {
  return add(std::move(name), Type::of(TypeKind::kLong), Value::ofInt(value));
}

ReaderCall& ReaderCall::columns(const std::vector<std::pair<std::string, std::string>>& types) {
  std::vector<Field> fields;
  Value::Items names;
  for (const auto& [column, type] : types) {
    fields.push_back({.name = column, .type = Type::of(TypeKind::kString)});
    names.push_back(Value::ofString(type));
  }
  return add("columns", Type::structOf(std::move(fields)), Value::ofItems(std::move(names)));
}

dialect::PlanPtr unionByName(const std::vector<dialect::PlanPtr>& inputs) {
  if (inputs.size() == 1) return inputs[0];
  std::vector<Field> columns;
  for (const auto& input : inputs) {
    for (const auto& field : dialect::outputFields(*input)) {
      const Field* seen = findField(columns, field.name);
      if (seen == nullptr) {
        columns.push_back(field);
      } else if (!sameShape(seen->type, field.type)) {
        fail(ErrorCode::kBadValue,
             "The column {} is {} in one file and {} in another; append the files one by one", field.name,
             sqlTypeName(seen->type), sqlTypeName(field.type));
      }
    }
  }
  std::vector<dialect::PlanPtr> aligned;
  for (const auto& input : inputs) {
    std::vector<dialect::NamedExpr> values;
    for (const auto& column : columns) {
      const auto own = std::ranges::find_if(input->output, [&](const dialect::Column& candidate) {
        return !candidate.hidden && equalsIgnoreCase(candidate.name, column.name);
      });
      values.push_back({column.name, own == input->output.end() ? dialect::literal({}, column.type)
                                                                : dialect::columnRef(*own)});
    }
    aligned.push_back(dialect::project(input, std::move(values)));
  }
  return dialect::unionAll(std::move(aligned));
}

}  // namespace sandur::lakehouse
