#pragma once

#include <cstdint>
#include <string>

namespace sandur {

// Milliseconds since 1970-01-01T00:00:00Z.
int64_t nowMillis();

// As in "2024-01-31 09:30:00.250 UTC", for messages.
std::string formatMillis(int64_t millis);

}  // namespace sandur
