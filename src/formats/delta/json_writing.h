#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "base/error.h"

// Private to this layer.
namespace sandur::delta {

inline std::string dumpJson(const nlohmann::json& json) {
  try {
    return json.dump();
  } catch (const nlohmann::json::type_error&) {
    fail(ErrorCode::kBadValue, "A Delta log can hold only valid UTF-8, and this is not: {}",
         json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).substr(0, 300));
  }
}

}  // namespace sandur::delta
