#pragma once

#include <duckdb/parser/parsed_expression.hpp>
#include <duckdb/parser/result_modifier.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <functional>
#include <string>
#include <unordered_map>

#include "dialect/plan.h"
#include "engine/duck_trees.h"

namespace duckdb {
class DatabaseInstance;
}

namespace sandur::dialect {

using engine::duckCall;
using engine::duckConstant;
using engine::DuckExpr;
using engine::DuckSelect;

// `left` may be null.
DuckExpr duckAnd(DuckExpr left, DuckExpr right);
duckdb::OrderByNode duckOrder(const SortKey& key, DuckExpr expr);

// Turns the expressions of one statement into DuckDB's parsed trees.
class ExpressionLowering {
 public:
  struct Surroundings {
    std::function<DuckExpr(ColumnId)> column;
    std::function<DuckSelect(const Plan&)> subquery;
    std::function<bool()> seesOuterQuery;
  };

  ExpressionLowering(Surroundings surroundings, duckdb::DatabaseInstance& database);

  DuckExpr lower(const ExprPtr& expr);
  // first(), collect_list() and their like take the rows in `inputOrder`.
  DuckExpr lower(const Call& call, const std::vector<SortKey>& inputOrder);

 private:
  struct Lowered {
    DuckExpr tree;
    size_t size = 1;
    bool deterministic = true;
    bool hasSubquery = false;
  };
  struct Clauses {
    const Call& call;
    const std::vector<SortKey>& inputOrder;
  };
  struct Use {
    size_t count = 0;
    bool inLambda = false;
  };
  struct Template {
    DuckExpr tree;
    size_t size = 0;
    std::vector<Use> uses;  // of $1, $2...
  };

  DuckExpr lowerWhole(const Expr& expr, const Clauses* call);
  Lowered lowerNode(const Expr& expr, const Clauses* call);
  Lowered lowerCode(const Expr& expr, const Clauses* call);
  DuckExpr assemble(const Expr& expr, duckdb::vector<DuckExpr> args);
  const Template& templateOf(const std::string& code);
  // Gives the call's clauses to the aggregate and window calls in `tree`, and counts them.
  size_t applyClauses(DuckExpr& tree, const Clauses& clauses);
  void applyWindow(DuckExpr& tree, const Window& window);
  bool isAggregate(const std::string& function);
  void spend(size_t nodes);

  Surroundings surroundings_;
  duckdb::DatabaseInstance& database_;
  std::unordered_map<std::string, Template> templates_;
  std::unordered_map<ColumnId, std::string> parameters_;
  size_t variables_ = 0;
  size_t nodes_ = 0;
};

}  // namespace sandur::dialect
