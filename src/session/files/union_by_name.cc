#include "session/files/union_by_name.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"

namespace sandur::session {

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

}  // namespace sandur::session
