#pragma once

#include <string_view>

#include "sandur/error.h"

namespace sandur {

struct ErrorClassFacts {
  std::string_view name;
  std::string_view sqlState;
  ErrorCode code = ErrorCode::kInternal;
};

// Takes "DIVIDE_BY_ZERO", or a name with its subclass. The state is empty for one that is not known.
ErrorClassFacts factsOfErrorClass(std::string_view name) noexcept;

}  // namespace sandur
