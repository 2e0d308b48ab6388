#include "engine/dialect/functions/values/text_options.h"

#include "base/error.h"
#include "engine/dialect/functions/types.h"
#include "engine/dialect/functions/values/calendar.h"
#include "engine/dialect/functions/values/value_cast.h"
#include "engine/dialect/functions/values/value_of.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

Properties unpacked(std::string_view packed) {
  const std::vector<std::string> words = split(packed, ' ');
  Properties options;
  for (size_t i = 0; i + 1 < words.size(); i += 2) options[words[i]] = parseHex(words[i + 1]).value();
  return options;
}

bool hasZone(const Type& type) { return type.is(kTimestampTz) || type.is(kTimestampTzNs); }

}  // namespace

std::string TextOptions::pack(const Properties& options) {
  std::string packed;
  for (const auto& [name, value] : options) packed += fmt::format("{} {} ", name, formatHex(value));
  return packed;
}

TextOptions::TextOptions(std::string_view packed, const TimeZone& sessionZone)
    : options_(unpacked(packed)),
      zone_(find("timezone") ? TimeZone(*find("timezone")) : sessionZone),
      date_(formatNamed("dateformat", "yyyy-MM-dd")),
      timestamp_(formatNamed("timestampformat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX")),
      local_(formatNamed("timestampntzformat", "yyyy-MM-dd'T'HH:mm:ss.SSS")) {}

std::optional<std::string_view> TextOptions::find(std::string_view name) const {
  const auto found = options_.find(name);
  return found == options_.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

TextOptions::Format TextOptions::formatNamed(std::string_view name, std::string_view fallback) const {
  return {DatetimePattern(find(name).value_or(fallback)), find(name).has_value()};
}

const TextOptions::Format& TextOptions::formatOf(const Type& type) const {
  return type.is(kDate) ? date_ : hasZone(type) ? timestamp_ : local_;
}

Value TextOptions::readDatetime(std::string_view text, const Type& type) const {
  if (const Format& format = formatOf(type); format.given) {
    const auto reading = format.pattern.parse(text);
    if (!reading || (type.is(kTimestampNtz) && reading->zone)) return {};
    return valueOf(type.is(kDate)  ? dayOf(reading->local)
                   : hasZone(type) ? reading->instant(zone_)
                                   : reading->local);
  }
  if (type.is(kTimestampNtz)) {
    const auto parts = TimestampText::parse(text);
    return parts && !parts->zone ? valueOf(parts->local()) : Value{};
  }
  Value value = castText(text, type, zone_, CastMode::kChecked);
  const size_t gmt = text.find("GMT");
  if (!value.isNull() || gmt == std::string_view::npos) return value;
  return castText(std::string(text).erase(gmt, 3), type, zone_, CastMode::kChecked);
}

std::string TextOptions::writeDatetime(int64_t ticks, const Type& type) const {
  const int64_t micros = type.is(kDate)          ? midnightOf(ticks)
                         : isNanoTimestamp(type) ? floorDiv(ticks, 1000)
                                                 : ticks;
  return formatOf(type).pattern.format(micros, hasZone(type) ? zone_ : TimeZone());
}

bool TextOptions::isCorruptRecordField(const Field& field) const {
  return field.name == find("columnnameofcorruptrecord").value_or("_corrupt_record");
}

Value TextOptions::malformed(Value partial, const Type& type, std::string_view text) const {
  if (failsFast()) {
    fail(ErrorCode::kBadValue, "the record '{}' does not fit {}; the mode PERMISSIVE gives NULL for it", text,
         sqlTypeName(type));
  }
  if (!type.is(kStruct)) return partial;
  Value::Items fields = partial.isNull() ? Value::Items(type.fields.size()) : partial.items();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (isCorruptRecordField(type.fields[i])) fields[i] = valueOf(text);
  }
  return valueOf(std::move(fields));
}

}  // namespace sandur::dialect
