#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.h"

namespace sandur::dialect {

// How the records of CSV are written. A mark of 0 stands for none.
struct CsvMarks {
  // From the options of Spark's reader, with names in lower case.
  static CsvMarks of(const Properties& options);

  std::string separator = ",";
  char quote = '"';
  char escape = '\\';
  bool escapeIsGiven = false;  // else it may turn out to be plain text, as in "C:\"
  char comment = 0;
  char lineEnd = '\n';  // with this one, a CR ends a line too
  bool multiLine = false;
  bool trimsStart = false;
  bool trimsEnd = false;
  bool spaceBeforeQuote = false;  // as in: 1, "a,b"

  // The first line's size; the text's, if it has no line end.
  size_t lineSize(std::string_view text) const;
  bool endsLine(char c) const { return lineEnd != 0 && (c == lineEnd || (c == '\r' && lineEnd == '\n')); }
};

struct CsvCell {
  std::string_view text;
  bool quoted = false;
  bool indented = false;  // a space follows the separator
};

// Splits records as Spark does, but for those that it would mangle although they are well formed: a doubled
// quote is one quote, and a quoted cell may span lines.
class CsvSplitter {
 public:
  explicit CsvSplitter(CsvMarks marks) : marks_(std::move(marks)) {}

  const CsvMarks& marks() const { return marks_; }

  // The size of the record that `text` begins with, without its line end. Empty if that depends on what
  // follows the text, which is never so `atEnd`.
  std::optional<size_t> recordSize(std::string_view text, bool atEnd);

  // They last until the next call.
  const std::vector<CsvCell>& cells(std::string_view record);
  // Whether each quote that opened one of those cells had its end, and nothing after it.
  bool wellQuoted() const { return wellQuoted_; }

 private:
  enum class Fit : uint8_t { kWhole, kFaulty, kCutShort };
  struct Style {
    char escape = 0;
    bool doubles = false;
    bool spansLines = false;
    bool guesses = false;  // as Spark does at a stray quote
  };

  std::optional<size_t> split(std::string_view text, bool atEnd);
  Fit splitAs(const Style& style);
  Fit takeQuoted(const Style& style, CsvCell& cell);
  bool endsCell(size_t at) const;
  size_t cellEnd(size_t at) const;
  size_t pastSpaces(size_t at) const;

  CsvMarks marks_;
  std::string_view text_;
  size_t at_ = 0;
  std::vector<CsvCell> cells_;
  std::string unquoted_;
  bool wellQuoted_ = true;
};

}  // namespace sandur::dialect
