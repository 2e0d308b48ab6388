#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "dialect/functions/context.h"
#include "dialect/plan.h"
#include "sql/ast.h"

// Resolves names and types as Spark 3.5 does. Errors give the line and column.
namespace sandur::dialect {

// A column as expressions can name it.
struct ScopeColumn : Column {
  sql::Name qualifier;
  bool joinKey = false;  // hidden by USING, but still a part of `table.*`
};

// The rows of a FROM clause, and the columns that can be named over them, hidden ones included.
struct Source {
  PlanPtr plan;
  std::vector<ScopeColumn> columns;
};

// A name in a FROM clause that is not a CTE's.
struct TableRequest {
  const sql::TableRef& ref;
  sql::Position position;
  std::optional<Value> version;            // VERSION AS OF: an integer or a string
  std::optional<int64_t> timestampMicros;  // TIMESTAMP AS OF
};

struct ResolvedTable {
  // A plan is made anew for each request. A query is a view's, and sees no CTE or column around it.
  // A source brings its own qualifiers.
  std::variant<RelationPtr, PlanPtr, sql::QueryPtr, Source> rows;
  // The full name. Its last parts, one or more, qualify the columns.
  sql::Name qualifier;
  // Replace the columns' own names, if there are any.
  std::vector<std::string> columnNames;
};

class TableResolver {
 public:
  virtual ~TableResolver() = default;
  // Throws when there is no such table. The analyzer adds the position to the message.
  virtual ResolvedTable resolve(const TableRequest& request) = 0;
};

class Routines;  // routines.h
struct Scope;

// The callee of a table function whose rows other code plans, as those of a DataFrame in a subquery.
struct PlannedRows : sql::Callee {
  std::function<PlanPtr(const Scope* outer)> plan;
};

struct AnalysisContext {
  FunctionContext functions;
  TableResolver* tables = nullptr;  // outlives the analysis; null when there are no tables
  Routines* routines = nullptr;     // likewise
  const Scope* outer = nullptr;     // while PlannedRows are planned
};

// The plan's output has no hidden columns, and its ids are distinct.
PlanPtr analyze(const sql::Query& query, const AnalysisContext& context);

Source analyzeRelation(const sql::Relation& relation, const AnalysisContext& context);
// The whole output of `plan`, under one qualifier.
Source sourceOf(PlanPtr plan, const sql::Name& qualifier = {});

// An expression over `columns`, to be used in a projection or filter of their plan. It may hold subqueries,
// but no aggregate, window or generator.
ExprPtr analyzeExpression(const sql::Expr& expr, const std::vector<ScopeColumn>& columns,
                          const AnalysisContext& context);
// As analyzeExpression, and the result is a boolean.
ExprPtr analyzeCondition(const sql::Expr& expr, const std::vector<ScopeColumn>& columns,
                         const AnalysisContext& context);
// An expression that is the same for all rows, as a literal.
ExprPtr analyzeConstant(const sql::Expr& expr, const AnalysisContext& context);

}  // namespace sandur::dialect
