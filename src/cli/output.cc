#include "cli/output.h"

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/json_string.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "cli/progress.h"
#include "cli/text_table.h"
#include "table/value_text.h"

namespace sandur::cli {
namespace {

constexpr size_t kRowsPerPage = 10'000;
constexpr size_t kBufferBytes = size_t{64} << 10;

// False once the reader of a pipe has left, which is no error.
bool writeOut(std::string_view text) {
  const auto paused = Progress::pause();
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return true;
  if (errno == EPIPE) return false;
  if (errno == EINTR) fail(ErrorCode::kCancelled, "the statement was cancelled");
  fail(ErrorCode::kIo, "Cannot write to standard output: {}", std::generic_category().message(errno));
}

// A spreadsheet shows a cell that begins with an apostrophe as text.
void escapeFormulas(const std::vector<Column>& columns, bool header, TextRow& row) {
  for (size_t i = 0; i < row.size(); ++i) {
    auto& cell = row[i];
    if (cell && (header || !columns[i].numeric) && cell->find_first_of("=+-@\t\r") == 0) cell->insert(0, "'");
  }
}

// NULL is an empty cell, and the empty string is "".
void appendCsvRow(std::string& out, const TextRow& row) {
  for (const auto& cell : row) {
    if (&cell != row.data()) out += ',';
    if (!cell) continue;
    if (!cell->empty() && cell->find_first_of(",\"\r\n") == std::string::npos) {
      out += *cell;
      continue;
    }
    out += '"';
    for (const char c : *cell) out.append(c == '"' ? 2 : 1, c);
    out += '"';
  }
  out += '\n';
}

void appendJsonRow(std::string& out, const std::vector<std::string>& keys, const TextRow& row) {
  for (size_t i = 0; i < row.size(); ++i) {
    const auto& cell = row[i];
    out.append(i == 0 ? "{" : ",")
        .append(keys[i])
        .append(":")
        .append(cell ? std::string_view(*cell) : "null");
  }
  out += "}\n";
}

bool isQueryPlan(const std::vector<Column>& columns, const TextRow& row) {
  return columns.size() == 1 && columns[0].name == "plan" &&
         row[0].value_or("").find('\n') != std::string::npos;
}

void printTable(const std::vector<Column>& columns, const RowReader& next) {
  TextTable table(columns);
  for (TextRow row; next(row, TextStyle::kPlain);) {
    if (isQueryPlan(columns, row)) {
      for (const auto& line : split(row[0].value_or(""), '\n')) table.add({line});
    } else {
      table.add(row);
    }
    if (table.pendingRows() >= kRowsPerPage && !writeOut(table.takePage(false))) return;
  }
  writeOut(table.takePage(true));
}

void printLines(const std::vector<Column>& columns, const RowReader& next, Format format) {
  const bool json = format == Format::kJsonl;
  const bool spreadsheet = format == Format::kSpreadsheetCsv;
  // Without the mark, Excel reads the file in the system's old code page.
  std::string out(spreadsheet ? kByteOrderMark : "");
  TextRow row;
  std::vector<std::string> keys;
  for (const auto& column : columns) {
    row.emplace_back(column.name);
    keys.push_back(quoteJson(column.name));
  }
  if (spreadsheet) escapeFormulas(columns, true, row);
  if (!json) appendCsvRow(out, row);
  while (next(row, json ? TextStyle::kJson : TextStyle::kPlain)) {
    if (spreadsheet) escapeFormulas(columns, false, row);
    if (json) {
      appendJsonRow(out, keys, row);
    } else {
      appendCsvRow(out, row);
    }
    if (out.size() < kBufferBytes) continue;
    if (!writeOut(out)) return;
    out.clear();
  }
  writeOut(out);
}

void printAsSparkShell(const RowReader& next) {
  std::string out;
  for (TextRow row; next(row, TextStyle::kSparkShell);) {
    for (const auto& cell : row) out.append(cell.value_or("NULL")).append(&cell == &row.back() ? "\n" : "\t");
    if (out.size() >= kBufferBytes && !writeOut(std::exchange(out, {}))) return;
  }
  writeOut(out);
}

std::optional<std::string> listedCell(const Value& value, const Type& type, bool json) {
  if (value.isNull()) return std::nullopt;
  if (type.is(TypeKind::kBoolean)) return fmt::to_string(value.asBool());
  if (type.isIntegral()) return fmt::to_string(value.asInt());
  if (type.isFloating()) return fmt::to_string(value.asDouble());
  std::string text;
  if (type.is(TypeKind::kDate)) {
    text = formatDate(value.asInt());
  } else if (type.is(TypeKind::kString)) {
    text = value.asString();
  } else {
    text = formatTimestamp(floorDiv(value.asInt(), 1000), 3, json ? 'T' : ' ') + (json ? "Z" : " UTC");
  }
  return json ? quoteJson(text) : text;
}

}  // namespace

void printRows(const std::vector<Column>& columns, const RowReader& next, Format format) {
  if (columns.empty()) return;
  if (format == Format::kTable) {
    printTable(columns, next);
  } else if (format == Format::kSparkShell) {
    printAsSparkShell(next);
  } else {
    printLines(columns, next, format);
  }
}

void printText(std::string_view text) { writeOut(text); }

void print(Result& result, Format format) {
  printRows(result.columns(), [&](TextRow& row, TextStyle style) { return result.next(row, style); }, format);
}

void print(const Rows& rows, Format format) {
  std::vector<Column> columns;
  columns.reserve(rows.columns.size());
  for (const auto& field : rows.columns)
    columns.push_back({field.name, sqlTypeName(field.type), field.type.isNumeric()});
  size_t index = 0;
  const auto next = [&](TextRow& row, TextStyle style) {
    if (index == rows.rows.size()) return false;
    row.clear();
    for (const auto& value : rows.rows[index++]) {
      row.push_back(listedCell(value, rows.columns[row.size()].type, style == TextStyle::kJson));
    }
    return true;
  };
  printRows(columns, next, format);
}

void printNotice(std::string_view message) {
  const std::string line = fmt::format("{}\n", message);
  const auto paused = Progress::pause();
  std::fwrite(line.data(), 1, line.size(), stderr);
}

void printError(std::string_view message) { printNotice(fmt::format("Error: {}", message)); }

}  // namespace sandur::cli
