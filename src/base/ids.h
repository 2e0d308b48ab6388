#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sandur {

// The 16 bytes of a random (version 4) UUID.
std::string randomUuidBytes();

// Between the 16 bytes and the usual text form.
std::string formatUuid(std::string_view bytes);
std::optional<std::string> parseUuid(std::string_view text);

// A random UUID in its usual text form.
std::string randomUuid();

// The same of version 7: those of one machine sort by their time.
std::string timeOrderedUuid();

// A random number above zero, as snapshot ids are.
int64_t randomId();

}  // namespace sandur
