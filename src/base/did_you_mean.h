#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sandur {

// " (did you mean orders?)", to follow a name in a message. Empty unless a known name is near enough to be
// what a slip of the hand hides.
std::string didYouMean(std::string_view name, const std::vector<std::string>& known);

// Among things that have a `name`, such as columns.
template <typename Named>
std::string didYouMean(std::string_view name, const std::vector<Named>& known) {
  std::vector<std::string> names;
  for (const Named& named : known) names.push_back(named.name);
  return didYouMean(name, names);
}

}  // namespace sandur
