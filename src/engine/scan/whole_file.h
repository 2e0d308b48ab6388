#pragma once

#include <duckdb/main/client_context.hpp>
#include <functional>

#include "engine/catalog/relations.h"

namespace sandur::engine {

// Reads the relation's columns from one file. That spares a query's planning, and the copying of its
// result: the vectors come as the file encodes them, and need not be flat. Row groups are decoded in
// parallel, so `visit` gets one chunk at a time, in no order.
void readWholeFile(duckdb::ClientContext& context, const ScanRelation& relation, const ScanFile& file,
                   const std::function<void(duckdb::DataChunk&)>& visit);

}  // namespace sandur::engine
