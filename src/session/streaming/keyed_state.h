#pragma once

#include "dialect/batch_function.h"
#include "dialect/plan.h"

// applyInPandasWithState and transformWithState: a function that gets the rows of each key, and keeps some
// bytes for it from batch to batch.
//
// Such a step is a kMap whose call has a `state`, and cannot run as it is. Its first input has the keys and
// then the rows' columns. A second one, which is no stream, has the initial state likewise.
namespace sandur::session::streaming {

// `call` has the function, the number of keys, and the clock.
dialect::PlanPtr keyedStateStep(dialect::BatchCall call, std::vector<dialect::PlanPtr> inputs);
bool keepsKeyedState(const dialect::Plan& step);
// The keys, their bytes, and the time in milliseconds at which the function wants them again without rows.
std::vector<Field> keyedStateColumns(const dialect::Plan& step);

// What the function gives for one batch. `inputs` stand for those of the step, or for only the first, and
// `stored` has the keyedStateColumns of the keys that it is to be called for.
dialect::PlanPtr callWithState(const dialect::Plan& step, const std::vector<dialect::PlanPtr>& inputs,
                               const dialect::PlanPtr& stored, const dialect::BatchCall::State& state);
// The two parts of that: the step's output, and what these keys store from now on.
dialect::PlanPtr outputOfCall(const dialect::Plan& step, const dialect::PlanPtr& answer);
dialect::PlanPtr storedByCall(const dialect::Plan& step, const dialect::PlanPtr& answer);

// The step over rows that are no stream: as its only batch.
dialect::PlanPtr asOnlyBatch(const dialect::Plan& step);

}  // namespace sandur::session::streaming
