#include "serve/rest/create_request.h"

#include <map>

#include "base/error.h"
#include "formats/iceberg/commit/table_definition.h"
#include "formats/iceberg/model/schema_json.h"
#include "serve/rest/commit_request.h"
#include "serve/rest/message.h"

namespace sandur::rest {
namespace {

namespace update = iceberg::update;

void pairIds(const std::vector<Field>& given, const std::vector<Field>& fresh, std::map<int, int>& ids) {
  for (size_t i = 0; i < given.size(); ++i) {
    ids[given[i].id] = fresh[i].id;
    pairIds(given[i].type.fields, fresh[i].type.fields, ids);
  }
}

template <typename T>
T& updateIn(iceberg::Updates& updates) {
  for (iceberg::Update& each : updates) {
    if (T* found = std::get_if<T>(&each)) return *found;
  }
  fail(ErrorCode::kInternal, "A new table's definition is incomplete");
}

}  // namespace

CreateRequest readCreateRequest(const JsonValue& json) {
  CreateRequest request{.name = std::string(json.at("name").asString()),
                        .schema = iceberg::readSchema(json.at("schema")),
                        .properties = readStringMap(json.find("properties"))};
  if (const auto location = json.find("location")) request.location = location->asString();
  if (const auto spec = json.find("partition-spec")) request.spec = readSpec(*spec);
  if (const auto order = json.find("write-order")) request.order = readSortOrder(*order);
  if (const auto staged = json.find("stage-create")) request.staged = staged->asBool();
  return request;
}

iceberg::Updates updatesOf(const CreateRequest& request, const std::string& location) {
  iceberg::Updates updates =
      iceberg::createTable({.columns = request.schema.fields, .properties = request.properties}, location);
  Schema& schema = updateIn<update::AddSchema>(updates).schema;
  std::map<int, int> freshIds;
  pairIds(request.schema.fields, schema.fields, freshIds);
  const auto fresh = [&](int id) {
    if (!freshIds.contains(id))
      fail(ErrorCode::kInvalidArgument, "The schema has no field with the id {}", id);
    return freshIds.at(id);
  };

  for (const int id : request.schema.identifierFieldIds) schema.identifierFieldIds.push_back(fresh(id));
  int fieldId = iceberg::kFirstPartitionFieldId;
  for (iceberg::PartitionField field : request.spec.fields) {
    field.sourceId = fresh(field.sourceId);
    field.fieldId = fieldId++;
    updateIn<update::AddSpec>(updates).spec.fields.push_back(std::move(field));
  }
  for (iceberg::SortField field : request.order.fields) {
    field.sourceId = fresh(field.sourceId);
    updateIn<update::AddSortOrder>(updates).order.fields.push_back(std::move(field));
  }
  return updates;
}

}  // namespace sandur::rest
