#include "formats/delta/actions.h"
#include "formats/delta/completeness.h"
#include "formats/delta/json_writing.h"
#include "formats/delta/statistics.h"

namespace sandur::delta {
namespace {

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

std::string jsonOf(const std::string& text) {
  std::string json;
  appendString(json, text);
  return json;
}

std::string jsonOf(bool flag) { return flag ? "true" : "false"; }
std::string jsonOf(int64_t number) { return std::to_string(number); }
std::string jsonOf(const std::vector<std::string>& strings) { return dumpJson(strings); }
std::string jsonOf(const StringMap& map);
std::string jsonOf(const DeletionVector& vector);

// A JSON object with its keys in order, so that equal actions are equal bytes.
class ObjectText {
 public:
  explicit ObjectText(const JsonMembers& unknown) : members_(unknown.begin(), unknown.end()) {}
  explicit ObjectText(const StringMap& map) {
    for (const auto& [key, value] : map) {
      const auto json = map.nonString(key);
      members_.emplace(key, json ? std::string(*json) : jsonOf(value));
    }
  }

  ObjectText& setJson(const char* key, std::string json) {
    members_[key] = std::move(json);
    return *this;
  }

  template <typename T>
  ObjectText& set(const char* key, const T& value) {
    return setJson(key, jsonOf(value));
  }

  template <typename T>
  ObjectText& set(const char* key, const std::optional<T>& value) {
    return value ? set(key, *value) : *this;
  }

  template <typename T>
  ObjectText& setUnlessEmpty(const char* key, const T& value) {
    return value.empty() ? *this : set(key, value);
  }

  std::string json() const {
    std::string out = "{";
    for (const auto& [key, value] : members_) {
      if (out.size() > 1) out += ',';
      appendString(out, key);
      out.append(":").append(value);
    }
    return out + '}';
  }

  std::string action(std::string_view name) const { return fmt::format(R"({{"{}":{}}})", name, json()); }

