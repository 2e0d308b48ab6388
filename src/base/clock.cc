#include "base/clock.h"

#include <chrono>

namespace sandur {

int64_t nowMillis() {
  using std::chrono::system_clock;
  return std::chrono::floor<std::chrono::milliseconds>(system_clock::now()).time_since_epoch().count();
}

}  // namespace sandur
