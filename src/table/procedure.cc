#include "table/procedure.h"

#include <algorithm>

#include "base/error.h"
#include "table/value_text.h"

namespace sandur {

std::optional<std::string> Arguments::text(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second.asString());
}

std::optional<int64_t> Arguments::integer(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second.asInt());
}

std::optional<int64_t> Arguments::millis(std::string_view name) const {
  const std::optional<int64_t> micros = integer(name);
  return micros ? std::optional(floorDiv(*micros, 1000)) : std::nullopt;
}

std::optional<bool> Arguments::flag(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second.asBool());
}

Value::Items Arguments::items(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return {};
  if (std::ranges::any_of(found->second.items(), &Value::isNull)) {
    fail(ErrorCode::kInvalidArgument, "Argument {} cannot hold NULL", name);
  }
  return found->second.items();
}

Properties Arguments::properties(std::string_view name) const {
  const Value::Items entries = items(name);
  Properties properties;
  for (size_t i = 0; i + 1 < entries.size(); i += 2)
    properties[entries[i].asString()] = entries[i + 1].asString();
  return properties;
}

}  // namespace sandur
