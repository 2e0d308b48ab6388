#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "table/collation.h"

namespace sandur::dialect {

// How one collation compares and searches. Not for two threads at once.
class Collator {
 public:
  // The calling thread's, for a string type. Throws INDETERMINATE_COLLATION.
  static const Collator& of(const Type& type);

  explicit Collator(std::string_view name);
  ~Collator();

  const Collation& collation() const { return collation_; }
  // Without the spaces at its end, if they do not count.
  std::string_view trimmed(std::string_view text) const;
  // Bytes that are equal, and in order, as the strings are.
  std::string key(std::string_view text) const;

  // Offsets of bytes. The part of a text that equals a pattern need not be as long as that.
  struct Match {
    size_t begin = 0;
    size_t end = 0;
  };
  enum class Overlap { kNo, kYes };
  // From left to right, and none that is empty.
  std::vector<Match> matches(std::string_view text, std::string_view pattern, Overlap overlap) const;

  enum class Case { kUpper, kLower, kTitle };
  // By the rules of the collation's language.
  std::string inCase(Case wanted, std::string_view text) const;

 private:
  struct Icu;

  Collation collation_;
  std::unique_ptr<Icu> icu_;  // of an ICU collation
};

// `value` with the key of each collated string in it.
Value collationKeyOf(const Value& value, const Type& type);

}  // namespace sandur::dialect
