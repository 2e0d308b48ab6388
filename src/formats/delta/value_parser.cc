#include "formats/delta/value_parser.h"

#include "base/strings.h"
#include "table/value_text.h"

namespace sandur::delta {
namespace {

template <typename T, typename Make>
std::optional<Value> valueIfParsed(const std::optional<T>& parsed, Make make) {
  return parsed ? std::optional(make(*parsed)) : std::nullopt;
}

}  // namespace

std::optional<Value> parseValue(std::string_view text, const Type& type) {
  switch (type.kind) {
    case TypeKind::kBoolean:
      if (!equalsIgnoreCase(text, "true") && !equalsIgnoreCase(text, "false")) return std::nullopt;
      return Value::ofBool(equalsIgnoreCase(text, "true"));
    case TypeKind::kByte: return valueIfParsed(parseNumber<int8_t>(text), Value::ofInt);
    case TypeKind::kShort: return valueIfParsed(parseNumber<int16_t>(text), Value::ofInt);
    case TypeKind::kInt: return valueIfParsed(parseNumber<int32_t>(text), Value::ofInt);
    case TypeKind::kLong: return valueIfParsed(parseNumber<int64_t>(text), Value::ofInt);
    case TypeKind::kFloat: return valueIfParsed(parseNumber<float>(text), Value::ofDouble);
    case TypeKind::kDouble: return valueIfParsed(parseNumber<double>(text), Value::ofDouble);
    case TypeKind::kDecimal: return valueIfParsed(parseDecimal(text, type.scale), Value::ofDecimal);
    case TypeKind::kDate: return valueIfParsed(parseDate(text), Value::ofInt);
    case TypeKind::kTimestampNtz:
    case TypeKind::kTimestampTz:
      return valueIfParsed(parseTimestamp(parseDate(text) ? std::string(text) + " 00:00:00" : text, 6),
                           Value::ofInt);
    case TypeKind::kString:
    case TypeKind::kBinary: return Value::ofString(std::string(text));
    default: return std::nullopt;
  }
}

bool hasZone(std::string_view timestamp) {
  return timestamp.find_first_of("Z+-", timestamp.find_first_of("T ")) != std::string_view::npos;
}

}  // namespace sandur::delta
