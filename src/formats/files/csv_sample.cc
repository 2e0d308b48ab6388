#include "formats/files/csv_sample.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/error.h"
#include "formats/files/spellings.h"

namespace sandur::files {
namespace {

constexpr size_t kSampleRows = 2048;
constexpr int64_t kFewestLines = 2 * kTallestTitle;
constexpr size_t kLongestTop = 32 << 20;

struct Top {
  std::string text;
  bool whole = false;
};

Top topOf(storage::ObjectStore& store, const std::string& path, const TextEncoding& encoding, int64_t skip) {
  RecordReader reader(store, path, encoding, [](std::string_view rest, bool) {
    return rest.empty() ? std::nullopt : std::optional(Cut{rest.size(), rest.size()});
  });
  Top top;
  for (int64_t lines = 0; lines < skip + kFewestLines && (lines < skip || top.text.size() < kLongestTop);) {
    const auto piece = reader.next();
    if (!piece) break;
    top.text += piece->text;
    lines += std::ranges::count_if(piece->text, [](char c) { return c == '\n' || c == '\r'; });
  }
  top.whole = !reader.next();
  return top;
}

std::vector<SampleRow> rowsOf(const Top& top, const dialect::CsvMarks& marks, int64_t skip) {
  const RecordCutter cutter = csvCutter(marks, skip);
  dialect::CsvSplitter splitter(marks);
  std::vector<SampleRow> rows;
  std::string_view rest = top.text;
  bool gap = false;
  for (int64_t line = 1; rows.size() < kSampleRows;) {
    const auto cut = cutter(rest, top.whole);
    if (!cut) break;
    if (cut->size > 0) {
      SampleRow& row = rows.emplace_back(SampleRow{.line = line, .belowEmptyLine = gap});
      for (const dialect::CsvCell& cell : splitter.cells(rest.substr(0, cut->size))) {
        row.cells.emplace_back(trimAnySpaces(cell.text));
        if (cell.indented && row.cells.size() > 1 && !row.cells.back().empty()) ++row.indented;
      }
      row.wellQuoted = splitter.wellQuoted();
    }
    gap = cut->size == 0;
    line += std::ranges::count_if(rest.substr(0, cut->taken), [&](char c) { return marks.endsLine(c); });
    rest.remove_prefix(cut->taken);
  }
  return rows;
}

std::optional<size_t> evenStart(const std::vector<SampleRow>& rows) {
  for (size_t start = 0; start <= kTallestTitle && start + (start > 0 ? 1 : 0) < rows.size(); ++start) {
    const SampleRow& first = rows[start];
    const size_t least = std::max<size_t>(first.width(), 2);
    const auto fits = [&](const SampleRow& row) {
      return row.wellQuoted &&
             (row.filled() == 0 || (row.cells.size() >= least && row.width() <= first.cells.size()));
    };
    if (first.cells.size() > 1 && std::ranges::all_of(std::span(rows).subspan(start), fits)) return start;
  }
  return std::nullopt;
}

bool isRareInHeader(const CsvSample& sample) {
  return sample.marks.separator == ";" || sample.marks.separator == "\t";
}

// A fault further down must not hand the file to another delimiter, whose rows are even from `line` on.
// Semicolons and tabs are rare in a header, so for them two rows are enough.
void startNear(CsvSample& sample, int64_t line) {
  const std::vector<SampleRow>& rows = sample.rows;
  for (size_t i = 0; i + 1 < rows.size() && i < sample.start.value_or(rows.size()) && rows[i].line <= line;
       ++i) {
    if (rows[i].line < line - 1 || rows[i].filled() < 2 || rows[i + 1].filled() < 2) continue;
    const auto splits = [](const SampleRow& row) { return row.cells.size() > 1; };
    if (isRareInHeader(sample) || (rows[i].line < line && rows[i].width() == rows[i + 1].width() &&
                                   std::ranges::all_of(std::span(rows).subspan(i), splits)))
      sample.start = i;
  }
}

}  // namespace

size_t SampleRow::filled() const { return cells.size() - std::ranges::count(cells, ""); }

size_t SampleRow::width() const {
  return cells.rend() -
         std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); });
}

std::vector<CsvSample> sampleCsv(storage::ObjectStore& store, const std::string& path,
                                 const TextEncoding& encoding, const Properties& options) {
  const int64_t skip = integerProperty(options, "skiprows", 0);
  const Top top = topOf(store, path, encoding, skip);
  dialect::CsvMarks marks = dialect::CsvMarks::of(options);
  if (!marks.escapeIsGiven) marks.escape = marks.quote;
  marks.spaceBeforeQuote = true;
  std::vector<std::string> separators = {marks.separator};
  for (const char mark : {';', '\t', '|'}) {
    if (!options.contains("delimiter") && top.text.find(mark) != std::string::npos)
      separators.emplace_back(1, mark);
  }
  std::vector<CsvSample> samples;
  for (const std::string& separator : separators) {
    marks.separator = separator;
    CsvSample& sample = samples.emplace_back(CsvSample{marks, rowsOf(top, marks, skip)});
    sample.start = evenStart(sample.rows);
  }
  std::erase_if(samples, [](const CsvSample& sample) { return sample.rows.empty(); });
  if (samples.empty()) fail(ErrorCode::kBadValue, "{} holds no rows", path);
  return samples;
}

std::optional<CsvSample> evenSample(std::vector<CsvSample> samples, const std::string& path) {
  // A delimiter that leaves a quote in a name has cut a quoted one in two.
  const auto rank = [](const CsvSample& sample) {
    if (!sample.start) return std::pair(INT64_MAX, true);
    const SampleRow& first = sample.rows[*sample.start];
    return std::pair(first.line, join(first.cells, "").find(sample.marks.quote) != std::string::npos);
  };
  std::ranges::stable_sort(samples, {}, rank);
  if (!samples[0].start) return std::nullopt;
  for (CsvSample& rival : std::span(samples).subspan(1)) startNear(rival, rank(samples[0]).first);
  std::ranges::stable_sort(samples, {}, rank);
  if (samples.size() > 1 && rank(samples[0]) == rank(samples[1])) {
    fail(ErrorCode::kBadValue, "The rows of {} can be split at {:?} or at {:?}; say which with --delimiter",
         path, samples[0].marks.separator, samples[1].marks.separator);
  }
  return std::move(samples[0]);
}

CsvSample likeliestSample(std::vector<CsvSample> samples) {
  const auto rank = [](const CsvSample& sample) {
    std::map<size_t, size_t> rowsOfWidth;
    size_t most = 0;
    for (const SampleRow& row : sample.rows) {
      if (row.filled() > 1) most = std::max(most, ++rowsOfWidth[row.cells.size()]);
    }
    const bool usual = 2 * most > sample.rows.size();
    const bool splitsFirst = sample.rows[0].filled() > 1 && (usual || sample.marks.separator != "|");
    return std::pair(splitsFirst, usual || splitsFirst ? most : 0);
  };
  return std::move(*std::ranges::max_element(samples, {}, rank));
}

}  // namespace sandur::files
