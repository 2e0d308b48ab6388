#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "table/table.h"

namespace sandur {

struct FileTotals {
  int64_t files = 0;
  int64_t bytes = 0;
};

struct Restoration {
  FileTotals table;  // afterwards
  // Unknown when the state before is too damaged to tell.
  std::optional<FileTotals> removed;
  std::optional<FileTotals> restored;
};

struct FileRewrite {
  FileTotals removed;
  FileTotals added;
};

// A Parquet file that some other program wrote.
struct ForeignFile {
  std::string location;
  int64_t sizeInBytes = 0;
  std::vector<std::pair<std::string, Value>> folders;  // its key=value folders, outermost first: text or NULL
};

struct FileAdoption {
  std::vector<ForeignFile> files;
  // Casts a folder's text as Spark does, to NULL where it is no value of the type.
  std::function<Value(const Value& text, const Type& type)> cast;
  bool refusesDuplicates = true;
};

// What is not given comes from the table's properties.
struct ExpiryRequest {
  std::optional<int64_t> olderThanMillis;
  std::optional<int64_t> retainLast;
  std::vector<int64_t> versionIds;  // these expire whatever their age
};

enum class FileRole : uint8_t {
  kData,
  kPositionDeletes,
  kEqualityDeletes,
  kManifest,
  kManifestList,
  kStatistics
};

struct UnneededFile {
  std::string location;
  FileRole role = FileRole::kData;
  bool isOwn = true;  // else a user's or another table's, that was added where it lay
};

struct Expiry {
  TablePtr table;        // afterwards
  int64_t versions = 0;  // that expired
  // Finds the files that only those needed. It is apart because the commit stands even if this throws.
  std::function<std::vector<UnneededFile>()> files;
};

struct OrphanSearch {
  int64_t olderThanMillis = 0;
  std::optional<std::string> folder;  // else wherever the table keeps its files
  bool ownFilesOnly = false;          // whether to spare what a user has put there
};

// The work on a table that only its format can do. None of it deletes a file, since a shortcut may still need
// one: the session does that. A method that commits throws as Write::commit does. Compacting the data files
// is a Write.
class Upkeep {
 public:
  virtual ~Upkeep() = default;

  // Makes an earlier version the current one, with the definition that it had. `branch` is as in
  // WriteOptions. Throws kNotFound for the version, and kUnsupported for a branch but the main one.
  virtual Restoration restore(const Version& version, const std::string& branch) = 0;

  // Adds the files where they lie, and returns the number of partitions that they are in. Throws kAnalysis or
  // kBadValue for one that some reader would misread, and kAlreadyExists for one that the table has.
  virtual int64_t adopt(const FileAdoption& adoption) = 0;

  // Joins the marks of deleted rows, in the partitions that may meet `filter`. Throws kInvalidArgument for
  // `options`, which are those of rewrite_position_delete_files.
  virtual FileRewrite compactDeletes(const Predicate& filter, const Properties& options) = 0;
  // Packs the lists of files of one partitioning, or of the current one. It counts no bytes. Throws
  // kInvalidArgument for an unknown id.
  virtual FileRewrite compactMetadata(std::optional<int64_t> partitioningId) = 0;

  // False when other tables may share its files. The next two then throw kNotAllowed.
  virtual bool mayDeleteFiles() const = 0;
  // Forgets old versions. Throws kAnalysis or kInvalidArgument for a request that cannot be met.
  virtual Expiry expire(const ExpiryRequest& request) = 0;
  // The files that no version refers to. Whatever keeps it from knowing all that they do refer to is an
  // error. Throws kInvalidArgument for a folder that is not the table's.
  virtual std::vector<std::string> findOrphans(const OrphanSearch& search) const = 0;
};

}  // namespace sandur
