#pragma once

#include <string>
#include <string_view>

#include "table/type.h"

// The numbers among the spellings. What does not fit gives NULL.
namespace sandur::files {

struct NumberMarks {
  char fraction = '.';
  bool anyGroups = true;     // else 192.168.100.200 is an address
  bool spaceGroups = false;  // else 612 345 678 is a phone number
};

// With ASCII digits, a point before the fraction, and no marks between thousands. Empty where those stand
// elsewhere.
std::string plainNumber(std::string_view text, const NumberMarks& marks);

// These take such plain numbers.
Value guessedInteger(std::string_view number);
Value guessedReal(std::string_view number);
Value exactNumber(std::string_view number, const Type& type);

// A number with a decimal comma or point, of which a column that has no other spelling holds both.
bool isNumberWithEitherMark(std::string_view text);

}  // namespace sandur::files
