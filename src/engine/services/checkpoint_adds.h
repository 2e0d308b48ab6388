#pragma once

#include <duckdb/common/types/data_chunk.hpp>
#include <list>

#include "formats/delta/actions.h"

namespace sandur::engine {

using AddIterator = std::list<delta::AddFile>::const_iterator;

// Fills a new chunk of a checkpoint with as many files as fit, and returns the first that is left. The chunk
// refers to their text. Its other columns are NULL.
AddIterator fillWithAdds(duckdb::DataChunk& chunk, size_t addColumn, AddIterator next, AddIterator end);

}  // namespace sandur::engine
