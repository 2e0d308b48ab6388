#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "session/streaming/checkpoint.h"
#include "session/streaming/kept_rows.h"
#include "session/streaming/survey.h"

namespace sandur::session::streaming {

// In milliseconds. As in Spark, a batch ends the windows that the watermark has passed, and drops the rows
// that were late by the watermark of the batch before.
struct Watermarks {
  int64_t late = 0;
  int64_t current = 0;
};

// What one StatefulStep remembers. dropDuplicates keeps its keys. An aggregation keeps the values that it
// reads and is computed from them anew, so that each aggregate gives just what it gives in a batch query.
class StepState {
 public:
  // `checkpoint` may be null.
  StepState(engine::Engine& engine, Checkpoint* checkpoint, const StatefulStep& step);

  // Takes in a batch's rows, which have the columns of the step's input, and gives those that the step
  // passes on, with its columns. `enclose` makes a plan over `input` one that can run by itself.
  dialect::PlanPtr run(const StatefulStep& step, dialect::PlanPtr input, OutputMode mode,
                       const Watermarks& marks,
                       const std::function<dialect::PlanPtr(dialect::PlanPtr)>& enclose);

  // The same for a step of keyed_state.h. Only the first batch has the initial state.
  dialect::PlanPtr callFunction(const StatefulStep& step, dialect::PlanPtr input, bool isFirst,
                                const Watermarks& marks,
                                const std::function<dialect::PlanPtr(dialect::PlanPtr)>& enclose);
  // The time of day, in milliseconds, at which that needs a batch even without rows.
  int64_t wakesAt() const { return wakesAt_; }

  // Writes what run() has changed to the checkpoint, and gives the JSON that load() takes.
  std::string save(int64_t batch);
  // Throws kAnalysis for the state of another step.
  void load(const JsonValue& saved);
  void addFileNames(std::set<std::string>& names) const;

 private:
  dialect::PlanPtr aggregate(const StatefulStep& step, const dialect::RelationPtr& fresh, OutputMode mode,
                             int64_t watermark) const;
  dialect::PlanPtr unseen(const StatefulStep& step, const dialect::PlanPtr& input) const;
  void remember(dialect::RelationPtr fresh, std::optional<int64_t> watermark);
  void findWakingTime();

  engine::Engine& engine_;
  Checkpoint* checkpoint_;
  KeptRows rows_;  // the kept columns, and then the expiry
  std::string signature_;
  std::vector<std::pair<std::string, int64_t>> files_;  // names and sizes, oldest first
  dialect::PlanPtr unsaved_;
  bool goesByClock_;
  int64_t wakesAt_ = INT64_MAX;
};

}  // namespace sandur::session::streaming
