#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/functions/values/decimal.h"

namespace sandur::dialect {

// A format of to_number() and to_char(), such as 'S$9,999.00'.
class NumberTemplate {
 public:
  // Throws kAnalysis for one that Spark refuses.
  explicit NumberTemplate(std::string_view text);

  Type type() const;
  // The unscaled value of type(); empty when the text does not match.
  std::optional<Int128> parse(std::string_view text) const;
  std::string format(Decimal value) const;

 private:
  struct DigitGroup {
    int size = 0;
    bool padded = false;  // with zeros, to its full size
  };

  int wholeDigits() const;
  bool takeWholePart(std::string_view& text, std::string& digits) const;

  // A sign is 'S', 'M' for MI, 'P' for PR, or 0.
  char signBefore_ = 0;
  bool dollar_ = false;
  std::vector<DigitGroup> groups_;
  bool point_ = false;
  int scale_ = 0;
  char signAfter_ = 0;
};

}  // namespace sandur::dialect
