#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/table/rows.h"
#include "iceberg/manifest/manifest.h"

// The metadata tables that describe manifest entries, and what all metadata tables are built from.
namespace sandur::iceberg {

Rows entriesTable(const TableMetadata& metadata, const std::vector<ManifestEntry>& entries);
// These two leave out the deleted entries.
Rows filesTable(const TableMetadata& metadata, const std::vector<ManifestEntry>& entries);
Rows partitionsTable(const TableMetadata& metadata, const std::vector<ManifestEntry>& entries);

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
