// Spells a value as SQL.
#include <cmath>

#include "sql/bindings.h"
#include "table/value_text.h"

namespace sandur::sql {
namespace {

constexpr int kDigitsOfMicros = 6;

std::string typeOfCast(const Type& type) {
  if (!type.isNested()) return toUpper(sqlTypeName(type));
  const bool isStruct = type.is(TypeKind::kStruct);
  std::vector<std::string> parts;
  for (const Field& field : type.fields)
    parts.push_back((isStruct ? quoteIdentifier(field.name) + ": " : "") + typeOfCast(field.type));
  const char* name = type.is(TypeKind::kList) ? "ARRAY" : "MAP";
  return fmt::format("{}<{}>", isStruct ? "STRUCT" : name, join(parts, ", "));
}

std::string sqlOfCast(std::string_view value, const Type& type) {
  return fmt::format("CAST({} AS {})", value, typeOfCast(type));
}

// A ${ would be taken for a variable.
std::string sqlOfString(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\\' || c == '\'' || (c == '{' && quoted.back() == '$')) quoted += '\\';
    quoted += c == '\0' ? std::string_view("\\u0000") : std::string_view(&c, 1);
  }
  return quoted + "'";
}

std::string sqlOfNested(const Value::Items& items, const Type& type) {
  const bool isStruct = type.is(TypeKind::kStruct);
  std::vector<std::string> parts;
  for (size_t i = 0; i < items.size(); ++i) {
    const Field& field = type.fields[i % type.fields.size()];
    if (isStruct) parts.push_back(sqlOfString(field.name));
    parts.push_back(literalSql(items[i], field.type));
  }
  const char* function = type.is(TypeKind::kList) ? "ARRAY" : "MAP";
  const std::string call = fmt::format("{}({})", isStruct ? "NAMED_STRUCT" : function, join(parts, ", "));
  return items.empty() ? sqlOfCast(call, type) : call;
}

}  // namespace

std::string literalSql(const Value& value, const Type& type) {
  using enum TypeKind;
  if (value.isNull()) return type.is(kNull) ? "NULL" : sqlOfCast("NULL", type);
  if (type.isNested()) return sqlOfNested(value.items(), type);
  switch (type.kind) {
    case kBoolean: return value.asBool() ? "true" : "false";
    case kByte: return fmt::format("{}Y", value.asInt());
    case kShort: return fmt::format("{}S", value.asInt());
    case kInt: return fmt::format("{}", value.asInt());
    case kLong: return fmt::format("{}L", value.asInt());
    case kFloat:
    case kDouble:
      if (type.is(kDouble) && std::isfinite(value.asDouble())) return fmt::format("{}D", value.asDouble());
      return sqlOfCast(value.isNan() ? "'NaN'" : fmt::format("'{}'", value.asDouble()), type);
    case kDecimal: return formatDecimal(value.asDecimal(), type.scale) + "BD";
    case kString:
      return sqlTypeName(type) == "string" ? sqlOfString(value.asString())
                                           : sqlOfCast(sqlOfString(value.asString()), type);
    case kBinary: return fmt::format("X'{}'", toUpper(formatHex(value.asString())));
    case kDate: return fmt::format("DATE '{}'", formatDate(value.asInt()));
    case kTime: return sqlOfCast(sqlOfString(formatTime(value.asInt(), kDigitsOfMicros)), type);
    case kTimestampNtz:
      return fmt::format("TIMESTAMP_NTZ '{}'", formatTimestamp(value.asInt(), kDigitsOfMicros, ' '));
    case kTimestampTz:
      return fmt::format("TIMESTAMP_LTZ '{}Z'", formatTimestamp(value.asInt(), kDigitsOfMicros, ' '));
    case kYearMonthInterval: return sqlOfCast(fmt::format("INTERVAL '{}' MONTH", value.asInt()), type);
    case kDayTimeInterval:
      return sqlOfCast(fmt::format("INTERVAL '{}' SECOND", formatDecimal(value.asInt(), kDigitsOfMicros)),
                       type);
    case kCalendarInterval: {
      const Value::Items& parts = value.items();
      return fmt::format("make_interval(0, {}, 0, {}, 0, 0, {}BD)", parts[0].asInt(), parts[1].asInt(),
                         formatDecimal(parts[2].asInt(), kDigitsOfMicros));
    }
    default: return "?";
  }
}

}  // namespace sandur::sql
