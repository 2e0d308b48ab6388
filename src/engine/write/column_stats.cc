#include "engine/write/column_stats.h"

#include <algorithm>
#include <cmath>
#include <duckdb/common/operator/comparison_operators.hpp>

#include "engine/duck_types.h"

namespace sandur::engine {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;

// Iceberg's bounds put -0.0 before 0.0.
template <typename T>
bool boundLess(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a < b || (a == b && std::signbit(a) && !std::signbit(b));
  } else if constexpr (std::is_same_v<T, Value>) {
    return std::holds_alternative<double>(a.data) ? boundLess(a.asDouble(), b.asDouble()) : a < b;
  } else {
    return duckdb::LessThan::Operation(a, b);
  }
}

template <typename T>
ColumnStats measureAs(duckdb::Vector& column, const Type& type, idx_t count) {
  const T* values = FlatVector::GetData<T>(column);
  const auto& validity = FlatVector::Validity(column);
  int64_t nans = 0;
  bool any = false;
  T lowest{};
  T highest{};
  for (idx_t row = 0; row < count; ++row) {
    if (!validity.RowIsValid(row)) continue;
    const T& value = values[row];
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(value)) {
        ++nans;
        continue;
      }
    }
    if (!any || boundLess(value, lowest)) lowest = value;
    if (!any || boundLess(highest, value)) highest = value;
    any = true;
  }
  ColumnStats stats{.valueCount = count, .nullCount = count - validity.CountValid(count)};
  if (type.isFloating()) stats.nanCount = nans;
  if (any) {
    stats.lower =
        fromDuckValue(duckdb::Vector(column.GetType(), duckdb::data_ptr_cast(&lowest)).GetValue(0), type);
    stats.upper =
        fromDuckValue(duckdb::Vector(column.GetType(), duckdb::data_ptr_cast(&highest)).GetValue(0), type);
  }
  return stats;
}

ColumnStats measureColumn(duckdb::Vector& column, const Type& type, idx_t count) {
  switch (column.GetType().InternalType()) {
    case duckdb::PhysicalType::BOOL: return measureAs<bool>(column, type, count);
    case duckdb::PhysicalType::INT8: return measureAs<int8_t>(column, type, count);
    case duckdb::PhysicalType::INT16: return measureAs<int16_t>(column, type, count);
    case duckdb::PhysicalType::INT32: return measureAs<int32_t>(column, type, count);
    case duckdb::PhysicalType::INT64: return measureAs<int64_t>(column, type, count);
    case duckdb::PhysicalType::INT128: return measureAs<duckdb::hugeint_t>(column, type, count);
    case duckdb::PhysicalType::FLOAT: return measureAs<float>(column, type, count);
    case duckdb::PhysicalType::DOUBLE: return measureAs<double>(column, type, count);
    case duckdb::PhysicalType::VARCHAR: return measureAs<duckdb::string_t>(column, type, count);
    default:
      return {.valueCount = count, .nullCount = count - FlatVector::Validity(column).CountValid(count)};
  }
}

void mergeColumn(ColumnStats& stats, const ColumnStats& more) {
  if (!more.lower.isNull()) {
    if (stats.lower.isNull() || boundLess(more.lower, stats.lower)) stats.lower = more.lower;
    if (stats.upper.isNull() || boundLess(stats.upper, more.upper)) stats.upper = more.upper;
  }
  for (const auto count : {&ColumnStats::valueCount, &ColumnStats::nullCount, &ColumnStats::nanCount}) {
    if (more.*count) stats.*count = (stats.*count).value_or(0) + *(more.*count);
  }
}

void addColumn(FileStats& stats, const Field& field, duckdb::Vector& column, idx_t count) {
  column.Flatten(count);
  if (!field.type.isNested()) return mergeColumn(stats[field.id], measureColumn(column, field.type, count));
  if (!field.type.is(TypeKind::kStruct)) return;
  auto& parts = duckdb::StructVector::GetEntries(column);
  for (size_t i = 0; i < parts.size(); ++i) {
    // A field of a NULL struct is NULL, whatever its vector holds.
    duckdb::Vector part(*parts[i]);
    part.Flatten(count);
    FlatVector::Validity(part).Combine(FlatVector::Validity(column), count);
    addColumn(stats, field.type.fields[i], part, count);
  }
}

template <typename T>
bool anyNegativeZero(duckdb::Vector& column, idx_t count) {
  const T* values = FlatVector::GetData<T>(column);
  for (idx_t row = 0; row < count; ++row) {
    if (FlatVector::Validity(column).RowIsValid(row) && values[row] == 0 && std::signbit(values[row]))
      return true;
  }
  return false;
}

}  // namespace

bool holdsNegativeZero(duckdb::Vector& column, idx_t count) {
  column.Flatten(count);
  switch (column.GetType().InternalType()) {
    case duckdb::PhysicalType::FLOAT: return anyNegativeZero<float>(column, count);
    case duckdb::PhysicalType::DOUBLE: return anyNegativeZero<double>(column, count);
    case duckdb::PhysicalType::LIST:
      return holdsNegativeZero(duckdb::ListVector::GetEntry(column), duckdb::ListVector::GetListSize(column));
    case duckdb::PhysicalType::STRUCT:
      return std::ranges::any_of(duckdb::StructVector::GetEntries(column),
                                 [&](const auto& part) { return holdsNegativeZero(*part, count); });
    default: return false;
  }
}

void addChunk(FileStats& stats, const std::vector<Field>& columns, duckdb::DataChunk& chunk) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].id != 0) addColumn(stats, columns[i], chunk.data[i], chunk.size());
  }
}

void mergeStats(FileStats& stats, const FileStats& more) {
  for (const auto& [id, column] : more) mergeColumn(stats[id], column);
}

}  // namespace sandur::engine
