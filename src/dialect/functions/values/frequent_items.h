#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "table/type.h"

namespace sandur::dialect {

// The state of approx_top_k. Its bytes are Spark's: a frequent-items sketch of Apache DataSketches, and then
// the number of NULLs.
struct FrequentItems {
  std::map<Value, int64_t> counts;
  int64_t error = 0;  // how much greater any true count may be
  int64_t total = 0;
  int64_t nulls = 0;

  // Adds what a state of items of this type has counted. Throws kBadValue if it is none.
  void merge(std::string_view bytes, const Type& type);
  // Keeps the most frequent items that a sketch for `tracked` items has room for.
  std::string encode(const Type& type, int64_t tracked) const;
  // Up to `limit` structs of an item, which may be NULL, and its count. Equal counts are in the items' order.
  Value::Items top(size_t limit) const;
};

}  // namespace sandur::dialect
