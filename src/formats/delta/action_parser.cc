#include <algorithm>

#include "formats/delta/actions.h"
#include "formats/delta/completeness.h"
#include "formats/delta/json_reading.h"

namespace sandur::delta {
namespace {

int64_t readCount(const JsonValue& json) {
  if (json.integer() < 0) json.reject("zero or more");
  return json.integer();
}

int readProtocolVersion(const JsonValue& json) {
  if (json.integer() < 1 || json.integer() > INT32_MAX) json.reject("a protocol version");
  return static_cast<int>(json.integer());
}

std::string readPath(const JsonValue& action) {
  const JsonValue path = action["path"];
  if (path.string().empty()) path.reject("a path");
  return std::string(path.string());
}

std::optional<DeletionVector> readDescriptor(const JsonValue& json) {
  if (!json) return std::nullopt;
  const JsonValue type = json["storageType"];
  if (type.string() != "u" && type.string() != "i" && type.string() != "p") type.reject("u, i or p");
  return DeletionVector{.storageType = type.string().front(),
                        .pathOrInlineDv = std::string(json["pathOrInlineDv"].string()),
                        .offset = json["offset"].optionalInteger(),
                        .sizeInBytes = readCount(json["sizeInBytes"]),
                        .cardinality = readCount(json["cardinality"])};
}

AddFile readAdd(const JsonValue& json) {
  const JsonValue stats = json["stats"];
  const JsonValue dataChange = json["dataChange"];
  return {.path = readPath(json),
          .partitionValues = json["partitionValues"].properties(),
          .size = readCount(json["size"]),
          .modificationTime = json["modificationTime"].optionalInteger().value_or(0),
          .dataChange = !dataChange || dataChange.boolean(),
          .stats = (stats ? stats : json["stats_parsed"]).text(),
          .tags = json["tags"].properties(),
          .deletionVector = readDescriptor(json["deletionVector"])};
}

RemoveFile readRemove(const JsonValue& json) {
  const JsonValue dataChange = json["dataChange"];
  return {.path = readPath(json),
          .deletionTimestamp = json["deletionTimestamp"].optionalInteger(),
          .dataChange = !dataChange || dataChange.boolean(),
          .partitionValues = json["partitionValues"].properties(),
          .size = json["size"].optionalInteger(),
          .deletionVector = readDescriptor(json["deletionVector"])};
}

Protocol readProtocol(const JsonValue& json) {
  return {.minReaderVersion = readProtocolVersion(json["minReaderVersion"]),
          .minWriterVersion = readProtocolVersion(json["minWriterVersion"]),
          .readerFeatures = json["readerFeatures"].strings(),
          .writerFeatures = json["writerFeatures"].strings()};
}

Metadata readMetadata(const JsonValue& json) {
  const JsonValue provider = json["format"]["provider"];
  return {.id = json["id"].text(),
          .name = json["name"].text(),
          .description = json["description"].text(),
          .provider = provider ? provider.text() : "parquet",
          .schemaString = json["schemaString"].text(),
          .partitionColumns = json["partitionColumns"].strings(),
          .configuration = json["configuration"].properties(),
          .createdTime = json["createdTime"].optionalInteger()};
}

// Writers may put anything here, so a value of an unexpected form is kept among the extra keys.
CommitInfo readCommitInfo(const JsonValue& json) {
  CommitInfo info;
  for (const JsonValue& member : json.members()) {
    if (!member) continue;
    const std::string_view key = member.key();
    std::string text = member.text();
    const auto number = parseNumber<int64_t>(text);
    const bool isObject = !member.isString() && text.starts_with('{');
    if (key == "inCommitTimestamp" && number) {
      info.inCommitTimestamp = number;
    } else if (key == "timestamp" && number) {
      info.timestamp = number;
    } else if (key == "readVersion" && number) {
      info.readVersion = number;
    } else if (key == "isBlindAppend" && (text == "true" || text == "false")) {
      info.isBlindAppend = text == "true";
    } else if (key == "operation") {
      info.operation = std::move(text);
    } else if (key == "operationParameters" && isObject) {
      info.operationParameters = member.properties();
      for (const JsonValue& parameter : member.members()) {
        if (!parameter) info.nullParameters.emplace_back(parameter.key());
      }
    } else if (key == "operationMetrics" && isObject) {
      info.operationMetrics = member.properties();
    } else {
      info.extra.emplace(key, std::move(text));
    }
  }
  return info;
}

void addAction(std::string_view json, std::string_view file, Commit& commit, ActionCounts& counts) {
  for (const JsonValue& action : JsonValue::parse(json, file).members()) {
    if (!action) continue;
    ++counts.all;
    if (action.key() == "add") {
      commit.adds.push_back(readAdd(action));
    } else if (action.key() == "remove") {
      commit.removes.push_back(readRemove(action));
    } else if (action.key() == "commitInfo") {
      commit.info = readCommitInfo(action);
    } else if (action.key() == "metaData") {
      commit.metadata = readMetadata(action);
    } else if (action.key() == "protocol") {
      commit.protocol = readProtocol(action);
    } else if (action.key() == "sidecar") {
      commit.sidecars.push_back(readPath(action));
    } else if (action.key() == "cdc") {
      ++counts.changeFiles;
    }
  }
}

}  // namespace

void parseAction(std::string_view json, std::string_view file, Commit& commit) {
  ActionCounts unused;
  addAction(json, file, commit, unused);
}

Commit parseCommit(std::string_view text, std::string_view file) {
  if (trim(text).empty())
    fail(ErrorCode::kCorrupt, "Cannot read {}: it is empty. Restore it from a copy.", file);
  Commit commit;
  ActionCounts counts;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    if (const std::string_view line = trim(text.substr(0, end)); !line.empty())
      addAction(line, file, commit, counts);
    text.remove_prefix(end);
  }
  requireWholeCommit(commit, counts, file);
  if (commit.info) commit.info->extra.erase(kActionCountKey);
  return commit;
}

}  // namespace sandur::delta
