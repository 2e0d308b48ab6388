#include "shortcut/digest.h"

#include <fmt/format.h>

#include <cstdint>

namespace sandur::shortcut {

std::string digestOf(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;  // 64-bit FNV-1a
  for (const char byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace sandur::shortcut
