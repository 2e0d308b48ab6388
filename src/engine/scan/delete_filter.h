#pragma once

#include <duckdb/common/multi_file/multi_file_data.hpp>

#include "table/bitmap.h"

namespace sandur::engine {

// Leaves the rows at these positions out of a file's scan. The scan's threads may share it.
duckdb::unique_ptr<duckdb::DeleteFilter> makeDeleteFilter(Bitmap deleted);

}  // namespace sandur::engine
