#include "formats/delta/history.h"

#include <algorithm>

#include "table/json.h"

namespace sandur::delta {
namespace {

const std::vector<std::string> kJobFields = {"jobId", "jobName",    "jobRunId",
                                             "runId", "jobOwnerId", "triggerType"};
const std::vector<std::string> kNotebookFields = {"notebookId"};

Type structOfStrings(const std::vector<std::string>& names) {
  std::vector<Field> fields;
  for (const std::string& name : names) fields.push_back({.name = name, .type = Type::of(TypeKind::kString)});
  return Type::structOf(std::move(fields));
}

Value extraString(const CommitInfo& info, std::string_view key) {
  const auto found = info.extra.find(key);
  return found == info.extra.end() ? Value{} : Value::ofString(found->second);
}

Value extraStruct(const CommitInfo& info, std::string_view key, const std::vector<std::string>& names) {
  const JsonValue object = JsonLine::tryParse(propertyOr(info.extra, key, ""));
  if (!object.isObject()) return {};
  Value::Items items;
  for (const std::string& name : names) {
    const auto text = object[name].tryString();
    items.push_back(text ? Value::ofString(std::string(*text)) : Value{});
  }
  return Value::ofItems(std::move(items));
}

Value mapOfStrings(const StringMap& properties, bool showsNulls) {
  Value::Items items;
  for (const auto& [key, value] : properties) {
    items.push_back(Value::ofString(key));
    items.push_back(showsNulls && properties.isNull(key) ? Value{} : Value::ofString(value));
  }
  return Value::ofItems(std::move(items));
}

}  // namespace

Rows describeHistory(const std::vector<HistoryEntry>& history) {
  const Type text = Type::of(TypeKind::kString);
  const Type map = Type::mapOf(text, text);
  Rows result{.columns = {{.name = "version", .type = Type::of(TypeKind::kLong)},
                          {.name = "timestamp", .type = Type::of(TypeKind::kTimestampTz)},
                          {.name = "userId", .type = text},
                          {.name = "userName", .type = text},
                          {.name = "operation", .type = text},
                          {.name = "operationParameters", .type = map},
                          {.name = "job", .type = structOfStrings(kJobFields)},
                          {.name = "notebook", .type = structOfStrings(kNotebookFields)},
                          {.name = "clusterId", .type = text},
                          {.name = "readVersion", .type = Type::of(TypeKind::kLong)},
                          {.name = "isolationLevel", .type = text},
                          {.name = "isBlindAppend", .type = Type::of(TypeKind::kBoolean)},
                          {.name = "operationMetrics", .type = map},
                          {.name = "userMetadata", .type = text},
                          {.name = "engineInfo", .type = text}}};
  for (const auto& [version, millis, info] : history) {
    result.rows.push_back(
        {Value::ofInt(version), Value::ofInt(std::clamp(millis, INT64_MIN / 1000, INT64_MAX / 1000) * 1000),
         extraString(info, "userId"), extraString(info, "userName"),
         info.operation.empty() ? Value{} : Value::ofString(info.operation),
         mapOfStrings(info.operationParameters, true), extraStruct(info, "job", kJobFields),
         extraStruct(info, "notebook", kNotebookFields), extraString(info, "clusterId"),
         info.readVersion ? Value::ofInt(*info.readVersion) : Value{}, extraString(info, "isolationLevel"),
         info.isBlindAppend ? Value::ofBool(*info.isBlindAppend) : Value{},
         mapOfStrings(info.operationMetrics, false), extraString(info, "userMetadata"),
         extraString(info, "engineInfo")});
  }
  return result;
}

}  // namespace sandur::delta
