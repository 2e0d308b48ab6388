#pragma once

#include <set>
#include <string>
#include <vector>

#include "lakehouse/context.h"

namespace sandur::lakehouse {

// The cells of text files, not yet converted.
struct TextCells {
  dialect::PlanPtr plan;
  std::set<std::string> nameless;  // columns under an empty header cell, which are left out if they are empty
  bool unchecked = false;          // the reader has yet to see every row
  bool semicolons = false;         // where they separate the cells, 1.234 may well be a thousand
};

struct TextTyping {
  enum class Guess : uint8_t { kNothing, kDates, kAll };

  Guess guess = Guess::kAll;
  std::vector<Field> declared;  // by the user or the table
  Properties options;
};

// Gives each string column the first type that every one of its values spells, or else leaves it as text.
// A value that does not fit a declared type is an error, and so is a column with two meanings.
dialect::PlanPtr convertTextColumns(Context& context, const TextCells& cells, const TextTyping& typing);

}  // namespace sandur::lakehouse
