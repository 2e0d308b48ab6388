#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "table/type.h"

namespace sandur {

// A condition that every wanted row meets, for skipping files. It may hold for other rows too, so the
// engine always filters again. Comparisons follow Value's order, and never hold for NULL.
struct Predicate {
  enum class Op { kTrue, kFalse, kAnd, kOr, kIsNull, kNotNull, kIn, kNotEq, kLt, kLtEq, kGt, kGtEq };

  Op op = Op::kTrue;
  int fieldId = 0;            // a primitive field, at the top or inside structs
  std::vector<Value> values;  // of that field's type, none NULL: any number for kIn, one for a comparison
  std::vector<Predicate> children;

  // These fold kTrue and kFalse away.
  static Predicate allOf(std::vector<Predicate> parts);
  static Predicate anyOf(std::vector<Predicate> parts);

  std::set<int> fieldIds() const;
};

// What is known of one primitive column in a file. Whatever is absent is unknown.
struct ColumnStats {
  Value lower;  // the bounds leave out NULL and NaN; NULL when unknown
  Value upper;
  std::optional<int64_t> valueCount;  // NULL and NaN included
  std::optional<int64_t> nullCount;
  std::optional<int64_t> nanCount;
  std::optional<int64_t> sizeInBytes;

  // The statistics of one row that holds `value`.
  static ColumnStats ofConstant(const Value& value);
};

// False only when the statistics prove that no row meets the predicate.
bool mayMatch(const Predicate& predicate, const std::function<ColumnStats(int fieldId)>& statsOf);

}  // namespace sandur
