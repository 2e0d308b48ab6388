#pragma once

#include "serve/connect/python/dispatch.h"

namespace sandur::connect {

struct RunOptions {
  int64_t batchRows = 0;  // spark.sql.execution.arrow.maxRecordsPerBatch
  bool rowByRow = false;  // the function cannot tell how its rows are cut into batches
};

// The run that cuts the call's rows into jobs as its form needs.
std::unique_ptr<dialect::BatchRun> startRun(const dialect::BatchCall& call, Dispatch::Terms terms,
                                            const RunOptions& options);
// One that has these many jobs, whatever rows it is given. Each is one row, with its number as a bigint.
std::unique_ptr<dialect::BatchRun> startNumberedRun(const dialect::BatchCall& call, Dispatch::Terms terms,
                                                    int64_t count);

}  // namespace sandur::connect
