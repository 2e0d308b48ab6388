#pragma once

#include <duckdb/planner/expression.hpp>

#include "engine/catalog/relations.h"

namespace sandur::engine {

// What a filter on the relation implies for its files. The filter's column references count in
// `columnIds`, which give positions among the relation's columns.
Predicate toPredicate(const duckdb::Expression& filter, const ScanRelation& relation,
                      const duckdb::vector<duckdb::column_t>& columnIds);

}  // namespace sandur::engine
