#pragma once

#include <cstdint>
#include <string_view>

#include "table/type.h"

// What arithmetic throws under ANSI, from a kernel or from the engine's loops. All have the code kBadValue.
namespace sandur::dialect {

// `symbol` is '+', '-' or '*', and the integers have so many bits.
[[noreturn]] void failIntegerOverflow(int64_t a, char symbol, int64_t b, int bits);
// `what` is as "a sum". `remedy` names the function that gives NULL instead, if there is one.
[[noreturn]] void failOverflowIn(std::string_view what, const Type& type, std::string_view remedy = "");
[[noreturn]] void failDecimalOverflow(const Type& type);
[[noreturn]] void failDivisionByZero();
[[noreturn]] void failRemainderByZero();

}  // namespace sandur::dialect
