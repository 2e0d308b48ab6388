#include <algorithm>

#include "base/error.h"
#include "lakehouse/text_readers.h"

namespace sandur::lakehouse {
namespace {

constexpr int64_t kRowsToGuessFrom = 100'000;
constexpr int64_t kLongestCsvLine = 16 << 20;

// The arguments of read_csv.
class CsvCall {
 public:
  CsvCall(std::vector<std::string> paths, const Properties& options) {
    files_.paths = std::move(paths);
    // Left to guess these, DuckDB takes ' for a quote and drops the rows that begin with #.
    text("quote", propertyOr(options, "quote", "\"")).text("escape", propertyOr(options, "escape", "\""));
    text("comment", "").number("max_line_size", kLongestCsvLine).number("buffer_size", 2 * kLongestCsvLine);
    text("encoding", toLower(propertyOr(options, "encoding", "utf-8")));
    texts("nullstr", {"", propertyOr(options, "nullvalue", "")});
    if (options.contains("delimiter")) text("delim", options.at("delimiter"));
  }

  CsvCall& add(engine::ReaderOption option) {
    files_.options.push_back(std::move(option));
    return *this;
  }
  CsvCall& text(std::string name, std::string value) {
    return add(readerOption(std::move(name), TypeKind::kString, Value::ofString(std::move(value))));
  }
  CsvCall& flag(std::string name, bool value) {
    return add(readerOption(std::move(name), TypeKind::kBoolean, Value::ofBool(value)));
  }
  CsvCall& number(std::string name, int64_t value) {
    return add(readerOption(std::move(name), TypeKind::kLong, Value::ofInt(value)));
  }
  CsvCall& texts(std::string name, const std::vector<std::string>& values) {
    Value::Items items;
    for (const auto& value : values) items.push_back(Value::ofString(value));
    return add({std::move(name), Type::listOf(Type::of(TypeKind::kString)), Value::ofItems(std::move(items))});
  }

  dialect::PlanPtr scan(Context& context) const { return dialect::scan(context.engine.readText(files_)); }

 private:
  engine::TextFiles files_;
};

CsvCall csvRows(std::vector<std::string> paths, const Properties& options) {
  CsvCall call(std::move(paths), options);
  const bool header = booleanProperty(options, "header", true);
  call.flag("header", header).flag("union_by_name", true);
  if (options.contains("skiprows") || !header) call.number("skip", integerProperty(options, "skiprows", 0));
  return call;
}

// Fails on the first line that has another number of cells than the header.
void requireEvenRows(Context& context, const std::string& path, Properties options, char delimiter, size_t width) {
  std::vector<std::pair<std::string, std::string>> types;
  for (size_t i = 0; i < width; ++i) types.emplace_back(fmt::to_string(i), "VARCHAR");
  options.emplace("delimiter", std::string(1, delimiter));
  CsvCall call({path}, options);
  call.number("skip", integerProperty(options, "skiprows", 0)).flag("auto_detect", false).add(columnsOption(types));
  Value::Items row;
  for (const auto rows = context.engine.run(call.scan(context)); rows->next(row);) {
  }
}

// Where rows differ in length, DuckDB skips the first ones, or takes each line for a single cell. So the
// header that it found is compared with the file's first line. Returns the names of its empty cells.
std::vector<std::string> checkHeader(Context& context, const std::string& path, const Properties& options) {
  CsvCall padded({path}, options);
  padded.number("skip", integerProperty(options, "skiprows", 0)).flag("header", false).flag("all_varchar", true);
  const auto top = context.engine.collect(
      dialect::limit(padded.flag("null_padding", true).flag("parallel", false).scan(context), 100));
  const auto first = std::ranges::find_if(
      top, [](const Value::Items& row) { return !std::ranges::all_of(row, &Value::isNull); });
  if (first == top.end()) fail(ErrorCode::kBadValue, "{} holds no rows; if it has blank lines first, pass --skip-rows", path);
  size_t width = first->size();
  while ((*first)[width - 1].isNull()) --width;

  const auto found = csvRows({path}, options).flag("all_varchar", true).scan(context)->output;
  const bool header = booleanProperty(options, "header", true);
  bool agrees = found.size() >= width && (found.size() > 1 || first->size() == 1);
  std::vector<std::string> nameless;
  for (size_t i = 0; header && i < found.size(); ++i) {
    const bool empty = i >= width || (*first)[i].isNull() || trim((*first)[i].asString()).empty();
    if (!empty) agrees = agrees && found[i].name.starts_with(trim((*first)[i].asString()));
    // A first column without a name is an index, as pandas and R write it.
    if (empty && i > 0) nameless.push_back(found[i].name);
  }
  if (agrees) return nameless;
  if (const size_t at = found[0].name.find_first_of(",;\t|"); found.size() == 1 && at != std::string::npos) {
    requireEvenRows(context, path, options, found[0].name[at], width);
  }
  fail(ErrorCode::kBadValue,
       "The first row of {} has {} of up to {} cells. If a title stands above the header, pass --skip-rows; if the "
       "cells are split wrongly, --delimiter",
       path, width, first->size());
}

}  // namespace

TextRows readCsvCells(Context& context, const std::vector<std::string>& paths, const Properties& options) {
  std::vector<std::string> nameless;
  for (const auto& path : paths) std::ranges::move(checkHeader(context, path, options), std::back_inserter(nameless));

  TextRows rows{csvRows(paths, options).flag("all_varchar", true).scan(context), {}};
  const bool typed = booleanProperty(options, "inferschema", true);
  std::vector<Field> guesses;
  if (typed) {
    CsvCall guess = csvRows(paths, options).number("sample_size", kRowsToGuessFrom);
    guess.texts("auto_type_candidates", {"BOOLEAN", "BIGINT", "DOUBLE", "DATE", "TIMESTAMP", "TIMESTAMPTZ", "VARCHAR"});
    guesses = dialect::outputFields(*guess.scan(context));
  }
  for (const auto& cell : rows.plan->output) {
    TextColumn column{cell};
    if (const Field* guess = findField(guesses, cell.name)) column.guess = guess->type;
    if (!typed) column.declared = cell.type;
    column.nameless = typed && std::ranges::count(nameless, cell.name) > 0;
    if (!booleanProperty(options, "header", true)) column.column.name = fmt::format("_c{}", rows.columns.size());
    rows.columns.push_back(std::move(column));
  }
  if (typed && rows.columns.size() > 1) {
    // A spreadsheet saves a blank row as delimiters alone.
    std::vector<dialect::ExprPtr> cells;
    std::vector<std::string> tests;
    for (const auto& cell : rows.plan->output) {
      cells.push_back(dialect::columnRef(cell));
      tests.push_back(fmt::format("${}", cells.size()));
    }
    rows.plan = dialect::filter(rows.plan, dialect::native("coalesce(" + join(tests, ", ") + ") IS NOT NULL",
                                                           std::move(cells), Type::of(TypeKind::kBoolean)));
  }
  return rows;
}

}  // namespace sandur::lakehouse
