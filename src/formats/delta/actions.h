#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/strings.h"

// The actions of a Delta log, with the names of "Actions" in PROTOCOL.md. What is parsed and then written
// says what it said before, since a writer that drops another's txn, row ids or tags harms that engine. Only
// the spelling may change: the order of keys, and whether an optional field is null, empty or absent.
namespace sandur::delta {

// Keys with the JSON text of their values. An action keeps the members that Sandur does not know in one.
using JsonMembers = std::vector<std::pair<std::string, std::string>>;

// A map of strings. Some writers put other values in: null reads as the empty string, anything else as its
// JSON, and each is written as it came unless it was changed.
struct StringMap : Properties {
  using Properties::Properties;

  JsonMembers nonStrings;

  // The JSON of the entry, if it is no string.
  std::optional<std::string_view> nonString(std::string_view key) const;
  bool isNull(std::string_view key) const { return nonString(key) == "null"; }

  bool operator==(const StringMap& other) const = default;
};

struct Protocol {
  int minReaderVersion = 1;
  int minWriterVersion = 2;
  std::vector<std::string> readerFeatures;  // written at reader version 3
  std::vector<std::string> writerFeatures;  // written at writer version 7
  JsonMembers unknown;

  bool operator==(const Protocol& other) const = default;
};

struct Format {
  std::string provider = "parquet";
  StringMap options;
  JsonMembers unknown;

  bool operator==(const Format& other) const = default;
};

struct Metadata {
  std::string id;
  std::string name;  // this and the description are left out when empty
  std::string description;
  Format format;
  std::string schemaString;  // see schema.h
  std::vector<std::string> partitionColumns;
  StringMap configuration;
  std::optional<int64_t> createdTime;
  JsonMembers unknown;

  bool operator==(const Metadata& other) const = default;
};

// Where the deleted rows of a file are kept. See deletion_vector.h.
struct DeletionVector {
  char storageType = 'u';
  std::string pathOrInlineDv;
  std::optional<int64_t> offset;
  int64_t sizeInBytes = 0;
  int64_t cardinality = 0;
  JsonMembers unknown;

  bool operator==(const DeletionVector& other) const = default;
};

// A logical file is a path together with the uniqueId of its vector, if it has one ("Action Reconciliation").
bool sameUniqueId(const std::optional<DeletionVector>& a, const std::optional<DeletionVector>& b);

struct AddFile {
  std::string path;           // a URI, as the log spells it: see paths.h
  StringMap partitionValues;  // by physical name; the empty string means NULL too
  int64_t size = 0;
  int64_t modificationTime = 0;
  bool dataChange = true;
  // Whether `stats` were made of a checkpoint's stats_parsed. Such bounds serve Sandur's scans, but other
  // readers would take their timestamps for local times, so only numRecords is written again.
  bool statsWereParsed = false;
  std::string stats;  // JSON; empty when there are none
  StringMap tags;
  std::optional<DeletionVector> deletionVector;
  std::optional<int64_t> baseRowId;
  std::optional<int64_t> defaultRowCommitVersion;
  std::string clusteringProvider;
  JsonMembers unknown;

  bool operator==(const AddFile& other) const = default;
};

struct RemoveFile {
  std::string path;
  std::optional<int64_t> deletionTimestamp;
  bool dataChange = true;
  std::optional<bool> extendedFileMetadata;
  std::optional<StringMap> partitionValues;
  std::optional<int64_t> size;
  std::string stats;
  StringMap tags;
  std::optional<DeletionVector> deletionVector;
  std::optional<int64_t> baseRowId;
  std::optional<int64_t> defaultRowCommitVersion;
  JsonMembers unknown;

  // The action that takes `file` out of the table. It repeats the path, the vector and the fields of row
  // tracking, as it must.
  static RemoveFile of(const AddFile& file, int64_t timestampMillis, bool dataChange);

  bool operator==(const RemoveFile& other) const = default;
};

// cdc: a file of the change data feed.
struct AddCdcFile {
  std::string path;
  StringMap partitionValues;
  int64_t size = 0;
  bool dataChange = false;
  StringMap tags;
  JsonMembers unknown;

  bool operator==(const AddCdcFile& other) const = default;
};

// txn: how far an application, such as a stream, has written.
struct SetTransaction {
  std::string appId;
  int64_t version = 0;
  std::optional<int64_t> lastUpdated;
  JsonMembers unknown;

  bool operator==(const SetTransaction& other) const = default;
};

struct DomainMetadata {
  std::string domain;
  std::string configuration;
  bool removed = false;
  JsonMembers unknown;

  bool operator==(const DomainMetadata& other) const = default;
};

// This and the next are found only in V2 checkpoints.
struct Sidecar {
  std::string path;
  std::optional<int64_t> sizeInBytes;
  std::optional<int64_t> modificationTime;
  StringMap tags;
  JsonMembers unknown;

  bool operator==(const Sidecar& other) const = default;
};

struct CheckpointMetadata {
  int64_t version = 0;
  StringMap tags;
  JsonMembers unknown;

  bool operator==(const CheckpointMetadata& other) const = default;
};

// It may hold any JSON ("Commit Provenance Information"). These are the keys that Sandur acts on.
struct CommitInfo {
  std::optional<int64_t> inCommitTimestamp;
  std::optional<int64_t> timestamp;
  std::string operation;
  StringMap operationParameters;
  StringMap operationMetrics;
  std::optional<int64_t> readVersion;
  std::optional<bool> isBlindAppend;
  StringMap extra;  // every other key, such as engineInfo

  bool operator==(const CommitInfo& other) const = default;
};

// The actions of one version, or of one file of a checkpoint.
struct Commit {
  std::optional<CommitInfo> info;
  std::optional<Protocol> protocol;
  std::optional<Metadata> metadata;
  std::vector<SetTransaction> transactions;
  std::vector<DomainMetadata> domains;
  std::vector<RemoveFile> removes;
  std::vector<AddFile> adds;
  std::vector<AddCdcFile> changeFiles;
  std::optional<CheckpointMetadata> checkpointMetadata;
  std::vector<Sidecar> sidecars;
  // Actions of other names, and malformed ones of a kind that does not bear on the table's rows.
  JsonMembers unknown;

  bool operator==(const Commit& other) const = default;
};

// An action as one JSON object. Throws kBadValue for text that is not UTF-8.
std::string formatAction(const CommitInfo& info);
std::string formatAction(const Protocol& protocol);
std::string formatAction(const Metadata& metadata);
std::string formatAction(const SetTransaction& transaction);
std::string formatAction(const DomainMetadata& domain);
std::string formatAction(const RemoveFile& file);
std::string formatAction(const AddFile& file);
std::string formatAction(const AddCdcFile& file);
std::string formatAction(const CheckpointMetadata& checkpoint);
std::string formatAction(const Sidecar& sidecar);
// The text of a commit file, with the actions in the order of Commit's members. commitInfo comes first, as
// "Writer Requirements for In-Commit Timestamps" ask, and gains the count of completeness.h.
std::string formatCommit(const Commit& commit);

// Adds the action in one JSON object to `commit`. Throws kCorrupt, or kLimit past the limits of JsonLine,
// naming `file`.
void parseAction(std::string_view json, std::string_view file, Commit& commit);
// Reads a commit file or a JSON checkpoint. One without any action is damaged.
Commit parseCommit(std::string_view text, std::string_view file);

}  // namespace sandur::delta
