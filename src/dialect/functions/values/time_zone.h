#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sandur::dialect {

constexpr int64_t kSecondMicros = 1'000'000;
constexpr int64_t kMinuteMicros = 60 * kSecondMicros;
constexpr int64_t kHourMicros = 60 * kMinuteMicros;
constexpr int64_t kDayMicros = 24 * kHourMicros;

// Instants and local times both count microseconds since 1970, in the proleptic Gregorian calendar.
class TimeZone {
 public:
  TimeZone() = default;  // UTC
  // Throws kBadValue for a name that find() does not know.
  explicit TimeZone(std::string_view name);
  // Takes what Java's ZoneId does: "Europe/Oslo", "PST", "Z", "+02:00", "GMT-8".
  static std::optional<TimeZone> find(std::string_view name);

  const std::string& name() const { return name_; }
  // Empty for a zone whose offset has changed.
  std::optional<int64_t> fixedOffset() const;
  int64_t offsetAt(int64_t instant) const;
  // Without daylight saving, as it is today.
  int64_t standardOffset() const;
  // "PST" or "Pacific Standard Time". Empty where there is none.
  std::string shownName(int64_t instant, bool full) const;
  int64_t toLocal(int64_t instant) const;
  // A local time in a gap moves on by the gap's length. One that occurs twice keeps the offset of the
  // instant `near` if it can, and is otherwise the earlier.
  int64_t toInstant(int64_t local, std::optional<int64_t> near = std::nullopt) const;

 private:
  struct Rules;
  std::string name_ = "UTC";
  int64_t offset_ = 0;
  std::shared_ptr<const Rules> rules_;
};

// These throw kBadValue on overflow.
int64_t checkedAdd(int64_t a, int64_t b);
int64_t checkedMultiply(int64_t a, int64_t b);

}  // namespace sandur::dialect
