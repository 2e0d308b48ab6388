#include "serve/rest/commit_request.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/ids.h"
#include "formats/iceberg/model/metadata_json.h"
#include "formats/iceberg/model/schema_json.h"
#include "serve/rest/message.h"
#include "table/value_text.h"

namespace sandur::rest {
namespace {

namespace update = iceberg::update;
using iceberg::Requirement;
using Kind = Requirement::Kind;

struct RequirementForm {
  Kind kind;
  std::string_view type;
  std::string_view key;  // of its argument
  // In the words of Iceberg's own server, which some clients look for.
  std::string_view breach;
};

constexpr std::array<RequirementForm, 8> kRequirements = {{
    {Kind::kCreate, "assert-create", "", "table already exists"},
    {Kind::kUuid, "assert-table-uuid", "uuid", "UUID does not match"},
    {Kind::kRef, "assert-ref-snapshot-id", "ref", "has changed"},
    {Kind::kLastColumnId, "assert-last-assigned-field-id", "last-assigned-field-id",
     "last assigned field id changed"},
    {Kind::kCurrentSchemaId, "assert-current-schema-id", "current-schema-id", "current schema changed"},
    {Kind::kLastPartitionId, "assert-last-assigned-partition-id", "last-assigned-partition-id",
     "last assigned partition id changed"},
    {Kind::kDefaultSpecId, "assert-default-spec-id", "default-spec-id", "default partition spec changed"},
    {Kind::kDefaultSortOrderId, "assert-default-sort-order-id", "default-sort-order-id",
     "default sort order changed"},
}};

std::string textAt(const JsonValue& json, std::string_view key) {
  return std::string(json.at(key).asString());
}

Requirement readRequirement(const JsonValue& json) {
  const auto* form = std::ranges::find(kRequirements, json.at("type").asString(), &RequirementForm::type);
  if (form == kRequirements.end()) json.at("type").failExpecting("a requirement of a table");
  switch (form->kind) {
    case Kind::kCreate: return {.kind = form->kind};
    case Kind::kUuid: return {.kind = form->kind, .text = textAt(json, form->key)};
    case Kind::kRef: return {form->kind, textAt(json, form->key), json.findLong("snapshot-id")};
    default: return {.kind = form->kind, .number = json.at(form->key).asInt()};
  }
}

template <typename Id>
std::vector<Id> readIds(const JsonValue& json, Id (JsonValue::*as)() const) {
  std::vector<Id> ids;
  for (const JsonValue& item : json.items()) ids.push_back((item.*as)());
  return ids;
}

template <typename Fields>
void requireKnownTransforms(const Fields& fields) {
  for (const auto& field : fields) {
    if (field.transform.is(Transform::Kind::kUnknown))
      fail(ErrorCode::kUnsupported, "there is no transform '{}'", field.transform.name());
  }
}

update::AssignUuid readUuid(const JsonValue& json) {
  if (!parseUuid(json.asString())) json.failExpecting("a UUID");
  return {std::string(json.asString())};
}

update::AddSnapshot readSnapshot(const JsonValue& json) {
  json.at("manifest-list");
  const iceberg::Snapshot snapshot = iceberg::parseSnapshot(json.text());
  // Leaves room for the sums that later commits make.
  constexpr int64_t kLargestCounter = int64_t{1} << 60;
  for (const int64_t count : {snapshot.id >> 3, snapshot.timestampMillis, snapshot.sequenceNumber,
                              snapshot.firstRowId.value_or(0), snapshot.addedRows.value_or(0)}) {
    if (count < 0 || count > kLargestCounter) json.failExpecting("ids, times and counts in range");
  }
  if (snapshot.parentId == snapshot.id) json.failExpecting("a snapshot that is not its own parent");
  return {snapshot};
}

update::SetRef readRef(const JsonValue& json) {
  const std::string type = toLower(json.at("type").asString());
  if (type != "branch" && type != "tag") json.at("type").failExpecting("branch or tag");
  const iceberg::SnapshotRef ref{.snapshotId = json.at("snapshot-id").asLong(),
                                 .isBranch = type == "branch",
                                 .minSnapshotsToKeep = json.findInt("min-snapshots-to-keep"),
                                 .maxSnapshotAgeMillis = json.findLong("max-snapshot-age-ms"),
                                 .maxRefAgeMillis = json.findLong("max-ref-age-ms")};
  // Java cannot load a table that has any other.
  if (ref.minSnapshotsToKeep.value_or(1) < 1 || ref.maxSnapshotAgeMillis.value_or(1) < 1 ||
      ref.maxRefAgeMillis.value_or(1) < 1) {
    json.failExpecting("retention limits above 0");
  }
  if (!ref.isBranch && (ref.minSnapshotsToKeep || ref.maxSnapshotAgeMillis))
    json.failExpecting("a tag with no limit but max-ref-age-ms");
  if (json.at("ref-name").asString().empty()) json.at("ref-name").failExpecting("a name");
  return {textAt(json, "ref-name"), ref};
}

update::SetStatistics readStatistics(const JsonValue& json, bool ofPartitions) {
  iceberg::StatisticsFile file{json.at("snapshot-id").asLong(), textAt(json, "statistics-path")};
  const auto keepSize = [&](const std::string& key) {
    file.otherKeys[key] = std::to_string(json.at(key).asLong());
  };
  keepSize("file-size-in-bytes");
  if (!ofPartitions) {
    keepSize("file-footer-size-in-bytes");
    // Kept as text, once it is known to be what other engines can load.
    for (const JsonValue& blob : json.at("blob-metadata").items()) {
      blob.at("type").asString();
      blob.at("snapshot-id").asLong();
      blob.at("sequence-number").asLong();
      if (readIds(blob.at("fields"), &JsonValue::asInt).empty()) blob.failExpecting("a blob with fields");
      readStringMap(blob.find("properties"));
    }
    file.otherKeys["blob-metadata"] = json.at("blob-metadata").text();
    if (json.find("key-metadata")) file.otherKeys["key-metadata"] = json.at("key-metadata").text();
  }
  return {ofPartitions, file.snapshotId, file};
}

// The server chooses the id. This is the one that the client expects, or none that a table can have.
template <typename T>
T withExpectedId(T definition, const JsonValue& json, std::string_view key) {
  definition.id = json.findInt(key).value_or(-1);
  return definition;
}

iceberg::Update readUpdate(const JsonValue& json) {
  const std::string_view action = json.at("action").asString();
  const auto intAt = [&](std::string_view key) { return json.at(key).asInt(); };
  if (action == "assign-uuid") return readUuid(json.at("uuid"));
  if (action == "upgrade-format-version") return update::UpgradeFormat{intAt("format-version")};
  if (action == "set-location") return update::SetLocation{textAt(json, "location")};
  if (action == "add-schema")
    return update::AddSchema{
        withExpectedId(iceberg::readSchema(json.at("schema")), json.at("schema"), "schema-id")};
  if (action == "set-current-schema") return update::SetCurrentSchema{intAt("schema-id")};
  if (action == "remove-schemas")
    return update::RemoveSchemas{readIds(json.at("schema-ids"), &JsonValue::asInt)};
  if (action == "add-spec")
    return update::AddSpec{withExpectedId(readSpec(json.at("spec")), json.at("spec"), "spec-id")};
  if (action == "set-default-spec") return update::SetDefaultSpec{intAt("spec-id")};
  if (action == "remove-partition-specs")
    return update::RemoveSpecs{readIds(json.at("spec-ids"), &JsonValue::asInt)};
  if (action == "add-sort-order") return update::AddSortOrder{readSortOrder(json.at("sort-order"))};
  if (action == "set-default-sort-order") return update::SetDefaultSortOrder{intAt("sort-order-id")};
  if (action == "add-snapshot") return readSnapshot(json.at("snapshot"));
  if (action == "remove-snapshots")
    return update::RemoveSnapshots{readIds(json.at("snapshot-ids"), &JsonValue::asLong)};
  if (action == "set-snapshot-ref") return readRef(json);
  if (action == "remove-snapshot-ref") return update::RemoveRef{textAt(json, "ref-name")};
  if (action == "set-properties") return update::SetProperties{readStringMap(json.at("updates"))};
  if (action == "remove-properties") return update::RemoveProperties{readStrings(json.at("removals"))};
  if (action == "set-statistics") return readStatistics(json.at("statistics"), false);
  if (action == "set-partition-statistics") return readStatistics(json.at("partition-statistics"), true);
  if (action == "remove-statistics" || action == "remove-partition-statistics")
    return update::SetStatistics{action != "remove-statistics", json.at("snapshot-id").asLong()};
  if (action.ends_with("-encryption-key"))
    fail(ErrorCode::kUnsupported, "encrypted tables are not supported");
  json.at("action").failExpecting("an update of a table");
}

}  // namespace

iceberg::PartitionSpec readSpec(const JsonValue& json) {
  iceberg::PartitionSpec spec =
      iceberg::parsePartitionSpec(fmt::format(R"({{"spec-id":0,"fields":{}}})", json.at("fields").text()));
  requireKnownTransforms(spec.fields);
  for (const iceberg::PartitionField& field : spec.fields) {
    if (field.name.empty()) json.failExpecting("partition fields with names");
  }
  return spec;
}

iceberg::SortOrder readSortOrder(const JsonValue& json) {
  iceberg::SortOrder order =
      iceberg::parseSortOrder(fmt::format(R"({{"order-id":0,"fields":{}}})", json.at("fields").text()));
  requireKnownTransforms(order.fields);
  return order;
}

CommitRequest readCommitRequest(const JsonValue& json, const TableIdentifier& id) {
  if (const auto named = json.find("identifier")) {
    if (id != TableIdentifier{readStrings(named->at("namespace")), textAt(*named, "name")})
      named->failExpecting("the table of the path");
  }
  CommitRequest request;
  for (const JsonValue& item : json.at("requirements").items())
    request.requirements.push_back(readRequirement(item));
  for (const JsonValue& item : json.at("updates").items()) request.updates.push_back(readUpdate(item));
  return request;
}

void requireMet(const iceberg::Table* table, const std::vector<Requirement>& requirements) {
  for (const Requirement& requirement : requirements) {
    if (!unmetRequirement(table, {requirement})) continue;
    const auto* form = std::ranges::find(kRequirements, requirement.kind, &RequirementForm::kind);
    fail(ErrorCode::kConflict, "Requirement failed: {}{}",
         requirement.kind == Kind::kRef ? fmt::format("branch or tag {} ", requirement.text) : "",
         table != nullptr ? form->breach : "table does not exist");
  }
}

}  // namespace sandur::rest
