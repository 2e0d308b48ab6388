#pragma once

#include <span>

#include "dialect/functions/values/datetime_pattern.h"

// What writing and reading by a DatetimePattern share.
namespace sandur::dialect {

using PatternPart = DatetimePattern::Part;

inline bool isOneOf(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

// Empty unless the part is written as one of a list of words.
std::span<const std::string_view> wordsOf(const PatternPart& part);
std::string_view wordFor(const PatternPart& part, size_t index);
std::string offsetText(const PatternPart& part, int64_t micros);

[[noreturn]] void refuseLetter(char letter);

}  // namespace sandur::dialect
