#pragma once

#include <duckdb/parser/statement/select_statement.hpp>
#include <duckdb/parser/tableref.hpp>
#include <functional>

#include "dialect/plan.h"

namespace duckdb {
class ClientContext;
}

// This folder turns a plan into DuckDB's parsed statement. lower.cc takes the steps, expression_lowering.cc
// the expressions, and spellings.cc says how DuckDB writes each operation. The rest keeps its optimizer right
// and quick.
namespace sandur::engine {

// Gives a relation's rows, as columns named c0, c1... (its columns, then its hidden ones) whose types
// are toDuckType's. Lowering sets the reference's alias. It may ask for one relation several times.
using RelationLowering = std::function<duckdb::unique_ptr<duckdb::TableRef>(const dialect::RelationPtr&)>;

// The query that computes `plan`. Its columns are those of the plan's output that are not hidden, in
// order, named c0, c1..., with toDuckType's types. It leaves no name or cast for DuckDB to decide.
// It runs only on the connection `context`, whose StatementKernels get its kernels. Throws kLimit for
// expressions of too many parts.
duckdb::unique_ptr<duckdb::SelectStatement> lower(const dialect::PlanPtr& plan,
                                                  const RelationLowering& relations,
                                                  duckdb::ClientContext& context);

}  // namespace sandur::engine
