#include "dialect/functions/values/shell_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.h"
#include "dialect/functions/values/binary_text.h"
#include "dialect/functions/values/interval_text.h"
#include "dialect/functions/values/value_format.h"

namespace sandur::dialect {
namespace {

std::string shellItemText(const Value& value, const Type& type, const TimeZone& zone,
                          const sql::Modes& modes) {
  if (value.isNull()) return "null";
  return type.is(TypeKind::kString) ? '"' + value.asString() + '"' : shellText(value, type, zone, modes);
}

std::string shellNestedText(const Value::Items& items, const Type& type, const TimeZone& zone,
                            const sql::Modes& modes) {
  std::vector<std::string> parts;
  if (type.is(TypeKind::kList)) {
    for (const Value& item : items) parts.push_back(shellItemText(item, type.element(), zone, modes));
    return '[' + join(parts, ",") + ']';
  }
  if (type.is(TypeKind::kMap)) {
    for (size_t i = 0; i < items.size(); i += 2)
      parts.push_back(shellItemText(items[i], type.key(), zone, modes) + ':' +
                      shellItemText(items[i + 1], type.value(), zone, modes));
    std::ranges::sort(parts);
  } else {
    for (size_t i = 0; i < items.size(); ++i)
      parts.push_back('"' + type.fields[i].name +
                      "\":" + shellItemText(items[i], type.fields[i].type, zone, modes));
  }
  return '{' + join(parts, ",") + '}';
}

// Every unit is shown, whichever the type has.
std::string shellIntervalText(int64_t amount, const Type& type) {
  using enum IntervalUnit;
  if (type.endUnit != kSecond) amount -= amount % unitSize(type.endUnit);
  const char* sign = amount < 0 ? "-" : "";
  const uint64_t size = amount < 0 ? -static_cast<uint64_t>(amount) : amount;
  if (type.is(TypeKind::kYearMonthInterval)) return fmt::format("{}{}-{}", sign, size / 12, size % 12);
  return fmt::format("{}{} {:02}:{:02}:{:02}.{:06}000", sign, size / unitSize(kDay),
                     size / unitSize(kHour) % 24, size / unitSize(kMinute) % 60,
                     size / unitSize(kSecond) % 60, size % unitSize(kSecond));
}

}  // namespace

std::string shellText(const Value& value, const Type& type, const TimeZone& zone, const sql::Modes& modes) {
  using enum TypeKind;
  if (type.isNested()) return shellNestedText(value.items(), type, zone, modes);
  if (type.is(kBinary) || type.is(kFixed)) return binaryText(value.asString(), modes, "utf8");
  if (type.is(kYearMonthInterval) || type.is(kDayTimeInterval)) return shellIntervalText(value.asInt(), type);
  return valueToText(value, type, zone, TextStyle::kDisplay);
}

}  // namespace sandur::dialect
