#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "base/strings.h"

namespace sandur {

// The fewest bytes to insert, delete or replace, to suggest the nearest name. Case does not count, nor do
// the ends of very long names.
inline size_t editDistance(std::string_view first, std::string_view second) {
  constexpr size_t kComparedLength = 255;
  const std::string a = toLower(first.substr(0, kComparedLength));
  const std::string b = toLower(second.substr(0, kComparedLength));
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      diagonal =
          std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])}));
    }
  }
  return row.back();
}

}  // namespace sandur
