#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/scan.h"
#include "table/written_file.h"

namespace sandur {

struct RowDifference {
  int64_t leftRows = 0;
  int64_t rightRows = 0;
  int64_t onlyLeft = 0;  // duplicates count
  int64_t onlyRight = 0;
};

// Row positions, each beside the text that names its file.
struct PositionFile {
  std::string path;
  std::map<std::string, Bitmap> positions;
};

// Fills one value of a struct column. Fields are named by their place, and one that is not set is NULL.
// Text is not copied: it must stay where it is until the file is written.
class StructWriter {
 public:
  virtual ~StructWriter() = default;

  virtual void setText(size_t field, std::string_view text) = 0;
  // Throws when it does not fit the field's type.
  virtual void setInteger(size_t field, int64_t number) = 0;
  virtual void setBoolean(size_t field, bool value) = 0;
  // Makes the field an empty map of strings, which addEntry() then fills.
  virtual void setMap(size_t field) = 0;
  virtual void addEntry(size_t field, std::string_view key, std::optional<std::string_view> value) = 0;
  // Makes the field a struct of NULLs, and returns the writer for those.
  virtual StructWriter& setStruct(size_t field) = 0;
};

// Rows in which only one struct column is not NULL, and which are too many to pass as JSON.
struct StructRows {
  size_t column = 0;
  size_t count = 0;
  std::function<void(StructWriter&)> writeNext;  // is called `count` times
};

// What a file's footer says beyond its columns, for telling whether other programs will read it right.
struct ParquetFooter {
  std::vector<Field> columns;  // as readColumns gives them
  int64_t rowCount = 0;
  bool int96 = false;
  bool julian = false;             // its writer counted old days in the Julian calendar
  bool annotatedIntegers = false;  // some INT32 says how wide it is
  bool shredded = false;           // some variant has typed parts
  // It has a form that neither Spark nor Arrow writes by default: lists of two levels, timestamps in another
  // unit than microseconds, unsigned numbers, the encodings of Parquet version 2, and the like.
  bool uncommon = false;
};

// The Parquet work that the table formats ask of the engine. Thread-safe, and usable in the middle of a
// query.
//
// Reading throws kNotFound for a missing file, and kCorrupt or kBadValue for one that is damaged or does not
// fit the columns. An Error of the store, or of a callback, keeps its code. A file that is written appears
// whole or not at all.
//
// Wherever a scan's fields meet other fields, they pair up by position at every depth, and a value changes to
// the other type if it differs: uuid to its text, time to microseconds, fixed to binary, a number to a wider
// one, a date to a timestamp.
class ParquetIo {
 public:
  virtual ~ParquetIo() = default;

  // The columns in a file's footer, with their stored names and types. The id is 0 where there is none.
  // INT96 is a timestamp with zone, as Spark reads it, and a type that no table has is void.
  virtual std::vector<Field> readColumns(const std::string& path) = 0;
  virtual ParquetFooter readFooter(const std::string& path) = 0;

  // Writes the scan's rows, in order, to one file with the names, ids and types of `columns`. Its statistics
  // go by the ids of `columns`.
  virtual WrittenFile copyRows(std::shared_ptr<const TableScan> scan, const std::vector<Field>& columns,
                               const std::string& path) = 0;

  // Reads the scan's rows for their count and exact statistics. Path and size are left empty.
  virtual WrittenFile measure(std::shared_ptr<const TableScan> scan) = 0;

  // Compares the rows of two scans as multisets, in the types of `right`.
  virtual RowDifference compareRows(std::shared_ptr<const TableScan> left,
                                    std::shared_ptr<const TableScan> right) = 0;

  // Reads a file that lists rows of other files, and groups the positions by path. `columns` are the string
  // and the long that hold those. Throws kCorrupt for a NULL or a negative position.
  virtual std::map<std::string, Bitmap> readPositions(const std::string& path,
                                                      const std::vector<Field>& columns) = 0;

  // Writes each of `files`, none of them empty, as one such file, sorted by text and position. The result
  // pairs with `files`, and none is left after a failure. Unlike the others, it runs as the engine's one
  // plan: it can be interrupted (kCancelled), and is for one thread, outside any query.
  virtual std::vector<WrittenFile> writePositions(const std::vector<Field>& columns,
                                                  const std::vector<PositionFile>& files) = 0;

  // Calls `visit` for each row of the scan with its position in its file and a key made of the given
  // fields, which may lie inside structs. Keys are equal exactly when all values are, or are both NULL.
  virtual void readKeys(std::shared_ptr<const TableScan> scan, const std::vector<int>& fieldIds,
                        const std::function<void(int64_t position, std::string_view key)>& visit) = 0;

  // Memory for such keys, which counts against the engine's limit. Within `visit`, taking too much throws
  // kLimit.
  virtual std::shared_ptr<std::pmr::memory_resource> memory() = 0;

  // A string field of a struct column, so long that escaping it into JSON and back would be most of the work.
  struct BulkyField {
    std::string column;
    std::string field;
  };
  using VisitRecord = std::function<void(std::string_view json, std::string_view bulky)>;

  // Calls `visit` with each row, in order, as a JSON object of `columns`, which are found by name. Where
  // `bulky` is not empty, it is the value of that field, which the JSON then lacks.
  virtual void readRecords(const std::string& path, const std::vector<Field>& columns,
                           const BulkyField& bulky, const VisitRecord& visit) = 0;

  // Writes one row for each JSON object, and then `more`. Keys that `columns` lack are left out.
  virtual void writeRecords(const std::string& path, const std::vector<Field>& columns,
                            const std::vector<std::string>& objects, const StructRows& more) = 0;
};

}  // namespace sandur
