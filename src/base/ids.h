#pragma once

#include <cstdint>
#include <string>

namespace sandur {

// The 16 bytes of a random (version 4) UUID.
std::string randomUuidBytes();

// A random UUID in its usual text form.
std::string randomUuid();

// A random number above zero, as snapshot ids are.
int64_t randomId();

}  // namespace sandur
