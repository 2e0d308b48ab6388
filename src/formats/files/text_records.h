#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/functions/values/csv_cells.h"
#include "formats/files/text_decoder.h"
#include "sandur/error.h"
#include "storage/object_store.h"

// Cutting text files into records, piece by piece.
namespace sandur::files {

struct TextRecord {
  std::string_view text;
  int64_t line = 0;  // of its start, from 1
};

struct TextPiece {
  std::string text;
  std::vector<TextRecord> records;
  int64_t storedBytes = 0;
};

// The first `taken` bytes of a text, of which the first `size` are a record if there are any, or
// if it is `blank`.
struct Cut {
  size_t size = 0;
  size_t taken = 0;
  bool blank = false;
};

// Is given what is left of one file's text. Empty if it needs more, and for no text `atEnd`.
using RecordCutter = std::function<std::optional<Cut>(std::string_view rest, bool atEnd)>;

// Leaves out the first `skip` lines, blank lines and comments. With `onHeader`, the first record goes there.
RecordCutter csvCutter(dialect::CsvMarks marks, int64_t skip,
                       std::function<void(const std::vector<dialect::CsvCell>&)> onHeader = {});

// A record is a line, or a well-formed value that spans lines, or an element of a large array. With
// `multiLine`, what follows a fault is one record.
RecordCutter jsonCutter(bool multiLine, bool keepsArrays = false);

class RecordReader {
 public:
  RecordReader(storage::ObjectStore& store, const std::string& path, const TextEncoding& encoding,
               RecordCutter cutter);
  RecordReader(const RecordReader&) = delete;

  // Null at the end.
  std::shared_ptr<const TextPiece> next();

 private:
  std::string nextBytes();
  size_t cutRecords(TextPiece& piece);

  std::string path_;
  std::unique_ptr<storage::ObjectReader> file_;
  TextDecoder decoder_;
  RecordCutter cutter_;
  int64_t position_ = 0;
  int64_t countedPosition_ = 0;
  std::string rest_;
  int64_t line_ = 1;
  bool ended_ = false;
};

// Puts records that come from no file of text into pieces.
class HeldRecords {
 public:
  void add(std::string_view record, int64_t line);
  int64_t bytes() const { return bytes_; }
  std::vector<std::shared_ptr<const TextPiece>> pieces() const { return {pieces_.begin(), pieces_.end()}; }

 private:
  std::vector<std::shared_ptr<TextPiece>> pieces_;
  int64_t bytes_ = 0;
};

// Throws `error` again, with the place in its message.
[[noreturn]] void failAtLine(const Error& error, const std::string& path, int64_t line);

}  // namespace sandur::files
