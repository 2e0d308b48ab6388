#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "table/definition.h"
#include "table/table.h"
#include "table/written_file.h"

namespace sandur {

// What a write is for. A table's properties may give each kind its own mode and isolation level.
enum class WriteKind : uint8_t {
  kDefine,  // changes no rows
  kInsert,  // adds rows, perhaps in place of all rows or of whole partitions
  kReplaceWhere,
  kDelete,
  kUpdate,
  kMerge,
  kCompact,  // promises that the rows stay the same
};

struct WriteOptions {
  WriteKind kind = WriteKind::kInsert;
  // Empty for the main one, unless the session stages its writes. kDefine and kCompact take no other.
  std::string branch;
  // Of a compaction: the order in place of the table's, and the `options` of rewrite_data_files.
  std::optional<std::vector<SortColumn>> order;
  Properties compaction;
};

struct SortTerm {
  int sourceId = 0;
  Transform transform;
  bool descending = false;
  bool nullsFirst = true;
};

// How rows become the table's data files.
struct WriteLayout {
  Schema schema;
  std::vector<Field> storedColumns;  // the schema's, under the names that the files give them
  std::vector<PartitionTerm> partitioning;
  std::vector<SortTerm> order;  // within a partition
  std::string codec;
  std::optional<int64_t> compressionLevel;
  int64_t targetFileBytes = std::numeric_limits<int64_t>::max();
  int64_t rowGroupBytes = 0;
  // Names a new file. It may be called for as long as the Write lives and is not altered.
  std::function<std::string(const std::vector<Value>& partition)> nextPath;
};

// Stands for a data file within the Write that listed it.
using FileId = size_t;

struct LiveFile {
  FileId id = 0;
  std::string location;  // as ScanFile::path
  int64_t rowCount = 0;  // deleted rows included
  int64_t sizeInBytes = 0;
};

struct Committed {
  TablePtr table;
  int64_t removedDeleteFiles = 0;  // that were left without a data file to apply to
};

// Changes to one table that become one commit, or none:
//
//   const std::unique_ptr<Write> write = table->begin({.kind = WriteKind::kInsert});
//   write->add(... files written by write->layout() ...);
//   write->commit();
//
// Change the definition first, if at all. Nobody sees anything before commit(). One that ends without it
// deletes the files that it was given, unless the outcome is unknown. For one thread at a time.
class Write {
 public:
  virtual ~Write() = default;

  // The table with its definition as changed so far, and the rows that it had.
  virtual TablePtr table() const = 0;

  // Throws kAnalysis for a change that existing files contradict, kNotFound or kAlreadyExists for a ref, and
  // kUnsupported for one that the format or the catalog lacks. After a rival's commit they are applied anew.
  virtual void alter(const std::vector<TableChange>& changes) = 0;
  // The same for the columns that this write's rows bring along. After a rival's commit `changes` is asked
  // again, and it is a conflict if the columns then come out otherwise.
  virtual void evolveSchema(std::function<std::vector<TableChange>(const Schema&)> changes) = 0;

  // The rows that the write starts from, with the schema of table().
  virtual TableRead read() = 0;
  // Their data files that may hold a row that meets `filter`, oldest first. Each call gives new ids.
  virtual std::vector<LiveFile> files(const Predicate& filter) = 0;
  // One of those as read() gives it. Throws kUnsupported for a file that Sandur cannot read.
  virtual ScanFile open(FileId file) = 0;
  // The positions in it that are marked as deleted.
  virtual Bitmap deletedRows(FileId file) = 0;
  // Those that a write of kind kCompact should rewrite, by its options.
  virtual std::vector<LiveFile> worthCompacting(const std::vector<LiveFile>& files) = 0;

  // Throws kInvalidArgument for a table property that no file can be written with.
  virtual WriteLayout layout() = 0;
  // Takes over files that were written by layout().
  virtual void add(const std::vector<WrittenFile>& files) = 0;

  // The next three conflict with a rival who removes the same file, or deletes rows from it.
  virtual void removeFile(FileId file) = 0;
  // Removes all of files(filter), and depends on `filter`. The caller knows that all their rows meet it.
  virtual void removeFiles(const Predicate& filter) = 0;
  // Once for each file, and only if marksDeletedRows(). The rows that were deleted before stay so.
  virtual void deleteRows(FileId file, Bitmap rows) = 0;
  // Whether this kind of write is to use deleteRows(), or else to rewrite the files. Throws kInvalidArgument.
  virtual bool marksDeletedRows() const = 0;

  // These two go by the table as it is at the moment of the commit.
  virtual void removeAll() = 0;
  virtual void removeAddedPartitions() = 0;

  // The statement has looked for these rows. So, unless the table asks for less isolation, it conflicts with
  // a rival who adds a file that may hold one. A write that only adds files conflicts with nobody.
  virtual void dependOn(const Predicate& filter) = 0;

  // Call it once. It tries again while the rivals that were first do not conflict, and tells
  // TableServices::committed. Throws kConflict, kAlreadyExists for a new table, and kCommitUnknown. After any
  // error but the last, nothing was changed.
  virtual Committed commit() = 0;
};

}  // namespace sandur
