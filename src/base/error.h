#pragma once

#include <fmt/format.h>

#include <utility>

#include "sandur/error.h"

namespace sandur {

template <typename... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sandur
