#include "delta/actions.h"

#include "delta/json_writing.h"

namespace sandur::delta {
namespace {

using nlohmann::json;

template <typename T>
void setIfPresent(json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

void setDescriptor(json& file, const std::optional<DeletionVector>& vector) {
  if (!vector) return;
  json& descriptor = file["deletionVector"];
  descriptor["storageType"] = std::string(1, vector->storageType);
  descriptor["pathOrInlineDv"] = vector->pathOrInlineDv;
  setIfPresent(descriptor, "offset", vector->offset);
  descriptor["sizeInBytes"] = vector->sizeInBytes;
  descriptor["cardinality"] = vector->cardinality;
}

std::string wrapAction(const char* name, const json& body) {
  return fmt::format(R"({{"{}":{}}})", name, dumpJson(body));
}

}  // namespace

RemoveFile RemoveFile::of(const AddFile& file, int64_t timestampMillis, bool dataChange) {
  return {.path = file.path,
          .deletionTimestamp = timestampMillis,
          .dataChange = dataChange,
          .partitionValues = file.partitionValues,
          .size = file.size,
          .deletionVector = file.deletionVector};
}

std::string formatAction(const CommitInfo& info) {
  json body = info.extra;
  setIfPresent(body, "inCommitTimestamp", info.inCommitTimestamp);
  setIfPresent(body, "timestamp", info.timestamp);
  body["operation"] = info.operation;
  body["operationParameters"] = info.operationParameters;
  if (!info.operationMetrics.empty()) body["operationMetrics"] = info.operationMetrics;
  setIfPresent(body, "readVersion", info.readVersion);
  setIfPresent(body, "isBlindAppend", info.isBlindAppend);
  return wrapAction("commitInfo", body);
}

std::string formatAction(const Protocol& protocol) {
  json body;
  body["minReaderVersion"] = protocol.minReaderVersion;
  body["minWriterVersion"] = protocol.minWriterVersion;
  if (protocol.minReaderVersion >= 3) body["readerFeatures"] = protocol.readerFeatures;
  if (protocol.minWriterVersion >= 7) body["writerFeatures"] = protocol.writerFeatures;
  return wrapAction("protocol", body);
}

std::string formatAction(const Metadata& metadata) {
  json body;
  body["id"] = metadata.id;
  if (!metadata.name.empty()) body["name"] = metadata.name;
  if (!metadata.description.empty()) body["description"] = metadata.description;
  body["format"]["provider"] = metadata.provider;
  body["format"]["options"] = json::object();
  body["schemaString"] = metadata.schemaString;
  body["partitionColumns"] = metadata.partitionColumns;
  body["configuration"] = metadata.configuration;
  setIfPresent(body, "createdTime", metadata.createdTime);
  return wrapAction("metaData", body);
}

std::string formatAction(const RemoveFile& file) {
  json body;
  body["path"] = file.path;
  setIfPresent(body, "deletionTimestamp", file.deletionTimestamp);
  body["dataChange"] = file.dataChange;
  if (file.size) {
    body["extendedFileMetadata"] = true;
    body["partitionValues"] = file.partitionValues;
    body["size"] = *file.size;
  }
  setDescriptor(body, file.deletionVector);
  return wrapAction("remove", body);
}

std::string formatAction(const AddFile& file) {
  json body;
  body["path"] = file.path;
  body["partitionValues"] = file.partitionValues;
  body["size"] = file.size;
  body["modificationTime"] = file.modificationTime;
  body["dataChange"] = file.dataChange;
  if (!file.stats.empty()) body["stats"] = file.stats;
  if (!file.tags.empty()) body["tags"] = file.tags;
  setDescriptor(body, file.deletionVector);
  return wrapAction("add", body);
}

std::string formatCommit(const Commit& commit) {
  std::string text;
  const auto append = [&](const auto& action) { text.append(formatAction(action)).push_back('\n'); };
  if (commit.info) append(*commit.info);
  if (commit.protocol) append(*commit.protocol);
  if (commit.metadata) append(*commit.metadata);
  for (const RemoveFile& file : commit.removes) append(file);
  for (const AddFile& file : commit.adds) append(file);
  return text;
}

}  // namespace sandur::delta
