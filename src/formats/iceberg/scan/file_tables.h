#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/iceberg/manifest/manifest.h"
#include "table/row_source.h"

// The metadata tables that describe manifest entries, and what all metadata tables are built from.
namespace sandur::iceberg {

// Gives each of some entries to its argument.
using EntrySource = std::function<void(const std::function<void(const ManifestEntry&)>&)>;

// `metadata` must outlive these.
RowSource entriesTable(const TableMetadata& metadata, EntrySource entries);
// These two leave out the deleted entries.
RowSource filesTable(const TableMetadata& metadata, EntrySource entries);
Rows partitionsTable(const TableMetadata& metadata, const EntrySource& entries);

inline Field columnOf(std::string name, Type type) {
  return {.name = std::move(name), .type = std::move(type)};
}
inline Field columnOf(std::string name, TypeKind kind) { return columnOf(std::move(name), Type::of(kind)); }

inline Value cellOf(std::optional<int64_t> number) { return number ? Value::ofInt(*number) : Value{}; }
inline Value cellOf(const std::optional<std::string>& text) {
  return text ? Value::ofString(*text) : Value{};
}
inline Value timestampCell(int64_t millis) {
  return Value::ofInt(static_cast<int64_t>(Int128{millis} * 1000));
}

}  // namespace sandur::iceberg
