#include <algorithm>

#include "base/error.h"
#include "lakehouse/text_readers.h"

namespace sandur::lakehouse {
namespace {

constexpr int64_t kLargestJsonRecord = 64 << 20;

std::vector<Field> inJsonOrder(std::vector<Field> fields, bool sorted) {
  if (sorted) std::ranges::sort(fields, {}, &Field::name);
  return fields;
}

// What JSON itself can hold. DuckDB also guesses dates, times and UUIDs in strings, and would respell them.
std::string jsonTypeName(const Type& type, bool sorted) {
  switch (type.kind) {
    case TypeKind::kBoolean:
    case TypeKind::kLong:
    case TypeKind::kDouble:
    case TypeKind::kDecimal: return sqlTypeName(type);
    case TypeKind::kList: return jsonTypeName(type.element(), sorted) + "[]";
    case TypeKind::kStruct: break;
    default: return "VARCHAR";
  }
  std::vector<std::string> members;
  for (const auto& field : inJsonOrder(type.fields, sorted)) {
    members.push_back(fmt::format(R"("{}" {})", join(split(field.name, '"'), R"("")"), jsonTypeName(field.type, sorted)));
  }
  return "STRUCT(" + join(members, ", ") + ")";
}

// DuckDB renames the second of "id" and "ID" to "ID_1", which no record has.
void requireDistinctKeys(const std::vector<Field>& fields) {
  for (const auto& field : fields) {
    if (!field.name.ends_with("_1")) continue;
    const std::string key = field.name.substr(0, field.name.size() - 2);
    if (const Field* other = findField(fields, key); other != nullptr && other->name != key) {
      fail(ErrorCode::kBadValue, "The keys {} and {} differ only in case; rename one", other->name, key);
    }
  }
}

}  // namespace

engine::ReaderOption columnsOption(const std::vector<std::pair<std::string, std::string>>& types) {
  std::vector<Field> fields;
  Value::Items names;
  for (const auto& [column, type] : types) {
    fields.push_back({.name = column, .type = Type::of(TypeKind::kString)});
    names.push_back(Value::ofString(type));
  }
  return {"columns", Type::structOf(std::move(fields)), Value::ofItems(std::move(names))};
}

TextRows readJsonCells(Context& context, const std::vector<std::string>& paths, const std::vector<Field>& asText,
                       bool asSpark) {
  engine::TextFiles files{engine::TextFiles::Format::kJson, paths,
                          {readerOption("records", TypeKind::kString, Value::ofString("true")),
                           readerOption("maximum_object_size", TypeKind::kLong, Value::ofInt(kLargestJsonRecord))}};
  engine::TextFiles everyRecord = files;
  for (const char* unlimited : {"sample_size", "maximum_sample_files", "map_inference_threshold"}) {
    everyRecord.options.push_back(readerOption(unlimited, TypeKind::kLong, Value::ofInt(-1)));
  }
  everyRecord.options.push_back(readerOption("field_appearance_threshold", TypeKind::kDouble, Value::ofDouble(0)));
  const auto fields = inJsonOrder(context.engine.readText(everyRecord)->columns, asSpark);
  requireDistinctKeys(fields);

  std::vector<std::pair<std::string, std::string>> types;
  types.reserve(fields.size());
  for (const auto& field : fields) {
    const Field* declared = findField(asText, field.name);
    const bool text = declared != nullptr && !declared->type.isNested();
    types.emplace_back(field.name, text ? "VARCHAR" : jsonTypeName(field.type, asSpark));
  }
  files.options.push_back(columnsOption(types));
  TextRows rows{dialect::scan(context.engine.readText(files)), {}};
  for (size_t i = 0; i < fields.size(); ++i) {
    TextColumn column{rows.plan->output[i], fields[i].type};
    if (asSpark) column.declared = column.column.type;
    rows.columns.push_back(std::move(column));
  }
  return rows;
}

}  // namespace sandur::lakehouse
