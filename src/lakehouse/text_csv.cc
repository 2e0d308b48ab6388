#include <map>

#include "base/error.h"
#include "lakehouse/text_csv_layout.h"

namespace sandur::lakehouse {
namespace {

using Cells = std::vector<std::string>;
using dialect::ExprPtr;

// As in Spark, a column without a name is _c2, and those that share one are a0 and a3.
Cells columnNames(const Cells& header) {
  std::map<std::string, int> uses;
  for (const auto& name : header) ++uses[toLower(name)];
  Cells names;
  std::set<std::string> taken;
  for (const auto& name : header) {
    names.push_back(name.empty() || uses[toLower(name)] > 1
                        ? fmt::format("{}{}", name.empty() ? "_c" : name, names.size())
                        : name);
    if (!taken.insert(toLower(names.back())).second) {
      fail(ErrorCode::kBadValue, "The header names the column {} twice; rename one", names.back());
    }
  }
  return names;
}

std::vector<ExprPtr> cellsOf(const dialect::PlanPtr& rows) {
  std::vector<ExprPtr> cells;
  for (const auto& column : rows->output) cells.push_back(dialect::columnRef(column));
  return cells;
}

// "$1, $2, $3"
std::string placesOf(const std::vector<ExprPtr>& cells) {
  std::vector<std::string> places;
  while (places.size() < cells.size()) places.push_back(fmt::format("${}", places.size() + 1));
  return join(places, ", ");
}

// The strict reader fails on a line of spaces. This one pads short rows, so they are refused here.
dialect::PlanPtr scanPastSpaces(Context& context, ReaderCall call) {
  const auto rows =
      call.flag("null_padding", true).flag("parallel", false).text("nullstr", "\x1F").scan(context);
  const auto cells = cellsOf(rows);
  const std::string test = fmt::format(
      "CASE WHEN ${0} IS NOT NULL THEN true WHEN trim(concat({1}), ' \t') = '' THEN false "
      "ELSE error('This row has fewer cells than the header: ' || concat_ws(' | ', {1})) END",
      cells.size(), placesOf(cells));
  return dialect::filter(rows, dialect::native(test, cells, Type::of(TypeKind::kBoolean)));
}

dialect::PlanPtr namedCells(dialect::PlanPtr rows, const Cells& names, const CsvLayout& layout,
                            const Properties& options, bool tidy) {
  const Type text = Type::of(TypeKind::kString);
  std::vector<ExprPtr> cells = cellsOf(rows);
  for (auto& cell : cells)
    cell = dialect::native(layout.spaced ? "nullif(trim($1), '')" : "nullif($1, '')", {cell}, text);
  // A spreadsheet saves a blank row as delimiters alone.
  if (tidy || cells.size() == 1) {
    rows = dialect::filter(rows, dialect::native("coalesce(" + placesOf(cells) + ") IS NOT NULL", cells,
                                                 Type::of(TypeKind::kBoolean)));
  }
  const auto nullWord = dialect::literal(Value::ofString(propertyOr(options, "nullvalue", "")), text);
  std::vector<dialect::NamedExpr> columns;
  for (const auto& cell : cells) {
    columns.push_back({names[columns.size()], options.contains("nullvalue")
                                                  ? dialect::native("nullif($1, $2)", {cell, nullWord}, text)
                                                  : cell});
  }
  return dialect::project(rows, std::move(columns));
}

}  // namespace

TextCells readCsvCells(Context& context, const std::vector<std::string>& paths, const Properties& options,
                       bool tidy, bool linesOfSpaces) {
  std::vector<std::pair<CsvLayout, std::vector<std::string>>> runs;
  for (const auto& path : paths) {
    CsvLayout layout = findCsvLayout(context, path, options, tidy);
    if (runs.empty() || runs.back().first != layout) runs.emplace_back(std::move(layout), Cells{});
    runs.back().second.push_back(path);
  }
  const bool header = booleanProperty(options, "header", true);
  TextCells cells;
  std::vector<dialect::PlanPtr> parts;
  for (const auto& [layout, files] : runs) {
    const Cells names = columnNames(layout.header);
    for (size_t i = 0; i < names.size(); ++i) {
      if (header && layout.header[i].empty()) cells.nameless.insert(names[i]);
    }
    cells.semicolons |= layout.delimiter == ";";
    const ReaderCall call = csvRows(files, options, layout, names.size()).flag("header", header);
    parts.push_back(namedCells(linesOfSpaces ? scanPastSpaces(context, call) : call.scan(context), names,
                               layout, options, tidy));
  }
  cells.plan = unionByName(parts);
  return cells;
}

}  // namespace sandur::lakehouse
