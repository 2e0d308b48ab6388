#pragma once

#include <duckdb/planner/expression.hpp>

namespace sandur::engine {

enum class Connective : uint8_t {
  kAnd,
  kOr,
  kFilter,  // an AND of which only "true or not" matters
};

// The AND or OR of bound conditions, each computed only for the rows that the others have left open. One that
// fails is tried again after the rest, so the whole fails only if there is no order in which it would not.
// It cannot be serialized, so it is for a plan that has been optimized.
duckdb::unique_ptr<duckdb::Expression> conditionsInTurn(
    Connective connective, duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> conditions);

// Moves each column that `expr` reads to `columns`, and refers to it by its place there.
void takeColumns(duckdb::unique_ptr<duckdb::Expression>& expr,
                 duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& columns);

}  // namespace sandur::engine
