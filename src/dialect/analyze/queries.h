#pragma once

#include "dialect/analyze/scope.h"

namespace sandur::dialect {

PlanPtr resolveQuery(const sql::Query& query, const Environment& environment);
// The same with its columns. If it is `piped`, those that it only passes on keep their qualifiers, and the
// plan also has the keys that USING has hidden.
Source resolveRows(const sql::Query& query, const Environment& environment, bool piped);
// With the ORDER BY of `query`, which may read more than the select list.
Source resolveSelect(const sql::Select& select, const sql::Query& query, const Environment& environment,
                     bool piped);
// `plan` with its columns cast to `types`.
PlanPtr castColumns(PlanPtr plan, const std::vector<Type>& types, const FunctionContext& context);

// The ORDER BY of `query`, whose select list is the scope's items.
std::vector<SortKey> resolveOrder(const sql::Query& query, const Scope& scope);
// The item that `key` means if it is a position such as 2, else null.
const SelectItem* itemAtPosition(const sql::Expr& key, const std::vector<SelectItem>& items,
                                 ErrorClass outOfRange);
// Whether `key` is the keyword ALL rather than a column of that name.
bool meansAll(const sql::Expr& key, const Scope& scope);

Source resolveRelation(const sql::Relation& relation, const Environment& environment);
Source resolveJoin(const sql::Join& join, sql::Position position, const Environment& environment);
Source resolvePivot(const sql::Pivot& pivot, sql::Position position, const Environment& environment);
Source resolveUnpivot(const sql::Unpivot& unpivot, sql::Position position, const Environment& environment);
// Gives the columns that are not hidden these names, unless there are none.
void renameColumns(std::span<ScopeColumn> columns, const std::vector<std::string>& names,
                   sql::Position position, ErrorClass ifMiscounted = "ASSIGNMENT_ARITY_MISMATCH"_class);

// A function that gives rows, such as explode.
struct Generator {
  ExprPtr rows;                    // an array of structs
  Column row;                      // one of them
  std::vector<NamedExpr> columns;  // over `row`
};

bool isGenerator(const sql::Expr& expr);
// An `outer` generator gives a row of NULLs rather than none. `names` may be empty.
Generator resolveGenerator(const sql::Expr& call, bool outer, const std::vector<std::string>& names,
                           const Scope& scope);
Generator generatorOf(ExprPtr rows);
// Repeats each row of `input` for each that the generator gives for it, and adds the column `row`.
PlanPtr unnest(PlanPtr input, const Generator& generator);
// The same, and the generator's columns can be named.
Source generate(Source input, const Generator& generator, const std::string& qualifier);

}  // namespace sandur::dialect
