#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "sandur/error.h"

namespace sandur::fuzz {

inline std::string_view bytesOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Bad input may be refused with an Error. Any other exception, and kInternal, is a fault.
template <typename Work>
void mayRefuse(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kInternal) throw;
  }
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace sandur::fuzz
