#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sql/modes.h"

struct UConverter;

namespace sandur::dialect {

// A character set of encode() and decode(). Not for two threads at once.
class Charset {
 public:
  // Throws INVALID_PARAMETER_VALUE.CHARSET for one that the modes do not allow.
  Charset(std::string_view name, const sql::Modes& modes);

  // What does not convert is MALFORMED_CHARACTER_CODING, unless the modes have it replaced.
  std::string encode(std::string_view text);
  std::string decode(std::string_view bytes);

 private:
  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;

  Converter open(const std::string& name) const;
  [[noreturn]] void refuse(std::string_view what) const;

  std::string name_;  // in upper case
  bool replaces_;
  bool hasByteOrder_;  // which a mark at the start may give
  Converter converter_;
};

// With U+FFFD where Java's decoder of UTF-8 has it.
std::string repairedUtf8(std::string bytes);

}  // namespace sandur::dialect
