#include "lakehouse/text_csv_layout.h"

#include <algorithm>
#include <functional>
#include <map>

#include "base/error.h"

namespace sandur::lakehouse {
namespace {

using Format = engine::TextFiles::Format;
using Cells = std::vector<std::string>;

constexpr int64_t kLongestCsvLine = 16 << 20;
constexpr int64_t kRowsToSniff = 2048;
constexpr int64_t kTallestTitle = 20;
constexpr int64_t kRowsBelowHeader = 20;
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

// Also of no-break and full-width spaces.
std::string_view trimAnySpaces(std::string_view text) {
  for (size_t size = std::string_view::npos; size != text.size();) {
    size = text.size();
    text = trim(text);
    for (const std::string_view space : {"\u00A0", "\u3000"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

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
  CsvTop(Context& context, const std::string& path, Properties options, bool tidy)
      : context_(context),
        path_(path),
        options_(std::move(options)),
        header_(booleanProperty(options_, "header", true)),
        findsTitle_(tidy && header_ && !options_.contains("skiprows")) {}

  CsvLayout layout() {
    sniff(false);
    if (changeDelimiter()) return layout();
    if (width_ == 1 || (layout_.skip > firstLine() && !titleIsPlain())) {
      sniff(true);
      layout_.skip = firstLine();
      if (changeDelimiter()) return layout();
    }
    Cells first = firstRow();
    // This is a line feed with its two bytes swapped, and no character.
    if (first[0].find("\u0A00") != std::string::npos) {
      fail(ErrorCode::kBadValue, "{} has the other byte order; pass --encoding utf-16be or utf-16le", path_);
    }
    // A spreadsheet pads its title with delimiters.
    for (int64_t skip = layout_.skip + 1;
         findsTitle_ && width_ > 1 && filledCells(first) < 2 && skip < kTallestTitle; ++skip) {
      const auto below = rows(skip, 1);
      if (below.empty() || filledCells(below[0]) < 2) continue;
      // A name over the last column alone is a header, as pandas writes it beside an index.
      const bool overLast = withoutEmptyEnd(first).size() >= withoutEmptyEnd(below[0]).size();
      if (filledCells(first) > 0 && (!isHeader(below[0]) || overLast)) break;
      layout_.skip = skip;
      first = below[0];
    }
    if (layout_.skip > firstLine()) leaveOutTitle();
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

  // The sniffer prefers more columns, even at the cost of the header, and then the comma. The best delimiter
  // splits the rows from the highest line on, and cuts no quoted name in two. True if it is another one.
  bool changeDelimiter() {
    if (width_ == 1 || options_.contains("delimiter")) return false;
    const std::string header = join(firstRow(), "");
    const auto rank = [&](const CsvTop& top) {
      const std::string names = join(top.firstRow(), "");
      return std::pair(top.layout_.skip,
                       names.find(propertyOr(options_, "quote", "\"")) != std::string::npos);
    };
    std::multimap<std::pair<int64_t, bool>, std::string> ranked;
    for (const std::string mark : {",", ";", "\t", "|"}) {
      if (mark == layout_.delimiter ||
          (layout_.skip == firstLine() && header.find(mark) == std::string::npos))
        continue;
      if (CsvTop rival = *this; rival.splitsAt(mark, layout_.skip)) ranked.emplace(rank(rival), mark);
    }
    if (ranked.empty()) return false;
    ranked.emplace(rank(*this), layout_.delimiter);
    const auto best = ranked.begin();
    if (const auto next = std::next(best); next->first == best->first) {
      fail(ErrorCode::kBadValue, "The rows of {} can be split at {:?} or at {:?}; say which with --delimiter",
           path_, best->second, next->second);
    }
    if (best->second == layout_.delimiter) return false;
    options_["delimiter"] = best->second;
    return true;
  }

  // Whether `mark` gives even rows from `line` or above. Semicolons and tabs are rare in a header, so for
  // them two rows are enough, and a fault further down does not hand the file to the comma.
  bool splitsAt(const std::string& mark, int64_t line) {
    options_["delimiter"] = mark;
    sniff(false);
    if (width_ > 1 && layout_.skip <= line) return true;
    if (mark != ";" && mark != "\t") return false;
    width_ = 2;
    for (layout_.skip = std::max(firstLine(), line - 1); layout_.skip <= line; ++layout_.skip) {
      if (std::ranges::count(rows(layout_.skip, 2), size_t{2}, filledCells) == 2) return true;
    }
    return false;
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
        row.emplace_back(trimmed ? trimAnySpaces(cell) : cell);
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

  bool belowEmptyLine() const { return rows(layout_.skip - 1, 1) == rows(layout_.skip, 1); }

  // Whether a title of several lines is shaped like a table, or nothing shows that a header follows it.
  bool mayBeRows(std::vector<Cells> above) const {
    const bool setOff = filledCells(above.back()) == 0 || belowEmptyLine();
    const auto isWide = [](const Cells& row) { return filledCells(row) > 1; };
    if (std::ranges::count_if(above, isWide) > 1) {
      std::erase_if(above, std::not_fn(isWide));
      const bool named = join(above[0], "").find_first_of("0123456789") == std::string::npos;
      if (named && std::none_of(above.begin() + 1, above.end(), isHeader)) return true;
    } else if (setOff || std::ranges::count_if(above, filledCells) < (width_ > 2 ? 3 : 2)) {
      return false;
    }
    return std::ranges::all_of(rows(layout_.skip, kRowsBelowHeader), isHeader);
  }

  void leaveOutTitle() const {
    const auto above = title();
    Cells cells;
    for (const auto& row : above) cells.insert(cells.end(), row.begin(), row.end());
    std::erase(cells, "");
    if (cells.empty()) return;
    if (mayBeRows(above)) {
      fail(ErrorCode::kBadValue,
           "The top of {} may be a title or rows: {:.200}\nPass --skip-rows {} to leave it out. To keep it, "
           "pass "
           "--skip-rows 0, and --delimiter or mend the file if the rows differ in length",
           path_, join(cells, " "), layout_.skip);
    }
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
    // Below a lone heading, two cells may be one value with a comma, such as Smith, John.
    const bool prose = width_ == 2 && rows(layout_.skip, 1, false)[0][1].starts_with(' ');
    return belowEmptyLine() ||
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
  Properties options_;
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
