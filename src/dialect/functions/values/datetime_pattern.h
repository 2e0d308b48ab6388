#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/functions/values/time_zone.h"

namespace sandur::dialect {

// One of Spark's datetime patterns, such as "yyyy-MM-dd HH:mm:ss".
class DatetimePattern {
 public:
  struct Part {
    char letter = 0;  // '[' and ']' bound an optional section; 0 is literal text
    int count = 0;
    std::string text;
  };

  // Throws kBadValue for a pattern that Spark refuses.
  explicit DatetimePattern(std::string_view pattern);

  std::string format(int64_t instant, const TimeZone& zone) const;

  struct Reading {
    int64_t local = 0;
    std::optional<TimeZone> zone;  // if the text names one

    int64_t instant(const TimeZone& fallback) const { return (zone ? *zone : fallback).toInstant(local); }
  };
  std::optional<Reading> parse(std::string_view text) const;

  // Whether Spark 2 would have read the text: "2024-1-5" and "2024-01-05 10:00" both fit yyyy-MM-dd loosely.
  bool fitsLoosely(std::string_view text) const;

 private:
  std::vector<Part> parts_;
  bool hasEra_ = false;
};

}  // namespace sandur::dialect
