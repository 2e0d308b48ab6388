#pragma once

#include <duckdb/parser/statement/select_statement.hpp>
#include <duckdb/parser/tableref.hpp>
#include <functional>

#include "dialect/plan.h"

namespace duckdb {
class DatabaseInstance;
}

namespace sandur::dialect {

// Gives a relation's rows, as columns named c0, c1... (its columns, then its hidden ones) whose types
// are toDuckType's. Lowering sets the reference's alias. It may ask for one relation several times.
using RelationLowering = std::function<duckdb::unique_ptr<duckdb::TableRef>(const RelationPtr&)>;

// The query that computes `plan`. Its columns are those of the plan's output that are not hidden, in
// order, named c0, c1..., with toDuckType's types. It leaves no name or cast for DuckDB to decide.
// The catalog of `database` tells which functions are aggregates.
duckdb::unique_ptr<duckdb::SelectStatement> lower(const PlanPtr& plan, const RelationLowering& relations,
                                                  duckdb::DatabaseInstance& database);

}  // namespace sandur::dialect
