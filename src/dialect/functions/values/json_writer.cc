#include "dialect/functions/values/json_writer.h"

#include <fmt/format.h>

#include <cmath>

#include "base/base64.h"
#include "base/json_string.h"
#include "base/strings.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/value_format.h"
#include "dialect/functions/values/variant_json.h"
#include "table/value_text.h"

namespace sandur::dialect {
namespace {

std::string isoText(int64_t ticks, const Type& type, const TimeZone& zone) {
  using enum TypeKind;
  if (type.is(kDate)) return formatDate(ticks);
  const int64_t perMicro = isNanoTimestamp(type) ? 1000 : 1;
  const bool instant = type.is(kTimestampTz) || type.is(kTimestampTzNs);
  const int64_t offset = instant ? zone.offsetAt(floorDiv(ticks, perMicro)) : 0;
  std::string text = type.is(kTime)
                         ? formatTime(ticks, 6)
                         : formatTimestamp(checkedAdd(ticks, offset * perMicro), perMicro == 1 ? 6 : 9);
  while (text.ends_with("000") && text[text.size() - 4] != '.') text.resize(text.size() - 3);
  if (!instant) return text;
  if (offset == 0) return text + 'Z';
  return text + (offset < 0 ? '-' : '+') +
         formatTime(std::abs(offset), 6).substr(0, offset % kMinuteMicros == 0 ? 5 : 8);
}

std::string keyText(const Value& key, const Type& type, const JsonStyle& style) {
  if (!style.datetime) return valueToText(key, type, style.zone, TextStyle::kDisplay);
  if (isDatetime(type) || isAnsiInterval(type)) return std::to_string(key.asInt());
  if (!type.isNested() || type.is(TypeKind::kMap))
    return valueToText(key, type, style.zone, TextStyle::kCast);
  std::vector<std::string> parts;
  for (const Value& item : key.items())
    parts.push_back(item.isNull() ? "null" : keyText(item, itemType(type, parts.size()), style));
  return "[" + join(parts, ",") + "]";
}

void appendJsonItems(std::string& out, const Value::Items& items, const Type& type, const JsonStyle& style) {
  using enum TypeKind;
  out += type.is(kList) ? '[' : '{';
  const size_t start = out.size();
  for (size_t i = 0; i < items.size(); ++i) {
    if (type.is(kStruct) && items[i].isNull() && !style.keepNullFields) continue;
    if (out.size() > start) out += ',';
    if (type.is(kStruct)) appendJsonString(out, type.fields[i].name);
    if (type.is(kMap)) appendJsonString(out, keyText(items[i++], type.key(), style));
    if (!type.is(kList)) out += ':';
    appendJson(out, items[i], itemType(type, i), style);
  }
  out += type.is(kList) ? ']' : '}';
}

}  // namespace

void appendJson(std::string& out, const Value& value, const Type& type, const JsonStyle& style) {
  using enum TypeKind;
  if (value.isNull() || type.is(kBoolean) ||
      (type.isNumeric() && (!type.isFloating() || std::isfinite(value.asDouble())))) {
    out += valueToText(value, type, style.zone, TextStyle::kCast);
  } else if (type.is(kVariant)) {
    out += variantJson(Variant(value), style.zone);
  } else if (type.is(kString)) {
    appendJsonString(out, value.asString());
  } else if (type.isNested()) {
    appendJsonItems(out, value.items(), type, style);
  } else if (type.is(kBinary) || type.is(kFixed)) {
    appendJsonString(out, encodeBase64(value.asString()));
  } else if (isDatetime(type) && style.datetime) {
    appendJsonString(out, style.datetime(value.asInt(), type));
  } else if (isDatetime(type) || type.is(kTime)) {
    appendJsonString(out, isoText(value.asInt(), type, style.zone));
  } else {
    appendJsonString(out, valueToText(value, type, style.zone, TextStyle::kCast));
  }
}

}  // namespace sandur::dialect
