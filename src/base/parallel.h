#pragma once

#include <cstddef>
#include <functional>

namespace sandur {

// Calls `work` for 0 to count - 1 on up to `threads` threads, the caller's among them; 0 means one for
// each core. Work that mostly waits for a network does well with more. The first exception stops the
// rest, and is thrown again here.
void parallelFor(size_t count, const std::function<void(size_t)>& work, size_t threads = 0);

}  // namespace sandur
