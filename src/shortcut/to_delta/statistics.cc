#include "shortcut/to_delta/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/utf8.h"
#include "table/value_text.h"

namespace sandur::shortcut {
namespace {

constexpr size_t kMaxStatsColumns = 32;
constexpr size_t kStringBoundLength = 32;
constexpr std::string_view kLooseBounds = R"(,"tightBounds":false})";

std::optional<std::string> jsonText(std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) return std::string(1, '"').append(text).append(1, '"');
  if (!isValidUtf8(text)) return std::nullopt;
  return nlohmann::json(text).dump();
}

// A maximum that is only cut is too small, so its last character is also raised. That is done to an ASCII
// one, which stays valid text; without any, the bound is kept whole.
std::string shortenedBound(const std::string& text, bool upper) {
  std::string cut(firstCodePoints(text, kStringBoundLength));
  if (!upper || cut.size() == text.size()) return cut;
  while (!cut.empty() && static_cast<uint8_t>(cut.back()) >= '~') cut.pop_back();
  if (cut.empty()) return text;
  ++cut.back();
  return cut;
}

// Readers parse only years of four digits.
bool isPlainDate(int64_t days) { return days >= -719162 && days <= 2932896; }

std::optional<std::string> timestampBound(int64_t micros, bool upper, std::string_view zone) {
  int64_t millis = floorDiv(micros, 1000);
  if (upper && micros % 1000 != 0) ++millis;
  if (!isPlainDate(floorDiv(millis, 86'400'000))) return std::nullopt;
  return fmt::format(R"("{}{}")", formatTimestamp(millis, 3), zone);
}

std::optional<std::string> boundText(const Type& type, const Value& bound, bool upper) {
  if (bound.isNull()) return std::nullopt;
  switch (type.kind) {
    case TypeKind::kFloat:  // with the digits of a double, so that it stays true when the column is widened
    case TypeKind::kDouble:
      if (!std::isfinite(bound.asDouble())) return std::nullopt;
      // Writers lower a minimum of zero to -0.0, which Spark would give as the answer to MIN.
      return nlohmann::json(bound.asDouble() == 0 ? 0.0 : bound.asDouble()).dump();
    case TypeKind::kDecimal: return formatDecimal(bound.asDecimal(), type.scale);
    case TypeKind::kDate:
      if (!isPlainDate(bound.asInt())) return std::nullopt;
      return jsonText(formatDate(bound.asInt()));
    case TypeKind::kTimestampNtz: return timestampBound(bound.asInt(), upper, "");
    case TypeKind::kTimestampTz: return timestampBound(bound.asInt(), upper, "Z");
    case TypeKind::kString: return jsonText(shortenedBound(bound.asString(), upper));
    default: return std::to_string(bound.asInt());
  }
}

bool isRecordedIn(const Field& column, const ColumnStats& stats) {
  if (!stats.nullCount) return false;
  if (stats.nullCount == stats.valueCount) return true;
  return !stats.lower.isNull() && !stats.upper.isNull() && (!column.type.isFloating() || stats.nanCount);
}

void addMember(std::string& members, std::string_view key, std::string_view value) {
  if (!members.empty()) members += ',';
  members.append(key).append(":").append(value);
}

}  // namespace

bool canHaveStatistics(const Field& column) {
  // A comma would split the name in the table's list of these columns.
  if (column.name.find(',') != std::string::npos) return false;
  const Type& type = column.type;
  return type.isNumeric() || type.is(TypeKind::kDate) || type.is(TypeKind::kTimestampNtz) ||
         type.is(TypeKind::kTimestampTz) || type.is(TypeKind::kString);
}

std::vector<int> chooseStatsColumns(const iceberg::TableMetadata& metadata, const Schema& schema,
                                    const StatsOf& sample) {
  std::vector<int> ids;
  for (const Field& column : schema.fields) {
    if (canHaveStatistics(column) && (!sample || isRecordedIn(column, sample(column))))
      ids.push_back(column.id);
  }
  if (ids.size() <= kMaxStatsColumns) return ids;
  const std::vector<iceberg::PartitionField>& partitions = metadata.defaultSpec().fields;
  std::ranges::stable_partition(ids, [&](int id) {
    return std::ranges::count(partitions, id, &iceberg::PartitionField::sourceId) > 0;
  });
  ids.resize(kMaxStatsColumns);
  return ids;
}

std::string formatStatistics(int64_t rowCount, const std::vector<Field>& columns, const StatsOf& statsOf) {
  const auto countAlone = [&] { return fmt::format(R"({{"numRecords":{}}})", rowCount); };
  if (columns.empty() || rowCount == 0) return countAlone();

  std::string minimums;
  std::string maximums;
  std::string nulls;
  for (std::string* members : {&minimums, &maximums, &nulls}) members->reserve(32 * columns.size());
  for (const Field& column : columns) {
    const ColumnStats stats = statsOf(column);
    const std::optional<std::string> key = jsonText(column.name);
    if (!key || !stats.nullCount) return countAlone();
    addMember(nulls, *key, std::to_string(*stats.nullCount));
    if (stats.nullCount == rowCount) continue;
    // Iceberg's bounds leave out NaN, which Spark takes for the largest value.
    if (column.type.isFloating() && stats.nanCount != 0) return countAlone();
    const std::optional<std::string> lower = boundText(column.type, stats.lower, false);
    const std::optional<std::string> upper = boundText(column.type, stats.upper, true);
    if (!lower || !upper) return countAlone();
    addMember(minimums, *key, *lower);
    addMember(maximums, *key, *upper);
  }
  return fmt::format(R"({{"numRecords":{},"minValues":{{{}}},"maxValues":{{{}}},"nullCount":{{{}}}}})",
                     rowCount, minimums, maximums, nulls);
}

std::string withVector(std::string statistics, bool hasVector) {
  statistics.resize(statistics.size() - (statistics.ends_with(kLooseBounds) ? kLooseBounds.size() : 1));
  return statistics += hasVector ? kLooseBounds : "}";
}

}  // namespace sandur::shortcut
