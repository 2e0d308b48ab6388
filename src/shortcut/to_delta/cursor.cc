#include "shortcut/to_delta/cursor.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace sandur::shortcut {
namespace {

constexpr const char* kSnapshotIdKey = "icebergSnapshotId";
constexpr const char* kCursorKey = "sandur";

SchemaTranslation translationFromJson(const nlohmann::json& json) {
  SchemaTranslation translation{
      .schemaId = json.at("schema"), .statsIds = json.at("stats"), .features = json.at("features")};
  if (translation.features.contains(kColumnMappingFeature)) {
    translation.mapping = json.at("byId") ? delta::ColumnMapping::kId : delta::ColumnMapping::kName;
  }
  for (const nlohmann::json& name : json.at("names"))
    translation.names[name.at(0)] = {name.at(1), name.at(2)};
  return translation;
}

}  // namespace

void writeCursor(const Cursor& cursor, delta::CommitInfo& info) {
  nlohmann::json names = nlohmann::json::array();
  for (const auto& [id, fixed] : cursor.translation.names) names.push_back({id, fixed.parentId, fixed.name});
  nlohmann::json json = {
      {"logged", cursor.position.logMillis},
      {"schema", cursor.translation.schemaId},
      {"byId", cursor.translation.mapping == delta::ColumnMapping::kId},
      {"names", names},
      {"stats", cursor.translation.statsIds},
      {"features", cursor.translation.features},
      {"setting", cursor.pathsDigest},
      {"files", cursor.files},
      {"derived", cursor.derivedFiles},
      {"repeats", cursor.listsFileTwice},
      {"wary", cursor.readsAllFooters},
  };
  if (!cursor.successor.empty()) json.update({{"table", cursor.successor}, {"since", cursor.successorSince}});
  info.inCommitTimestamp = cursor.timestampMillis;
  info.timestamp = cursor.timestampMillis;
  info.extra[kCursorKey] = json.dump();
  if (cursor.position.snapshotId) info.extra[kSnapshotIdKey] = std::to_string(*cursor.position.snapshotId);
}

Cursor readCursor(const std::optional<delta::CommitInfo>& info, int64_t version, std::string_view file) {
  if (!info || !info->inCommitTimestamp || !info->extra.contains(kCursorKey)) {
    fail(ErrorCode::kCorrupt,
         "{} was written by another program, so the shortcut no longer shows its source. Drop the shortcut "
         "and create it again.",
         file);
  }
  try {
    const nlohmann::json json = nlohmann::json::parse(info->extra.at(kCursorKey));
    return {
        .version = version,
        .timestampMillis = *info->inCommitTimestamp,
        .position = {parseNumber<int64_t>(propertyOr(info->extra, kSnapshotIdKey, "")), json.at("logged"),
                     json.at("schema")},
        .translation = translationFromJson(json),
        .pathsDigest = json.at("setting"),
        .files = json.at("files"),
        .derivedFiles = json.at("derived"),
        .listsFileTwice = json.at("repeats"),
        .readsAllFooters = json.at("wary"),
        .successor = json.value("table", ""),
        .successorSince = json.value("since", int64_t{0}),
    };
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorCode::kCorrupt, "The commitInfo of {} is damaged ({}). Drop the shortcut and create it again.",
         file, error.what());
  }
}

}  // namespace sandur::shortcut
