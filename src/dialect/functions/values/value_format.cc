#include "dialect/functions/values/value_format.h"

#include "base/error.h"
#include "base/ids.h"
#include "base/strings.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/interval_text.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/unicode.h"
#include "dialect/functions/values/variant_json.h"

namespace sandur::dialect {
namespace {

std::string nestedToText(const Value& value, const Type& type, const TimeZone& zone, TextStyle style) {
  std::string text = type.is(TypeKind::kList) ? "[" : "{";
  for (size_t i = 0; i < value.items().size(); ++i) {
    if (i > 0) text += type.is(TypeKind::kMap) && i % 2 == 1 ? " -> " : ", ";
    text += valueToText(value.items()[i], itemType(type, i), zone, style);
  }
  return text + (type.is(TypeKind::kList) ? "]" : "}");
}

}  // namespace

std::string valueToText(const Value& value, const Type& type, const TimeZone& zone, TextStyle style) {
  using enum TypeKind;
  if (value.isNull()) return "null";
  switch (type.kind) {
    case kBoolean: return value.asBool() ? "true" : "false";
    case kFloat:
    case kDouble: return formatReal(value.asDouble(), type.is(kFloat));
    case kDecimal:
      return style != TextStyle::kCast ? formatDecimal(value.asDecimal(), type.scale)
                                       : formatScientific({value.asDecimal(), type.scale});
    case kDate: return formatDate(value.asInt());
    case kTime: return timeToText(value.asInt());
    case kTimestampNtz: return timestampToText(value.asInt());
    case kTimestampTz: return timestampToText(zone.toLocal(value.asInt()));
    case kTimestampNtzNs: return timestampToText(value.asInt(), 9);
    case kTimestampTzNs:
      return timestampToText(checkedAdd(value.asInt(), zone.offsetAt(floorDiv(value.asInt(), 1000)) * 1000),
                             9);
    case kString: return value.asString();
    case kVariant: return variantJson(Variant(value), TimeZone());
    case kGeometry:
    case kGeography:
      return fmt::format("SRID={};{}", value.items()[0].asInt(),
                         toUpper(formatHex(value.items()[1].asString())));
    case kUuid: return formatUuid(value.asString());
    case kFixed:
    case kBinary:
      if (style == TextStyle::kDisplay) return formatHex(value.asString());
      if (!isValidUtf8(value.asString())) {
        fail(ErrorCode::kUnsupported,
             "a string of bytes that are not UTF-8 is not supported; use hex() or decode()");
      }
      return value.asString();
    case kYearMonthInterval:
    case kDayTimeInterval:
    case kCalendarInterval: return intervalToText(value, type);
    case kStruct:
    case kList:
    case kMap: return nestedToText(value, type, zone, style);
    default: return std::to_string(value.asInt());
  }
}

}  // namespace sandur::dialect
