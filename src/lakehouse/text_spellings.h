#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/strings.h"
#include "engine/dialect/functions/context.h"

namespace sandur::lakehouse {

// Pairs of conventions under which one text has two meanings: 1,234 and 01/02/2024.
enum class Convention : uint8_t { kNone, kDecimalPoint, kDecimalComma, kDayFirst, kMonthFirst };

Convention rivalOf(Convention convention);

// One way to read a column of text.
struct Spelling {
  dialect::ExprPtr fits;   // true where `value` is exactly what the text says
  dialect::ExprPtr value;  // only for text that fits; null where the column is refused with `advice`
  Convention convention = Convention::kNone;
  bool plain = false;       // as programs write it, so a rival alone casts no doubt on it
  std::string_view advice;  // for a doubt or a refusal
};

struct SpellingRules {
  dialect::FunctionContext functions;
  Properties options;      // those of text_options.h
  bool onlyDates = false;  // JSON has numbers and booleans of its own, so its strings are neither
};

// The spellings of a declared type, or else of any type, best first. Without a declared type, codes such as
// 007, +81, 0x1F or 20 digits fit none. Each spelling of a declared number with a convention is followed
// by one without a value, for the numbers that the type cannot hold: its limits tell nothing of the
// convention.
std::vector<Spelling> spellingsOf(const dialect::ExprPtr& text, const std::optional<Type>& declared,
                                  const SpellingRules& rules);

}  // namespace sandur::lakehouse
