#include "lakehouse/text_csv_layout.h"

#include <algorithm>

#include "base/error.h"

namespace sandur::lakehouse {
namespace {

using Format = engine::TextFiles::Format;
using Cells = std::vector<std::string>;

constexpr int64_t kLongestCsvLine = 16 << 20;
constexpr int64_t kRowsToSniff = 2048;
constexpr int64_t kTallestTitle = 20;
constexpr size_t kWidestUnsniffedHeader = 200;

ReaderCall csvCall(Format format, const std::vector<std::string>& paths, const Properties& options) {
  ReaderCall call(format, paths, options);
  // Left to guess these, DuckDB takes ' for a quote and drops the rows that begin with #.
  const std::string quote = propertyOr(options, "quote", "\"");
  call.text("quote", quote).text("escape", propertyOr(options, "escape", quote)).text("comment", "");
  call.number("max_line_size", kLongestCsvLine).number("buffer_size", kLongestCsvLine);
  return call;
}

size_t filledCells(const Cells& row) { return row.size() - std::ranges::count(row, ""); }

// A year is a fair name for a column.
bool looksLikeData(const std::string& cell) {
  const int year = parseNumber<int>(cell).value_or(0);
  return cell.find_first_not_of("0123456789+-.,;:/ ") == std::string::npos &&
         cell.find_first_of("0123456789") != std::string::npos && (year < 1900 || year > 2100);
}

// DuckDB's sniffer proposes a delimiter and a first line. Where rows differ in length it would skip real
// ones, or take each line for one cell, so its proposal is checked against the top of the file.
class CsvTop {
 public:
  CsvTop(Context& context, const std::string& path, const Properties& options, bool tidy)
      : context_(context),
        path_(path),
        options_(options),
        header_(booleanProperty(options, "header", true)),
        findsTitle_(tidy && header_ && !options.contains("skiprows")) {}

  CsvLayout layout() {
    sniff(false);
    if (width_ == 1 || (layout_.skip > firstLine() && !titleIsPlain())) {
      sniff(true);
      layout_.skip = firstLine();
    }
    Cells first = firstRow();
    // A spreadsheet pads its title with delimiters.
    for (int64_t skip = layout_.skip + 1;
         findsTitle_ && width_ > 1 && filledCells(first) < 2 && skip < kTallestTitle; ++skip) {
      const auto below = rows(skip, 1);
      if (below.empty() || filledCells(below[0]) < 2) continue;
      if (filledCells(first) > 0 && (!isHeader(below[0]) || (width_ == 2 && first[0].empty()))) break;
      layout_.skip = skip;
      first = below[0];
    }
    if (layout_.skip > firstLine()) noticeTitle();
    const Cells written = rows(layout_.skip, 1, false)[0];
    layout_.spaced = findsTitle_ && filledCells(written) > 1 &&
                     std::all_of(written.begin() + 1, written.end(),
                                 [](const auto& cell) { return cell.empty() || cell[0] == ' '; });
    layout_.header = header_ ? checkedHeader(std::move(first)) : Cells(width_);
    return layout_;
  }

 private:
  int64_t firstLine() const { return integerProperty(options_, "skiprows", 0); }

  void sniff(bool ignoreErrors) {
    ReaderCall call = csvCall(Format::kCsvDialect, {path_}, options_);
    call.flag("all_varchar", true).flag("ignore_errors", ignoreErrors).number("sample_size", kRowsToSniff);
    if (options_.contains("delimiter")) call.text("delim", options_.at("delimiter"));
    if (options_.contains("skiprows")) call.number("skip", firstLine());
    layout_ = {propertyOr(options_, "delimiter", ","), firstLine()};
    width_ = 1;
    try {
      const dialect::PlanPtr found = call.scan(context_);
      const auto& columns = found->output;  // Delimiter, ..., SkipRows, HasHeader, Columns
      const Value::Items dialect =
          context_.engine.collect(dialect::keep(found, {columns[0], columns[5], columns[7]})).at(0);
      width_ = dialect[2].items().size();
      if (width_ > 1)
        layout_ = {propertyOr(options_, "delimiter", dialect[0].asString()), dialect[1].asInt()};
    } catch (const Error& error) {
      // The reader will name the line that is to blame.
      if (std::string_view(error.what()).find("when sniffing") == std::string_view::npos) throw;
    }
    if (!ignoreErrors || width_ > 1) return;
    const std::string line = firstRow()[0];
    const size_t mark = line.find_first_of(";\t");
    if (mark != std::string::npos && !options_.contains("delimiter")) layout_.delimiter = line[mark];
    width_ = kWidestUnsniffedHeader;
    width_ = std::max<size_t>(withoutEmptyEnd(firstRow()).size(), 1);
  }

