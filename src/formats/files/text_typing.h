#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/files/text_table.h"

namespace sandur::files {

struct TextTyping {
  enum class Guess : uint8_t { kNothing, kDates, kAll };

  Guess guess = Guess::kAll;
  Properties options;      // those of import_options.h
  bool namesFlags = true;  // else the options are a view's
  std::vector<Field> byUser;
  std::vector<Field> known;        // the table's columns
  std::set<std::string> nameless;  // columns under an empty header cell, which are left out if they are empty
  bool semicolons = false;         // where they separate the cells, 1.234 may well be a thousand

  std::optional<Type> declared(std::string_view column) const;
  // Advice that names flags of `sandur import`, in the user's terms.
  std::string worded(std::string advice) const;
};

// Checks the options that bear on types.
TextTyping typingOf(const Properties& options, TextTyping::Guess guess, bool namesFlags);

// Gives each string column the first type that every one of its values spells, or else leaves it as text.
// A value that does not fit a declared type is an error, and so is a column with two meanings.
TextTable typeColumns(const Services& services, TextTable cells, const TextTyping& typing);

}  // namespace sandur::files
