#pragma once

#include <cstdint>

namespace sandur {

// Since 1970, in UTC.
int64_t nowMillis();

}  // namespace sandur