  // Cut or padded to the width. Empty lines are passed over.
  std::vector<Cells> rows(int64_t skip, int64_t count, bool trimmed = true) const {
    ReaderCall call = csvRows({path_}, options_, {layout_.delimiter, skip}, std::max<size_t>(width_, 2));
    call.flag("header", false).flag("strict_mode", false).flag("null_padding", true).flag("parallel", false);
    std::vector<Cells> found;
    for (const auto& values : context_.engine.collect(dialect::limit(call.scan(context_), count))) {
      Cells& row = found.emplace_back();
      for (const auto& value : values) {
        const std::string_view cell = value.isNull() ? std::string_view() : value.asString();
        row.emplace_back(trimmed ? trim(cell) : cell);
      }
    }
    return found;
  }

  Cells firstRow() const {
    const auto found = rows(layout_.skip, 1);
    if (found.empty()) fail(ErrorCode::kBadValue, "{} holds no rows", path_);
    return found[0];
  }

  // The rows above the header.
  std::vector<Cells> title() const {
    auto above = rows(0, layout_.skip);
    above.erase(std::ranges::find(above, firstRow()), above.end());
    return above;
  }

  void noticeTitle() const {
    Cells cells;
    for (const auto& row : title()) cells.insert(cells.end(), row.begin(), row.end());
    std::erase(cells, "");
    if (cells.empty()) return;
    context_.notice(
        fmt::format("Left out the title above the header of {}: {:.200}", path_, join(cells, " ")));
  }

  static Cells withoutEmptyEnd(Cells row) {
    while (!row.empty() && row.back().empty()) row.pop_back();
    return row;
  }

  static bool isHeader(const Cells& row) { return std::ranges::none_of(row, looksLikeData); }

  // Whether what the sniffer skipped is lines of one cell, or is set off by an empty line.
  bool titleIsPlain() const {
    if (layout_.skip > kTallestTitle) return false;
    const auto above = title();
    if (std::ranges::none_of(above, filledCells)) return true;
    if (!findsTitle_ || !isHeader(firstRow())) return false;
    const bool setOff = rows(layout_.skip - 1, 1) == rows(layout_.skip, 1);
    // Below a lone heading, two cells may be one value with a comma, such as Smith, John.
    const bool prose = width_ == 2 && rows(layout_.skip, 1, false)[0][1].starts_with(' ');
    return setOff ||
           (!prose && std::ranges::all_of(above, [](const Cells& row) { return filledCells(row) < 2; }));
  }

  Cells checkedHeader(Cells first) const {
    first = withoutEmptyEnd(std::move(first));
    if (first.empty())
      fail(ErrorCode::kBadValue, "{} has no header; if it stands further down, pass --skip-rows", path_);
    if (const auto data = std::ranges::find_if(first, looksLikeData);
        data != first.end() && !options_.contains("header")) {
      fail(ErrorCode::kBadValue,
           "The first row of {} holds '{}', so it may be no header. Pass --header true or --header false, or "
           "--skip-rows if the header stands further down",
           path_, *data);
    }
    return first;
  }

  Context& context_;
  const std::string& path_;
  const Properties& options_;
  bool header_;
  bool findsTitle_;
  CsvLayout layout_;
  size_t width_ = 1;
};

}  // namespace

ReaderCall csvRows(const std::vector<std::string>& paths, const Properties& options, const CsvLayout& layout,
                   size_t width) {
  std::vector<std::pair<std::string, std::string>> types;
  for (size_t i = 0; i < width; ++i) types.emplace_back(fmt::format("c{}", i), "VARCHAR");
  return csvCall(Format::kCsv, paths, options)
      .flag("auto_detect", false)
      .text("delim", layout.delimiter)
      .number("skip", layout.skip)
      .columns(types);
}

CsvLayout findCsvLayout(Context& context, const std::string& path, const Properties& options, bool tidy) {
  return CsvTop(context, path, options, tidy).layout();
}

}  // namespace sandur::lakehouse
