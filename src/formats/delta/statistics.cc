#include "formats/delta/statistics.h"

#include <cmath>
#include <limits>

#include "formats/delta/value_parser.h"
#include "table/json.h"

namespace sandur::delta {
namespace {

enum Side { kLowerSide = -1, kUpperSide = 1 };

JsonValue descend(JsonValue at, const std::vector<std::string>& path) {
  for (const std::string& name : path) at = at.peek(name);
  return at;
}

std::optional<int64_t> countAt(const JsonValue& at) {
  const std::optional<int64_t> count = at.tryLong();
  return count >= 0 ? count : std::nullopt;
}

// A maximum may be only a prefix. Spark marks that with a last character that not all others sort below,
// and older releases could leave half of a surrogate pair, as '?', before it.
std::string aboveEveryContinuation(std::string maximum) {
  for (const std::string_view mark : {"\x7F", "\xEF\xBF\xBD", "?"}) {
    while (maximum.ends_with(mark)) maximum.resize(maximum.size() - mark.size());
  }
  return maximum + '\xFF';
}

Value readBound(const JsonValue& json, const Type& type, bool mayBeFloat, Side side) {
  if (json.isNull() || json.isObject() || json.isArray()) return {};
  const std::string text = json.content();
  Value bound = parseValue(text, type).value_or(Value{});
  if (bound.isNull()) return {};

  switch (type.kind) {
    case TypeKind::kBinary: return {};
    case TypeKind::kString:
      if (!json.isString()) return {};
      return side == kUpperSide ? Value::ofString(aboveEveryContinuation(text)) : bound;
    case TypeKind::kFloat:
    case TypeKind::kDouble: {
      // The shortest spelling of a float is not that of the same number as a double.
      if (!mayBeFloat || !std::isfinite(bound.asDouble())) return bound;
      using Limits = std::numeric_limits<float>;
      const double margin = std::abs(bound.asDouble()) * Limits::epsilon() + Limits::denorm_min();
      return Value::ofDouble(bound.asDouble() + margin * static_cast<int>(side));
    }
    case TypeKind::kDecimal: {
      // It may have been through a double, which keeps 15 digits.
      const Int128 magnitude = bound.asDecimal() < 0 ? -bound.asDecimal() : bound.asDecimal();
      return Value::ofDecimal(bound.asDecimal() + magnitude / 100'000'000'000'000 * side);
    }
    case TypeKind::kTimestampNtz:
    case TypeKind::kTimestampTz: {
      // Times are cut to milliseconds, and the offsets of local mean times to minutes.
      const int64_t margin = hasZone(text) && !text.ends_with('Z') ? 60'000'000 : 999;
      int64_t micros = 0;
      return __builtin_add_overflow(bound.asInt(), margin * side, &micros) ? Value{} : Value::ofInt(micros);
    }
    default: return bound;
  }
}

}  // namespace

std::optional<int64_t> readRecordCount(std::string_view stats) {
  // Nearly every writer begins with the count, which spares parsing the rest for each file of a table.
  constexpr std::string_view kUsualStart = R"({"numRecords":)";
  if (stats.starts_with(kUsualStart)) {
    const std::string_view rest = stats.substr(kUsualStart.size());
    const auto count = parseNumber<int64_t>(rest.substr(0, rest.find_first_of(",}")));
    if (count >= 0) return count;
  }
  return countAt(JsonLine::tryParse(stats).peek("numRecords"));
}

StatisticsReader::StatisticsReader(const TableSchema& schema, const std::set<int>& fieldIds) {
  for (const int id : fieldIds) {
    Column column;
    for (const Field* step : schema.schema.pathTo(id)) {
      column.field = step;
      column.physicalPath.push_back(schema.physicalName(*step));
    }
    if (column.field == nullptr) continue;
    const auto metadata = schema.fieldMetadata.find(id);
    column.mayBeFloat =
        column.field->type.is(TypeKind::kFloat) ||
        (metadata != schema.fieldMetadata.end() && metadata->second.contains("delta.typeChanges"));
    columns_.push_back(std::move(column));
  }
}

std::map<int, ColumnStats> StatisticsReader::read(std::string_view stats) const {
  std::map<int, ColumnStats> result;
  const JsonValue root = JsonLine::tryParse(stats);
  for (const auto& [field, path, mayBeFloat] : columns_) {
    result[field->id] = {
        .lower = readBound(descend(root.peek("minValues"), path), field->type, mayBeFloat, kLowerSide),
        .upper = readBound(descend(root.peek("maxValues"), path), field->type, mayBeFloat, kUpperSide),
        .valueCount = countAt(root.peek("numRecords")),
        .nullCount = countAt(descend(root.peek("nullCount"), path))};
  }
  return result;
}

}  // namespace sandur::delta
