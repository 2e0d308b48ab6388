#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/files/text_records.h"

// The top of a CSV file, split at the delimiter that suits it.
namespace sandur::files {

struct SampleRow {
  std::vector<std::string> cells;  // trimmed
  int64_t line = 0;
  bool belowEmptyLine = false;
  bool wellQuoted = true;
  size_t indented = 0;  // how many of the filled cells after the first begin with a space

  size_t filled() const;
  size_t width() const;  // without the empty cells at its end
};

struct CsvSample {
  dialect::CsvMarks marks;
  std::vector<SampleRow> rows;
  // The row from which on all are equally wide, and have several cells.
  std::optional<size_t> start;
};

inline constexpr size_t kTallestTitle = 20;

// Below the lines of the option skipRows: one for the option delimiter, or else for each usual one that the
// text holds, and always for the comma.
std::vector<CsvSample> sampleCsv(storage::ObjectStore& store, const std::string& path,
                                 const TextEncoding& encoding, const Properties& options);

// The one whose even rows start highest, if any has such. Throws where two are as good.
std::optional<CsvSample> evenSample(std::vector<CsvSample> samples, const std::string& path);

// For a file of one column, or with a fault: the one that shows the fault, if there is any.
CsvSample likeliestSample(std::vector<CsvSample> samples);

}  // namespace sandur::files
