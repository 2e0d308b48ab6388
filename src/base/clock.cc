#include "base/clock.h"

#include <chrono>

#include "base/table/value_text.h"

namespace sandur {

int64_t nowMillis() {
  using std::chrono::system_clock;
  return std::chrono::floor<std::chrono::milliseconds>(system_clock::now()).time_since_epoch().count();
}

std::string formatMillis(int64_t millis) { return formatTimestamp(millis, 3, ' ') + " UTC"; }

}  // namespace sandur
