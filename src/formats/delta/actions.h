#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.h"

// The actions of a Delta log. Those that do not bear on a table's rows (txn, cdc, domainMetadata) are
// passed over.
namespace sandur::delta {

struct Protocol {
  int minReaderVersion = 1;
  int minWriterVersion = 2;
  std::vector<std::string> readerFeatures;  // written at reader version 3
  std::vector<std::string> writerFeatures;  // written at writer version 7

  bool operator==(const Protocol& other) const = default;
};

struct Metadata {
  std::string id;
  std::string name;  // this and the description are left out when empty
  std::string description;
  std::string provider = "parquet";
  std::string schemaString;  // see delta/schema.h
  std::vector<std::string> partitionColumns;
  Properties configuration;
  std::optional<int64_t> createdTime;

  bool operator==(const Metadata& other) const = default;
};

// Where the deleted rows of a file are kept. See delta/deletion_vector.h.
struct DeletionVector {
  char storageType = 'u';
  std::string pathOrInlineDv;
  std::optional<int64_t> offset;
  int64_t sizeInBytes = 0;
  int64_t cardinality = 0;

  bool operator==(const DeletionVector& other) const = default;
};

struct AddFile {
  std::string path;            // a URI, as the log spells it: see delta/paths.h
  Properties partitionValues;  // by physical name; NULL is the empty string
  int64_t size = 0;
  int64_t modificationTime = 0;
  bool dataChange = true;
  std::string stats;  // JSON; empty when there are none
  Properties tags;
  std::optional<DeletionVector> deletionVector;

  bool operator==(const AddFile& other) const = default;
};

struct RemoveFile {
  std::string path;
  std::optional<int64_t> deletionTimestamp;
  bool dataChange = true;
  Properties partitionValues;  // written only together with a size
  std::optional<int64_t> size;
  std::optional<DeletionVector> deletionVector;

  // The action that takes `file` out of the table. It repeats the path and the vector, as it must.
  static RemoveFile of(const AddFile& file, int64_t timestampMillis, bool dataChange);

  bool operator==(const RemoveFile& other) const = default;
};

// In the three maps, a value that the log does not give as a string is read as its JSON text.
struct CommitInfo {
  std::optional<int64_t> inCommitTimestamp;
  std::optional<int64_t> timestamp;
  std::string operation;
  Properties operationParameters;
  Properties operationMetrics;
  std::optional<int64_t> readVersion;
  std::optional<bool> isBlindAppend;
  Properties extra;                         // every other key, such as engineInfo; written as strings
  std::vector<std::string> nullParameters;  // read only; these are empty in operationParameters

  bool operator==(const CommitInfo& other) const = default;
};

// The actions of one version, or of one file of a checkpoint.
struct Commit {
  std::optional<CommitInfo> info;
  std::optional<Protocol> protocol;
  std::optional<Metadata> metadata;
  std::vector<RemoveFile> removes;
  std::vector<AddFile> adds;
  std::vector<std::string> sidecars;  // the URIs that a V2 checkpoint refers to; never written

  bool operator==(const Commit& other) const = default;
};

// An action as one JSON object.
std::string formatAction(const CommitInfo& info);
std::string formatAction(const Protocol& protocol);
std::string formatAction(const Metadata& metadata);
std::string formatAction(const RemoveFile& file);
std::string formatAction(const AddFile& file);
// The text of a commit file, with the actions in the order of Commit's members.
std::string formatCommit(const Commit& commit);

inline constexpr size_t kMaxActionBytes = size_t{64} << 20;
inline constexpr size_t kMaxJsonDepth = 256;

// Adds the action in one JSON object to `commit`. Throws kCorrupt, or kLimit past the two limits above,
// naming `file`.
void parseAction(std::string_view json, std::string_view file, Commit& commit);
// Reads a commit file or a JSON checkpoint. One without any action is damaged.
Commit parseCommit(std::string_view text, std::string_view file);

}  // namespace sandur::delta
