#pragma once

#include <vector>

#include "formats/delta/log.h"
#include "table/rows.h"

namespace sandur::delta {

// The answer to DESCRIBE HISTORY, with the columns that Delta on Spark gives.
Rows describeHistory(const std::vector<HistoryEntry>& history);

}  // namespace sandur::delta
