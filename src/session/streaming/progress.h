#pragma once

#include <cstdint>
#include <string>

#include "session/streaming/batches.h"

namespace sandur::session::streaming {

struct QueryNames {
  std::string id;  // the stream's, which its checkpoint keeps
  std::string runId;
  std::string name;  // may be empty
};

// In milliseconds since the epoch.
struct TriggerTimes {
  int64_t previous = 0;  // the start of the trigger before; 0 for none
  int64_t start = 0;
  int64_t found = 0;  // when it knew its rows
  int64_t end = 0;
};

// The JSON of Spark's StreamingQueryProgress.
std::string progressOf(const QueryNames& names, const BatchReport& report, const TriggerTimes& times);

// For listeners. The first, which has the present time, also serves for a stream that is idle.
std::string startEventOf(const QueryNames& names);
std::string endEventOf(const QueryNames& names, const std::optional<Error>& failure);

}  // namespace sandur::session::streaming
