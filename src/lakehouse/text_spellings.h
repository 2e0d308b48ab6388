#pragma once

#include <vector>

#include "base/strings.h"
#include "engine/dialect/functions/context.h"

namespace sandur::lakehouse {

// One way to read text as a type.
struct Spelling {
  dialect::ExprPtr fits;   // true where `value` is exactly what the text says
  dialect::ExprPtr value;  // only for text that fits
  bool dayOrMonthFirst = false;
};

// How `text` may spell a type that the user or the table declares, best first.
std::vector<Spelling> declaredSpellings(const dialect::FunctionContext& functions, const dialect::ExprPtr& text,
                                        const Type& type, const Properties& options);

// The same for a guess, which may widen, and never holds for codes such as 007, 0x1F or 20 digits.
std::vector<Spelling> guessedSpellings(const dialect::FunctionContext& functions, const dialect::ExprPtr& text,
                                       const Type& guess, const Properties& options);

dialect::ExprPtr matchesWhole(const dialect::ExprPtr& text, std::string pattern);

}  // namespace sandur::lakehouse
