#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dialect/functions/values/csv_cells.h"
#include "dialect/functions/values/text_options.h"

namespace sandur::dialect {

// Spark's writing of CSV cells, in files and in to_csv.
class CsvWriter {
 public:
  // As TextOptions takes them. Throws kInvalidArgument.
  CsvWriter(std::string_view packed, const TimeZone& sessionZone);

  // These add the cell of a column to the line so far, after a separator unless it is the first.
  void append(std::string& line, size_t column, const Value& value, const Type& type) const;
  void append(std::string& line, size_t column, std::string_view text) const;

 private:
  void appendCell(std::string& line, size_t column, std::string_view text, bool standsIn) const;
  std::string textOf(const Value& value, const Type& type) const;
  bool needsQuotes(std::string_view text) const;

  TextOptions options_;
  CsvMarks marks_;
  char escapeOfEscape_ = 0;
  bool quotesAll_;
  std::string null_, empty_;
  std::string lineEnd_;  // what a line feed in a cell becomes: the option lineSep, if that has two characters
  std::vector<std::string> quoted_;  // a cell that holds one of these is put in quotes
};

}  // namespace sandur::dialect
