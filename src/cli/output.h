#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sandur/result.h"
#include "table/rows.h"

namespace sandur::cli {

enum class Format : uint8_t {
  kTable,
  kCsv,
  kSpreadsheetCsv,  // no cell becomes a formula
  kJsonl,
  kSparkShell,
};

using TextRow = std::vector<std::optional<std::string>>;
using RowReader = std::function<bool(TextRow&, TextStyle)>;  // as Result::next

// These write to standard output and flush it. A result without columns prints nothing.
void printRows(const std::vector<Column>& columns, const RowReader& next, Format format);
void printText(std::string_view text);
void print(Result& result, Format format);
// For columns of strings, booleans, integers, doubles, dates and timestamps, which are shown in UTC.
void print(const Rows& rows, Format format);

// These write one line to standard error.
void printNotice(std::string_view message);
void printError(std::string_view message);

}  // namespace sandur::cli
