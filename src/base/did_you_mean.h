#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/table/type.h"

namespace sandur {

// " (did you mean orders?)", to follow a name in a message. Empty unless a known name is near enough to be
// what a slip of the hand hides.
std::string didYouMean(std::string_view name, const std::vector<std::string>& known);
std::string didYouMean(std::string_view name, const std::vector<Field>& known);

}  // namespace sandur
