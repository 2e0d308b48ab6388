#include "dialect/functions/values/time_zone.h"

#include <unicode/basictz.h>
#include <unicode/locid.h>
#include <unicode/tznames.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/context.h"
#include "table/value_text.h"

namespace sandur::dialect {
namespace {

// "+2", "+02", "+0230", "+2:30", "+02:30:15"
std::optional<int64_t> parseZoneOffset(std::string_view text) {
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  std::vector<std::string> parts = split(text.substr(1), ':');
  if (parts.size() == 1 && (parts[0].size() == 4 || parts[0].size() == 6)) {
    parts.clear();
    for (size_t at = 1; at < text.size(); at += 2) parts.emplace_back(text.substr(at, 2));
  }
  if (parts.empty() || parts.size() > 3) return std::nullopt;
  int64_t micros = 0;
  int64_t unit = kHourMicros;
  for (const std::string& part : parts) {
    const auto number = parseNumber<uint8_t>(part);
    if (!number || part.size() > 2 || *number > 59) return std::nullopt;
    micros += *number * unit;
    unit /= 60;
  }
  if (micros > 18 * kHourMicros) return std::nullopt;
  return text[0] == '-' ? -micros : micros;
}

}  // namespace

struct TimeZone::Rules {
  std::unique_ptr<icu::BasicTimeZone> zone;
};

TimeZone::TimeZone(std::string_view name) {
  auto zone = find(name);
  if (!zone)
    fail(ErrorCode::kBadValue, "INVALID_TIMEZONE"_class,
         "unknown time zone '{}'; use a name like Europe/Oslo, or +02:00", name);
  *this = std::move(*zone);
}

std::optional<TimeZone> TimeZone::find(std::string_view name) {
  TimeZone result;
  result.name_ = name;
  if (name == "Z" || name == "Etc/UTC") return result;
  // Java fixes these three, which the zone database has made into regions.
  std::string_view offset = name == "EST" ? "-5" : name == "MST" ? "-7" : name == "HST" ? "-10" : name;
  for (const std::string_view prefix : {"UTC", "GMT", "UT"}) {
    if (name == prefix) return result;
    if (offset.starts_with(prefix)) offset.remove_prefix(prefix.size());
  }
  if (const auto micros = parseZoneOffset(offset)) {
    result.offset_ = *micros;
    return result;
  }
  const auto id = icu::UnicodeString::fromUTF8(name);
  icu::UnicodeString canonical;
  UBool known = false;
  UErrorCode status = U_ZERO_ERROR;
  icu::TimeZone::getCanonicalID(id, canonical, known, status);
  if (U_FAILURE(status) || !known) return std::nullopt;
  result.rules_ = std::make_shared<Rules>(std::unique_ptr<icu::BasicTimeZone>(
      static_cast<icu::BasicTimeZone*>(icu::TimeZone::createTimeZone(id))));
  return result;
}

std::optional<int64_t> TimeZone::fixedOffset() const {
  return rules_ ? std::nullopt : std::optional(offset_);
}

int64_t TimeZone::offsetAt(int64_t instant) const {
  if (!rules_) return offset_;
  int32_t standard = 0;
  int32_t daylight = 0;
  UErrorCode status = U_ZERO_ERROR;
  rules_->zone->getOffset(static_cast<UDate>(floorDiv(instant, 1000)), false, standard, daylight, status);
  return int64_t{standard + daylight} * 1000;
}

int64_t TimeZone::standardOffset() const {
  return rules_ ? int64_t{rules_->zone->getRawOffset()} * 1000 : offset_;
}

std::string TimeZone::shownName(int64_t instant, bool full) const {
  if (name_ == "UTC" || name_ == "Etc/UTC") return full ? "Coordinated Universal Time" : "UTC";
  if (!rules_) return "";
  UErrorCode status = U_ZERO_ERROR;
  using Names = std::unique_ptr<const icu::TimeZoneNames>;
  static const Names kFull(icu::TimeZoneNames::createInstance(icu::Locale::getUS(), status));
  static const Names kBrief(icu::TimeZoneNames::createTZDBInstance(icu::Locale::getUS(), status));
  int32_t standard = 0;
  int32_t daylight = 0;
  rules_->zone->getOffset(static_cast<UDate>(floorDiv(instant, 1000)), false, standard, daylight, status);
  icu::UnicodeString id;
  icu::TimeZone::getCanonicalID(icu::UnicodeString::fromUTF8(name_), id, status);
  const Names& names = full ? kFull : kBrief;
  if (U_FAILURE(status) || !names) return "";
  const UTimeZoneNameType kind = full ? (daylight != 0 ? UTZNM_LONG_DAYLIGHT : UTZNM_LONG_STANDARD)
                                      : (daylight != 0 ? UTZNM_SHORT_DAYLIGHT : UTZNM_SHORT_STANDARD);
  // Java gives a zone its present names at any date.
  icu::UnicodeString name;
  names->getDisplayName(id, kind, static_cast<UDate>(nowMillis()), name);
  std::string text;
  return name.isBogus() ? text : name.toUTF8String(text);
}

int64_t TimeZone::toLocal(int64_t instant) const { return checkedAdd(instant, offsetAt(instant)); }

int64_t TimeZone::toInstant(int64_t local, std::optional<int64_t> near) const {
  if (!rules_) return checkedAdd(local, -offset_);
  if (near) {
    const int64_t candidate = checkedAdd(local, -offsetAt(*near));
    if (toLocal(candidate) == local) return candidate;
  }
  int32_t standard = 0;
  int32_t daylight = 0;
  UErrorCode status = U_ZERO_ERROR;
  rules_->zone->getOffsetFromLocal(static_cast<UDate>(floorDiv(local, 1000)), UCAL_TZ_LOCAL_FORMER,
                                   UCAL_TZ_LOCAL_FORMER, standard, daylight, status);
  return checkedAdd(local, int64_t{standard + daylight} * -1000);
}

void checkTimeZone(const std::string& name) {
  if (!TimeZone::find(name)) {
    fail(ErrorCode::kInvalidArgument, "INVALID_CONF_VALUE.TIME_ZONE"_class,
         "unknown time zone '{}'; use a name like Europe/Oslo, or +02:00", name);
  }
}

int64_t checkedAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum))
    fail(ErrorCode::kBadValue, "ARITHMETIC_OVERFLOW"_class, "overflow in {} + {}", a, b);
  return sum;
}

int64_t checkedMultiply(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product))
    fail(ErrorCode::kBadValue, "ARITHMETIC_OVERFLOW"_class, "overflow in {} * {}", a, b);
  return product;
}

}  // namespace sandur::dialect
