#pragma once

#include <string>
#include <vector>

#include "table/transform.h"

namespace sandur::iceberg {

inline constexpr int kFirstPartitionFieldId = 1000;

struct PartitionField {
  int sourceId = 0;
  int fieldId = 0;
  std::string name;
  Transform transform;
  std::vector<int> moreSourceIds;  // of an unknown transform with several arguments

  bool operator==(const PartitionField& other) const = default;
};

struct PartitionSpec {
  int id = 0;
  std::vector<PartitionField> fields;

  // Whether it has no fields but void ones.
  bool isUnpartitioned() const;

  bool operator==(const PartitionSpec& other) const = default;
};

// Bytes that are equal exactly when spec and partition are. Unlike in Value's order, -0.0 is not 0.0.
std::string partitionKey(int specId, const std::vector<Value>& partition);

struct SortField {
  int sourceId = 0;
  Transform transform;
  bool descending = false;
  bool nullsFirst = true;
  std::vector<int> moreSourceIds;

  bool operator==(const SortField& other) const = default;
};

struct SortOrder {
  int id = 0;  // 0 is kept for the unsorted order
  std::vector<SortField> fields;

  bool operator==(const SortOrder& other) const = default;
};

}  // namespace sandur::iceberg
