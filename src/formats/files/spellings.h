#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "base/strings.h"
#include "dialect/functions/values/time_zone.h"
#include "table/type.h"

// How people and their spreadsheets write values, as `sandur import` reads them.
namespace sandur::files {

// Pairs of conventions under which one text has two meanings: 1,234 and 01/02/2024.
enum class Convention : uint8_t { kNone, kDecimalPoint, kDecimalComma, kDayFirst, kMonthFirst };

Convention rivalOf(Convention convention);

// One way to read a column of text.
struct Spelling {
  // Exactly what the text says, or NULL if it does not fit.
  std::function<Value(std::string_view)> read;
  std::optional<Type> type;  // without one, a column that fits is refused with `advice`
  Convention convention = Convention::kNone;
  bool plain = false;       // as programs write it, so a rival alone casts no doubt on it
  std::string_view advice;  // for a doubt or a refusal
};

struct SpellingRules {
  dialect::TimeZone zone;
  Properties options;      // those of import_options.h
  bool onlyDates = false;  // JSON has numbers and booleans of its own, so its strings are neither
};

// The spellings of a declared type, or else of any type, best first. Without a declared type, codes such as
// 007, +81, 0x1F or 20 digits fit none. Each spelling of a declared number with a convention is followed
// by one without a type, for the numbers that the type cannot hold: its limits tell nothing of the
// convention.
std::vector<Spelling> spellingsOf(const std::optional<Type>& declared, const SpellingRules& rules);

// Also of no-break and full-width spaces.
std::string_view trimAnySpaces(std::string_view text);

}  // namespace sandur::files
