#pragma once

#include <cstdint>
#include <string_view>

#include "base/table/rows.h"
#include "sandur/result.h"

namespace sandur::cli {

enum class Format : uint8_t {
  kTable,
  kCsv,
  kSpreadsheetCsv,  // no cell becomes a formula
  kJsonl,
};

// These write to standard output and flush it. A result without columns prints nothing.
void print(Result& result, Format format);
// For columns of strings, booleans, integers, doubles, dates and timestamps, which are shown in UTC.
void print(const Rows& rows, Format format);

// These write one line to standard error.
void printNotice(std::string_view message);
void printError(std::string_view message);

}  // namespace sandur::cli
