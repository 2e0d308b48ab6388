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
class ClientContext;
}

namespace sandur::engine {

// `left` may be null.
DuckExpr duckAnd(DuckExpr left, DuckExpr right);
duckdb::OrderByNode duckOrder(const dialect::SortKey& key, DuckExpr expr);

// Turns the expressions of one statement into DuckDB's parsed trees.
class ExpressionLowering {
 public:
  struct Surroundings {
    std::function<DuckExpr(dialect::ColumnId)> column;
    std::function<DuckSelect(const dialect::Plan&)> subquery;
    std::function<bool()> seesOuterQuery;
  };

  ExpressionLowering(Surroundings surroundings, duckdb::ClientContext& context);

  DuckExpr lower(const dialect::ExprPtr& expr);
  // first(), collect_list() and their like take the rows in `inputOrder`.
  DuckExpr lower(const dialect::Call& call, const std::vector<dialect::SortKey>& inputOrder);

 private:
  struct Lowered {
    DuckExpr tree;
    size_t size = 1;
    bool deterministic = true;
    bool hasSubquery = false;
  };
  struct Clauses {
    const dialect::Call& call;
    const std::vector<dialect::SortKey>& inputOrder;
  };
  struct Use {
    size_t count = 0;
    bool inLambda = false;
  };
  // A tree with a placeholder for each use of an argument.
  struct Template {
    DuckExpr tree;
    size_t size = 0;
    std::vector<Use> uses;  // of $1, $2...
  };

  DuckExpr lowerWhole(const dialect::Expr& expr, const Clauses* call);
  Lowered lowerNode(const dialect::Expr& expr, const Clauses* call);
  Lowered fill(const Template& form, const dialect::Expr& expr, const Clauses* call);
  DuckExpr assemble(const dialect::Expr& expr, duckdb::vector<DuckExpr> args);
  const Template& parsed(const std::string& spelling);
  Template bodyOf(const dialect::Expr& composition);
  static Template measured(DuckExpr tree);
  // Gives the call's clauses to the aggregate and window calls in `tree`, and counts them.
  size_t applyClauses(DuckExpr& tree, const Clauses& clauses);
  void applyWindow(DuckExpr& tree, const dialect::Window& window);
  bool isAggregate(const std::string& function);
  void spend(size_t nodes);

  Surroundings surroundings_;
  duckdb::ClientContext& context_;
  std::unordered_map<std::string, Template> templates_;
  std::unordered_map<dialect::ColumnId, std::string> parameters_;  // of lambdas
  std::vector<dialect::ColumnId> standIns_;  // of the composition whose body is being lowered
  size_t variables_ = 0;
  size_t nodes_ = 0;
};

}  // namespace sandur::engine
