#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/strings.h"
#include "base/table/type.h"
#include "engine/dialect/functions/values/datetime_pattern.h"

namespace sandur::dialect {

// The options of a JSON or CSV function, with names in lower case, and what the two formats share.
class TextOptions {
 public:
  // Options reach a kernel as one string.
  static std::string pack(const Properties& options);
  TextOptions(std::string_view packed, const TimeZone& sessionZone);

  std::optional<std::string_view> find(std::string_view name) const;
  bool flag(std::string_view name, bool fallback) const { return booleanProperty(options_, name, fallback); }
  bool failsFast() const { return equalsIgnoreCase(find("mode").value_or(""), "failfast"); }
  const TimeZone& zone() const { return zone_; }

  // For dates and timestamps. Text that does not fit gives NULL.
  Value readDatetime(std::string_view text, const Type& type) const;
  std::string writeDatetime(int64_t ticks, const Type& type) const;

  // What a malformed record gives: `partial`, with the text in its _corrupt_record field if it has one.
  // Throws kBadValue in the mode FAILFAST.
  Value malformed(Value partial, const Type& type, std::string_view text) const;
  bool isCorruptRecordField(const Field& field) const;

 private:
  struct Format {
    DatetimePattern pattern;
    bool given;
  };
  Format formatNamed(std::string_view name, std::string_view fallback) const;
  const Format& formatOf(const Type& type) const;

  Properties options_;
  TimeZone zone_;
  Format date_, timestamp_, local_;
};

}  // namespace sandur::dialect
