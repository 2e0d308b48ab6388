#pragma once

#include <vector>

#include "base/table/rows.h"
#include "delta/log.h"

namespace sandur::delta {

// The answer to DESCRIBE HISTORY, with the columns that Delta on Spark gives.
Rows describeHistory(const std::vector<HistoryEntry>& history);

}  // namespace sandur::delta
