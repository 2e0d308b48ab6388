#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/functions/values/datetime_pattern.h"

namespace sandur::dialect {

// A pattern of Java's SimpleDateFormat, in the locale US and not lenient, which Spark's functions use under
// spark.sql.legacy.timeParserPolicy=LEGACY. What depends on the Julian calendar or on the names of zones is
// kUnsupported.
class LegacyPattern {
 public:
  // Throws kBadValue for a pattern that Java refuses.
  explicit LegacyPattern(std::string_view pattern);

  std::string format(int64_t instant, const TimeZone& zone) const;
  // Text after the last field is ignored. A year of two digits lies from 80 years before `now` to 20 after.
  std::optional<int64_t> parse(std::string_view text, const TimeZone& zone, int64_t now) const;

 private:
  bool has(std::string_view letters) const;
  void refuseJulian(int64_t year, int64_t month, int64_t day, bool reads) const;

  std::vector<DatetimePattern::Part> parts_;
};

}  // namespace sandur::dialect