 private:
  Properties members_;
};

std::string jsonOf(const StringMap& map) { return map.empty() ? "{}" : ObjectText(map).json(); }

std::string jsonOf(const DeletionVector& vector) {
  return ObjectText(vector.unknown)
      .set("storageType", std::string(1, vector.storageType))
      .set("pathOrInlineDv", vector.pathOrInlineDv)
      .set("offset", vector.offset)
      .set("sizeInBytes", vector.sizeInBytes)
      .set("cardinality", vector.cardinality)
      .json();
}

// A log is mostly these, so they are not gathered in an ObjectText first.
void appendAdd(std::string& out, const AddFile& file) {
  out += file.dataChange ? R"({"add":{"dataChange":true)" : R"({"add":{"dataChange":false)";
  if (file.deletionVector) out.append(R"(,"deletionVector":)").append(jsonOf(*file.deletionVector));
  out.append(R"(,"modificationTime":)").append(jsonOf(file.modificationTime));
  out.append(R"(,"partitionValues":)").append(jsonOf(file.partitionValues));
  appendString(out.append(R"(,"path":)"), file.path);
  out.append(R"(,"size":)").append(jsonOf(file.size));
  if (!file.statsWereParsed) {
    if (!file.stats.empty()) appendString(out.append(R"(,"stats":)"), file.stats);
  } else if (const auto rows = readRecordCount(file.stats)) {
    appendString(out.append(R"(,"stats":)"), fmt::format(R"({{"numRecords":{}}})", *rows));
  }
  if (!file.tags.empty()) out.append(R"(,"tags":)").append(jsonOf(file.tags));
  if (file.baseRowId) out.append(R"(,"baseRowId":)").append(jsonOf(*file.baseRowId));
  if (file.defaultRowCommitVersion)
    out.append(R"(,"defaultRowCommitVersion":)").append(jsonOf(*file.defaultRowCommitVersion));
  if (!file.clusteringProvider.empty())
    appendString(out.append(R"(,"clusteringProvider":)"), file.clusteringProvider);
  for (const auto& [key, json] : file.unknown) out.append(",").append(jsonOf(key)).append(":").append(json);
  out += "}}";
}

size_t actionCount(const Commit& commit) {
  return (commit.info ? 1 : 0) + (commit.protocol ? 1 : 0) + (commit.metadata ? 1 : 0) +
         commit.transactions.size() + commit.domains.size() + commit.removes.size() + commit.adds.size() +
         commit.changeFiles.size() + (commit.checkpointMetadata ? 1 : 0) + commit.sidecars.size() +
         commit.unknown.size();
}

}  // namespace

std::string formatAction(const CommitInfo& info) {
  ObjectText body(info.extra);
  // Delta on Spark expects parameters wherever there is an operation.
  if (!info.operation.empty() && !info.extra.contains("operationParameters"))
    body.setJson("operationParameters", "{}");
  return body.set("inCommitTimestamp", info.inCommitTimestamp)
      .set("timestamp", info.timestamp)
      .setUnlessEmpty("operation", info.operation)
      .setUnlessEmpty("operationParameters", info.operationParameters)
      .setUnlessEmpty("operationMetrics", info.operationMetrics)
      .set("readVersion", info.readVersion)
      .set("isBlindAppend", info.isBlindAppend)
      .action("commitInfo");
}

std::string formatAction(const Protocol& protocol) {
  ObjectText body(protocol.unknown);
  body.set("minReaderVersion", int64_t{protocol.minReaderVersion});
  body.set("minWriterVersion", int64_t{protocol.minWriterVersion});
  if (protocol.minReaderVersion >= 3) body.set("readerFeatures", protocol.readerFeatures);
  if (protocol.minWriterVersion >= 7) body.set("writerFeatures", protocol.writerFeatures);
  return body.action("protocol");
}

std::string formatAction(const Metadata& metadata) {
  const Format& format = metadata.format;
  return ObjectText(metadata.unknown)
      .set("id", metadata.id)
      .setUnlessEmpty("name", metadata.name)
      .setUnlessEmpty("description", metadata.description)
      .setJson(
          "format",
          ObjectText(format.unknown).set("provider", format.provider).set("options", format.options).json())
      .set("schemaString", metadata.schemaString)
      .set("partitionColumns", metadata.partitionColumns)
      .set("configuration", metadata.configuration)
      .set("createdTime", metadata.createdTime)
      .action("metaData");
}

std::string formatAction(const SetTransaction& transaction) {
  return ObjectText(transaction.unknown)
      .set("appId", transaction.appId)
      .set("version", transaction.version)
      .set("lastUpdated", transaction.lastUpdated)
      .action("txn");
}

std::string formatAction(const DomainMetadata& domain) {
  return ObjectText(domain.unknown)
      .set("domain", domain.domain)
      .set("configuration", domain.configuration)
      .set("removed", domain.removed)
      .action("domainMetadata");
}

std::string formatAction(const RemoveFile& file) {
  return ObjectText(file.unknown)
      .set("path", file.path)
      .set("deletionTimestamp", file.deletionTimestamp)
      .set("dataChange", file.dataChange)
      .set("extendedFileMetadata", file.extendedFileMetadata)
      .set("partitionValues", file.partitionValues)
      .set("size", file.size)
      .setUnlessEmpty("stats", file.stats)
      .setUnlessEmpty("tags", file.tags)
      .set("deletionVector", file.deletionVector)
      .set("baseRowId", file.baseRowId)
      .set("defaultRowCommitVersion", file.defaultRowCommitVersion)
      .action("remove");
}

std::string formatAction(const AddFile& file) {
  std::string text;
  appendAdd(text, file);
  return text;
}

std::string formatAction(const AddCdcFile& file) {
  return ObjectText(file.unknown)
      .set("path", file.path)
      .set("partitionValues", file.partitionValues)
      .set("size", file.size)
      .set("dataChange", file.dataChange)
      .setUnlessEmpty("tags", file.tags)
      .action("cdc");
}

std::string formatAction(const CheckpointMetadata& checkpoint) {
  return ObjectText(checkpoint.unknown)
      .set("version", checkpoint.version)
      .setUnlessEmpty("tags", checkpoint.tags)
      .action("checkpointMetadata");
}

std::string formatAction(const Sidecar& sidecar) {
  return ObjectText(sidecar.unknown)
      .set("path", sidecar.path)
      .set("sizeInBytes", sidecar.sizeInBytes)
      .set("modificationTime", sidecar.modificationTime)
      .setUnlessEmpty("tags", sidecar.tags)
      .action("sidecar");
}

std::string formatCommit(const Commit& commit) {
  std::string text;
  const auto append = [&](const auto& action) { text.append(formatAction(action)).push_back('\n'); };
  if (commit.info) {
    CommitInfo counted = *commit.info;
    counted.extra[kActionCountKey] = std::to_string(actionCount(commit));
    append(counted);
  }
  if (commit.protocol) append(*commit.protocol);
  if (commit.metadata) append(*commit.metadata);
  for (const SetTransaction& transaction : commit.transactions) append(transaction);
  for (const DomainMetadata& domain : commit.domains) append(domain);
  for (const RemoveFile& file : commit.removes) append(file);
  for (const AddFile& file : commit.adds) {
    appendAdd(text, file);
    text += '\n';
  }
  for (const AddCdcFile& file : commit.changeFiles) append(file);
  if (commit.checkpointMetadata) append(*commit.checkpointMetadata);
  for (const Sidecar& sidecar : commit.sidecars) append(sidecar);
  for (const auto& [name, json] : commit.unknown) text += fmt::format("{{{}:{}}}\n", jsonOf(name), json);
  return text;
}

}  // namespace sandur::delta
