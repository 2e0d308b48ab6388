#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "base/strings.h"
#include "base/utf8.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::files {

// Takes the parts of a spelling off the start of a text. What is not there leaves the text as it was.
struct SpellingCursor {
  std::string_view rest;

  bool done() const { return rest.empty(); }

  bool take(std::string_view word) {
    if (!rest.starts_with(word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  bool takeOneOf(std::string_view marks) {
    if (rest.empty() || marks.find(rest[0]) == std::string_view::npos) return false;
    rest.remove_prefix(1);
    return true;
  }

  template <typename Test>
  std::string_view takeWhile(const Test& accepts) {
    const std::string_view run(rest.begin(), std::ranges::find_if_not(rest, accepts));
    rest.remove_prefix(run.size());
    return run;
  }

  std::string_view digits() {
    return takeWhile([](char c) { return isAsciiDigit(c); });
  }

  // A whole run of so many digits.
  std::optional<int> number(size_t least, size_t most) {
    SpellingCursor ahead = *this;
    const std::string_view run = ahead.digits();
    if (run.size() < least || run.size() > most) return std::nullopt;
    *this = ahead;
    return parseNumber<int>(run);
  }
};

}  // namespace sandur::files
