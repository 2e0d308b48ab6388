#include "formats/iceberg/model/partition_spec.h"

#include <algorithm>
#include <limits>
#include <type_traits>

namespace sandur::iceberg {

bool PartitionSpec::isUnpartitioned() const {
  return std::ranges::all_of(fields,
                             [](const PartitionField& f) { return f.transform.is(Transform::Kind::kVoid); });
}

std::string partitionKey(int specId, const std::vector<Value>& partition) {
  std::string key;
  const auto append = [&](auto number) { key.append(reinterpret_cast<const char*>(&number), sizeof number); };
  append(specId);
  for (const Value& value : partition) {
    key.push_back(static_cast<char>(value.data.index()));
    std::visit(
        [&]<typename T>(const T& held) {
          if constexpr (std::is_same_v<T, std::string>) {
            append(held.size());
            key += held;
          } else if constexpr (std::is_same_v<T, double>) {
            append(value.isNan() ? std::numeric_limits<double>::quiet_NaN() : held);
          } else if constexpr (!std::is_class_v<T>) {
            append(held);
          }
        },
        value.data);
  }
  return key;
}

}  // namespace sandur::iceberg
