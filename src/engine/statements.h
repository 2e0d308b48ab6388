#pragma once

#include <duckdb/main/connection.hpp>
#include <functional>

#include "dialect/plan.h"
#include "engine/duck_trees.h"

// Runs DuckDB's statements.
namespace sandur::engine {

// The plan as the connection's next statement.
DuckSelect lowerFor(duckdb::Connection& connection, const dialect::PlanPtr& plan);

// These throw the statement's error as an Error.
duckdb::unique_ptr<duckdb::QueryResult> startStatement(duckdb::Connection& connection,
                                                       duckdb::unique_ptr<duckdb::SQLStatement> statement,
                                                       bool stream = false);
// A chunk of flat vectors, or null at the end.
duckdb::unique_ptr<duckdb::DataChunk> fetchChunk(duckdb::QueryResult& result);
void forEachChunk(duckdb::Connection& connection, DuckSelect select,
                  const std::function<void(duckdb::DataChunk&)>& visit);

}  // namespace sandur::engine
