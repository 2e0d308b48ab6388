#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sandur::dialect {

// A path of get_json_object(), such as $.a['b c'][0][*].
class JsonPath {
 public:
  struct Step {
    enum class Kind : uint8_t { kField, kIndex, kAllElements, kNothing };
    Kind kind = Kind::kNothing;
    std::string name;
    int64_t index = 0;
  };

  // A path that is not valid finds nothing.
  explicit JsonPath(std::string_view text);

  // A string as itself, and anything else as JSON. Empty for malformed JSON too.
  std::optional<std::string> find(std::string_view json) const;

 private:
  std::vector<Step> steps_;
};

}  // namespace sandur::dialect
