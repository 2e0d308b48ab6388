#include "formats/delta/actions.h"

#include "formats/delta/completeness.h"
#include "formats/delta/json_writing.h"

namespace sandur::delta {
namespace {

using nlohmann::json;

template <typename T>
void setIfPresent(json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

json descriptorOf(const DeletionVector& vector) {
  json descriptor;
  descriptor["storageType"] = std::string(1, vector.storageType);
  descriptor["pathOrInlineDv"] = vector.pathOrInlineDv;
  setIfPresent(descriptor, "offset", vector.offset);
  descriptor["sizeInBytes"] = vector.sizeInBytes;
  descriptor["cardinality"] = vector.cardinality;
  return descriptor;
}

void appendString(std::string& out, std::string_view text) {
  const size_t start = out.size();
  out.resize(start + 2 * text.size() + 2);
  char* next = &out[start];
  *next++ = '"';
  for (const char c : text) {
    if (c < ' ' || c > '~') {
      out.resize(start);
      out += dumpJson(text);
      return;
    }
    *next = '\\';
    next += c == '"' || c == '\\' ? 1 : 0;
    *next++ = c;
  }
  *next++ = '"';
  out.resize(next - out.data());
}

// A log is mostly these, so they are not built as a tree first.
void appendAdd(std::string& out, const AddFile& file) {
  out += file.dataChange ? R"({"add":{"dataChange":true)" : R"({"add":{"dataChange":false)";
  if (file.deletionVector)
    out.append(R"(,"deletionVector":)").append(dumpJson(descriptorOf(*file.deletionVector)));
  out.append(R"(,"modificationTime":)").append(std::to_string(file.modificationTime));
  out.append(R"(,"partitionValues":)")
      .append(file.partitionValues.empty() ? "{}" : dumpJson(file.partitionValues));
  appendString(out.append(R"(,"path":)"), file.path);
  out.append(R"(,"size":)").append(std::to_string(file.size));
  if (!file.stats.empty()) appendString(out.append(R"(,"stats":)"), file.stats);
  if (!file.tags.empty()) out.append(R"(,"tags":)").append(dumpJson(file.tags));
  out += "}}";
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
  if (file.deletionVector) body["deletionVector"] = descriptorOf(*file.deletionVector);
  return wrapAction("remove", body);
}

std::string formatAction(const AddFile& file) {
  std::string text;
  appendAdd(text, file);
  return text;
}

std::string formatCommit(const Commit& commit) {
  std::string text;
  const auto append = [&](const auto& action) { text.append(formatAction(action)).push_back('\n'); };
  if (commit.info) {
    CommitInfo counted = *commit.info;
    counted.extra[kActionCountKey] =
        std::to_string(1 + (commit.protocol ? 1 : 0) + (commit.metadata ? 1 : 0) + commit.removes.size() +
                       commit.adds.size());
    append(counted);
  }
  if (commit.protocol) append(*commit.protocol);
  if (commit.metadata) append(*commit.metadata);
  for (const RemoveFile& file : commit.removes) append(file);
  for (const AddFile& file : commit.adds) {
    appendAdd(text, file);
    text += '\n';
  }
  return text;
}

}  // namespace sandur::delta
