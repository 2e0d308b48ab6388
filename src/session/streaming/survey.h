#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "session/streaming/stream_plan.h"

namespace sandur::session::streaming {

enum class OutputMode : uint8_t { kAppend, kUpdate, kComplete };

// Throws kInvalidArgument. The empty string is append.
OutputMode outputModeOf(const std::string& name);
// As Spark spells it: "Append".
std::string_view nameOfMode(OutputMode mode);

// An aggregation, a dropDuplicates or a step of keyed_state.h, whose answer depends on the rows of earlier
// batches.
struct StatefulStep {
  dialect::PlanPtr step;
  std::vector<dialect::Column> kept;  // those of its input's columns that it must remember
  // Over its input, in microseconds, or null. A row is late once the watermark has reached its `time`, and is
  // forgotten once that has reached its `expiry`.
  dialect::ExprPtr time;
  dialect::ExprPtr expiry;
  std::vector<dialect::PlanPtr> within;  // the kWith steps around it, outermost first
  bool isWatermarked = false;
};

// What it takes to run a stream's plan a batch at a time.
struct Survey {
  std::vector<Source*> sources;     // each once, in the order in which the plan has them
  std::vector<StatefulStep> steps;  // inputs first
  // If a step goes by the watermark: rows whose last column is the event time that moves it. They lie within
  // the same kWith steps as the first such step.
  dialect::PlanPtr eventTimes;
  std::vector<dialect::PlanPtr> eventTimesWithin;
  int64_t delayMillis = 0;
};

// Throws kAnalysis for what Spark's UnsupportedOperationChecker refuses, and kUnsupported where Sandur would
// not give Spark's rows.
Survey surveyOf(const dialect::PlanPtr& plan, OutputMode mode);

}  // namespace sandur::session::streaming
