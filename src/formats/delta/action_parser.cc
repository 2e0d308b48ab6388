#include <algorithm>

#include "base/error.h"
#include "formats/delta/actions.h"
#include "formats/delta/completeness.h"
#include "table/json.h"

// What a scan relies on must be well-formed. Any other field that is not joins the unknown ones, so that it
// neither stops a read nor gets lost.
namespace sandur::delta {
namespace {

// The members with these keys. The others go to `unknown`.
template <typename... Keys>
std::array<JsonValue, sizeof...(Keys)> membersOf(const JsonValue& object, JsonMembers& unknown,
                                                 const Keys&... keys) {
  const std::array<std::string_view, sizeof...(Keys)> names = {keys...};
  std::array<JsonValue, sizeof...(Keys)> found;
  object.pick(names, found,
              [&](std::string_view key, const JsonValue& value) { unknown.emplace_back(key, value.text()); });
  return found;
}

// The value if it has the right form, and else null.
JsonValue ifWellFormed(const JsonValue& json, bool wellFormed, JsonMembers& unknown) {
  if (wellFormed) return json;
  if (json) unknown.emplace_back(json.key(), json.text());
  return {};
}

std::optional<int64_t> readOptionalLong(const JsonValue& json) {
  return json ? std::optional(json.asLong()) : std::nullopt;
}

std::optional<int64_t> keepLong(const JsonValue& json, JsonMembers& unknown) {
  return json ? ifWellFormed(json, json.tryLong().has_value(), unknown).tryLong() : std::nullopt;
}

int64_t readCount(const JsonValue& json) {
  const int64_t count = json.asLong();
  if (count < 0) json.failExpecting("zero or more");
  return count;
}

int readProtocolVersion(const JsonValue& json) {
  if (json.asLong() < 1 || json.asLong() > INT32_MAX) json.failExpecting("a protocol version");
  return json.asInt();
}

std::string readPath(const JsonValue& json) {
  const std::string_view path = json.asString();
  if (path.empty()) json.failExpecting("a path");
  return std::string(path);
}

std::vector<std::string> readStrings(const JsonValue& json) {
  std::vector<std::string> strings;
  if (!json) return strings;
  for (const JsonValue& item : json.items()) strings.emplace_back(item.asString());
  return strings;
}

void addEntry(StringMap& map, std::string_view key, const JsonValue& value) {
  if (map.emplace(key, value.content()).second && !value.isString())
    map.nonStrings.emplace_back(key, value.text());
}

StringMap readMap(const JsonValue& json) {
  StringMap map;
  if (json)
    json.forEachMember([&](std::string_view key, const JsonValue& value) { addEntry(map, key, value); });
  std::ranges::sort(map.nonStrings);
  return map;
}

StringMap keepMap(const JsonValue& json, JsonMembers& unknown) {
  return readMap(ifWellFormed(json, json.isObject(), unknown));
}

std::optional<DeletionVector> readDescriptor(const JsonValue& json) {
  if (!json) return std::nullopt;
  DeletionVector vector;
  const auto [type, path, offset, size, cardinality] = membersOf(
      json, vector.unknown, "storageType", "pathOrInlineDv", "offset", "sizeInBytes", "cardinality");
  if (type.asString() != "u" && type.asString() != "i" && type.asString() != "p")
    type.failExpecting("u, i or p");
  vector.storageType = type.asString().front();
  vector.pathOrInlineDv = path.asString();
  vector.offset = readOptionalLong(offset);
  vector.sizeInBytes = readCount(size);
  vector.cardinality = readCount(cardinality);
  return vector;
}

// The fields that end in _parsed are a checkpoint's typed copies ("Checkpoints"), and no part of the action.
void readAdd(const JsonValue& json, AddFile& file) {
  const auto [path, partitionValues, size, modificationTime, dataChange, stats, tags, vector, baseRowId,
              rowVersion, clustering, parsedStats, parsedValues] =
      membersOf(json, file.unknown, "path", "partitionValues", "size", "modificationTime", "dataChange",
                "stats", "tags", "deletionVector", "baseRowId", "defaultRowCommitVersion",
                "clusteringProvider", "stats_parsed", "partitionValues_parsed");
  file.path = readPath(path);
  file.partitionValues = readMap(partitionValues);
  file.size = readCount(size);
  file.modificationTime = readOptionalLong(modificationTime).value_or(0);
  file.dataChange = !dataChange || dataChange.asBool();
  file.statsWereParsed = !stats && parsedStats;
  file.stats = (file.statsWereParsed ? parsedStats : stats).content();
  if (tags) file.tags = readMap(tags);
  if (vector) file.deletionVector = readDescriptor(vector);
  file.baseRowId = keepLong(baseRowId, file.unknown);
  file.defaultRowCommitVersion = keepLong(rowVersion, file.unknown);
  if (clustering) file.clusteringProvider = clustering.content();
}

void readRemove(const JsonValue& json, RemoveFile& file) {
  const auto [path, deletionTimestamp, dataChange, extended, partitionValues, size, stats, tags, vector,
              baseRowId, rowVersion, parsedStats, parsedValues] =
      membersOf(json, file.unknown, "path", "deletionTimestamp", "dataChange", "extendedFileMetadata",
                "partitionValues", "size", "stats", "tags", "deletionVector", "baseRowId",
                "defaultRowCommitVersion", "stats_parsed", "partitionValues_parsed");
  file.path = readPath(path);
  file.deletionTimestamp = readOptionalLong(deletionTimestamp);
  file.dataChange = !dataChange || dataChange.asBool();
  file.extendedFileMetadata = ifWellFormed(extended, extended.tryBool().has_value(), file.unknown).tryBool();
  if (partitionValues) file.partitionValues = readMap(partitionValues);
  file.size = readOptionalLong(size);
  file.stats = stats.content();
  file.tags = keepMap(tags, file.unknown);
  file.deletionVector = readDescriptor(vector);
  file.baseRowId = keepLong(baseRowId, file.unknown);
  file.defaultRowCommitVersion = keepLong(rowVersion, file.unknown);
}

AddCdcFile readChangeFile(const JsonValue& json) {
  AddCdcFile file;
  const auto [path, partitionValues, size, dataChange, tags] =
      membersOf(json, file.unknown, "path", "partitionValues", "size", "dataChange", "tags");
  file.path = readPath(path);
  file.partitionValues = readMap(partitionValues);
  file.size = readCount(size);
  file.dataChange = dataChange && dataChange.asBool();
  file.tags = readMap(tags);
  return file;
}

Protocol readProtocol(const JsonValue& json) {
  Protocol protocol;
  const auto [reader, writer, readerFeatures, writerFeatures] = membersOf(
      json, protocol.unknown, "minReaderVersion", "minWriterVersion", "readerFeatures", "writerFeatures");
  protocol.minReaderVersion = readProtocolVersion(reader);
  protocol.minWriterVersion = readProtocolVersion(writer);
  protocol.readerFeatures = readStrings(readerFeatures);
  protocol.writerFeatures = readStrings(writerFeatures);
  return protocol;
}

Format readFormat(const JsonValue& json) {
  Format format;
  const auto [provider, options] = membersOf(json, format.unknown, "provider", "options");
  if (provider) format.provider = provider.content();
  format.options = keepMap(options, format.unknown);
  return format;
}

Metadata readMetadata(const JsonValue& json) {
  Metadata metadata;
  const auto [id, name, description, format, schema, partitionColumns, configuration, createdTime] =
      membersOf(json, metadata.unknown, "id", "name", "description", "format", "schemaString",
                "partitionColumns", "configuration", "createdTime");
  metadata.id = id.content();
  metadata.name = name.content();
  metadata.description = description.content();
  metadata.format = readFormat(format);
  metadata.schemaString = schema.content();
  metadata.partitionColumns = readStrings(partitionColumns);
  metadata.configuration = readMap(configuration);
  metadata.createdTime = readOptionalLong(createdTime);
  return metadata;
}

SetTransaction readTransaction(const JsonValue& json) {
  SetTransaction transaction;
  const auto [appId, version, lastUpdated] =
      membersOf(json, transaction.unknown, "appId", "version", "lastUpdated");
  transaction.appId = appId.asString();
  transaction.version = version.asLong();
  transaction.lastUpdated = readOptionalLong(lastUpdated);
  return transaction;
}

DomainMetadata readDomain(const JsonValue& json) {
  DomainMetadata domain;
  const auto [name, configuration, removed] =
      membersOf(json, domain.unknown, "domain", "configuration", "removed");
  domain.domain = name.asString();
  domain.configuration = configuration.content();
  domain.removed = removed && removed.asBool();
  return domain;
}

Sidecar readSidecar(const JsonValue& json) {
  Sidecar sidecar;
  const auto [path, size, modificationTime, tags] =
      membersOf(json, sidecar.unknown, "path", "sizeInBytes", "modificationTime", "tags");
  sidecar.path = readPath(path);
  sidecar.sizeInBytes = keepLong(size, sidecar.unknown);
  sidecar.modificationTime = keepLong(modificationTime, sidecar.unknown);
  sidecar.tags = keepMap(tags, sidecar.unknown);
  return sidecar;
}

CheckpointMetadata readCheckpointMetadata(const JsonValue& json) {
  CheckpointMetadata checkpoint;
  const auto [version, tags] = membersOf(json, checkpoint.unknown, "version", "tags");
  checkpoint.version = version.asLong();
  checkpoint.tags = readMap(tags);
  return checkpoint;
}

// Writers may put anything here, so a value of an unexpected form is kept among the extra keys.
CommitInfo readCommitInfo(const JsonValue& json) {
  CommitInfo info;
  json.forEachMember([&](std::string_view key, const JsonValue& member) {
    if (!member) return;
    std::string text = member.content();
    const auto number = parseNumber<int64_t>(text);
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
    } else if (key == "operationParameters" && member.isObject()) {
      info.operationParameters = readMap(member);
    } else if (key == "operationMetrics" && member.isObject() && text != "{}") {
      info.operationMetrics = readMap(member);
    } else {
      addEntry(info.extra, key, member);
    }
  });
  std::ranges::sort(info.extra.nonStrings);
  return info;
}

// Of those that do not bear on the table's rows. False for one that is unknown or malformed.
bool addOtherAction(std::string_view name, const JsonValue& action, Commit& commit) {
  try {
    if (name == "txn") {
      commit.transactions.push_back(readTransaction(action));
    } else if (name == "domainMetadata") {
      commit.domains.push_back(readDomain(action));
    } else if (name == "cdc") {
      commit.changeFiles.push_back(readChangeFile(action));
    } else if (name == "checkpointMetadata") {
      commit.checkpointMetadata = readCheckpointMetadata(action);
    } else {
      return false;
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

void addAction(std::string_view json, std::string_view file, Commit& commit, ActionCounts& counts) {
  JsonLine::parse(json, file).forEachMember([&](std::string_view name, const JsonValue& action) {
    if (!action) return;
    ++counts.all;
    if (name == "add") {
      readAdd(action, commit.adds.emplace_back());
    } else if (name == "remove") {
      readRemove(action, commit.removes.emplace_back());
    } else if (name == "commitInfo") {
      commit.info = readCommitInfo(action);
    } else if (name == "metaData") {
      commit.metadata = readMetadata(action);
    } else if (name == "protocol") {
      commit.protocol = readProtocol(action);
    } else if (name == "sidecar") {
      commit.sidecars.push_back(readSidecar(action));
    } else {
      if (name == "cdc") ++counts.changeFiles;
      if (!addOtherAction(name, action, commit)) commit.unknown.emplace_back(name, action.text());
    }
  });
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
