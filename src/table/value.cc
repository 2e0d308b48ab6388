#include "table/value.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace sandur {

bool Value::isNan() const {
  const auto* number = std::get_if<double>(&data);
  return number != nullptr && std::isnan(*number);
}

std::weak_ordering operator<=>(const Value& a, const Value& b) {
  if (a.data.index() != b.data.index()) return a.data.index() <=> b.data.index();
  return std::visit(
      [&b]<typename T>(const T& left) -> std::weak_ordering {
        const T& right = std::get<T>(b.data);
        if constexpr (std::is_same_v<T, double>) {
          if (std::isnan(left) || std::isnan(right)) return std::isnan(left) <=> std::isnan(right);
          return (left > right) <=> (left < right);
        } else if constexpr (std::is_same_v<T, Value::Items>) {
          return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end());
        } else {
          return left <=> right;
        }
      },
      a.data);
}

}  // namespace sandur
