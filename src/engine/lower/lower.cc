#include "engine/lower/lower.h"

#include <algorithm>
#include <duckdb/parser/common_table_expression_info.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/query_node/set_operation_node.hpp>
#include <duckdb/parser/tableref/basetableref.hpp>
#include <duckdb/parser/tableref/emptytableref.hpp>
#include <duckdb/parser/tableref/expressionlistref.hpp>
#include <duckdb/parser/tableref/joinref.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <unordered_set>

#include "base/error.h"
#include "dialect/batch_calls.h"
#include "dialect/collation_keys.h"
#include "dialect/draws.h"
#include "dialect/functions/kernel.h"
#include "dialect/inlined_calls.h"
#include "dialect/keys.h"
#include "dialect/walk.h"
#include "engine/duck_types.h"
#include "engine/lower/correlated_steps.h"
#include "engine/lower/expression_lowering.h"
#include "engine/lower/filter_fences.h"
#include "engine/lower/hash_joins.h"
#include "engine/lower/select_builder.h"
#include "engine/native/batch_functions.h"
#include "engine/native/statement_kernels.h"

namespace sandur::engine {
namespace {

using duckdb::make_uniq;

duckdb::JoinType duckJoinType(dialect::JoinKind kind) {
  switch (kind) {
    case dialect::JoinKind::kLeft: return duckdb::JoinType::LEFT;
    case dialect::JoinKind::kRight: return duckdb::JoinType::RIGHT;
    case dialect::JoinKind::kFull: return duckdb::JoinType::OUTER;
    case dialect::JoinKind::kSemi: return duckdb::JoinType::SEMI;
    case dialect::JoinKind::kAnti: return duckdb::JoinType::ANTI;
    default: return duckdb::JoinType::INNER;
  }
}

class PlanLowering {
 public:
  PlanLowering(const RelationLowering& relations, duckdb::ClientContext& context)
      : relations_(relations),
        kernels_(StatementKernels::of(context)),
        expressions_({.column = [this](dialect::ColumnId id) { return builder_.reference(id); },
                      .subquery = [this](const dialect::Plan& plan) { return subquery(plan); },
                      .seesOuterQuery = [this] { return outerQueries_ > 0; }},
                     context) {}

  DuckSelectNode query(const dialect::Plan& plan) {
    OpenSelect input = open(plan);
    ColumnIds visible;
    for (const dialect::Column& column : plan.output) {
      if (!column.hidden) visible.push_back(column.id);
    }
    return builder_.select(input, visible);
  }

 private:
  DuckSelect subquery(const dialect::Plan& plan) {
    ++outerQueries_;
    DuckSelect statement = statementOf(query(plan));
    --outerQueries_;
    return statement;
  }

  OpenSelect open(const dialect::Plan& plan) {
    if (const dialect::PlanPtr inlined = dialect::withArgumentsComputed(plan)) return open(*inlined);
    if (const dialect::PlanPtr numbered = dialect::withNumberedDraws(plan)) return open(*numbered);
    if (const dialect::PlanPtr placed = dialect::withCallsInPlace(plan)) return open(*placed);
    if (const dialect::PlanPtr keyed = dialect::stepOverKeys(plan)) return open(*keyed);
    if (const dialect::PlanPtr bound = outerQueries_ > 0 ? withOuterColumnsBelow(plan) : nullptr)
      return open(*bound);
    switch (plan.kind) {
      case dialect::Plan::Kind::kScan: return builder_.named(relations_(plan.relation), idsOf(plan.output));
      case dialect::Plan::Kind::kValues: return openValues(plan);
      case dialect::Plan::Kind::kRange: return openRange(plan);
      case dialect::Plan::Kind::kProject: return openProject(plan);
      case dialect::Plan::Kind::kFilter: return openFilter(plan);
      case dialect::Plan::Kind::kJoin: return openJoin(plan);
      case dialect::Plan::Kind::kAggregate:
      case dialect::Plan::Kind::kWindow:
      case dialect::Plan::Kind::kUnnest: return openCalls(plan);
      case dialect::Plan::Kind::kMap: return openMap(plan);
      case dialect::Plan::Kind::kDistinct: return openDistinct(plan);
      case dialect::Plan::Kind::kSort: return openSort(plan);
      case dialect::Plan::Kind::kLimit:
      case dialect::Plan::Kind::kWith: return openModified(plan);
      case dialect::Plan::Kind::kSet: return openSet(plan);
      case dialect::Plan::Kind::kRecursion: fail(ErrorCode::kInternal, "A recursive table was not run");
      case dialect::Plan::Kind::kCteScan: break;
    }
    auto table = make_uniq<duckdb::BaseTableRef>();
    table->table_name = cteName(plan);
    return builder_.named(std::move(table), idsOf(plan.output));
  }

  static std::string cteName(const dialect::Plan& plan) { return fmt::format("#w{}", plan.cte); }

  OpenSelect inOrder(OpenSelect input, const dialect::Plan& plan) {
    return input.sorted ? std::move(input) : builder_.close(std::move(input), idsOf(plan.output));
  }

  OpenSelect openInAnyOrder(const dialect::Plan& plan) {
    OpenSelect input = open(plan);
    return {.from = std::move(input.from), .where = std::move(input.where)};
  }

  OpenSelect openValues(const dialect::Plan& plan) {
    if (plan.rows.size() > 1 && !plan.output.empty()) {
      auto list = make_uniq<duckdb::ExpressionListRef>();
      for (const dialect::Column& column : plan.output) {
        list->expected_names.push_back(positionalName(list->expected_names.size()));
        list->expected_types.push_back(toDuckType(column.type));
      }
      for (const auto& row : plan.rows) {
        auto& cells = list->values.emplace_back();
        for (const dialect::ExprPtr& cell : row) cells.push_back(expressions_.lower(cell));
      }
      return builder_.named(std::move(list), idsOf(plan.output));
    }
    if (plan.rows.size() > 1) fail(ErrorCode::kUnsupported, "Rows without columns are not supported");
    OpenSelect input{.from = make_uniq<duckdb::EmptyTableRef>()};
    if (plan.rows.empty()) input.where = duckConstant(duckdb::Value::BOOLEAN(false));
    if (plan.output.empty()) return input;
    Computed cells;
    for (size_t i = 0; i < plan.output.size(); ++i) {
      const dialect::Column& column = plan.output[i];
      cells[column.id] =
          expressions_.lower(plan.rows.empty() ? dialect::literal({}, column.type) : plan.rows[0][i]);
    }
    return builder_.close(std::move(input), idsOf(plan.output), std::move(cells));
  }

  OpenSelect openRange(const dialect::Plan& plan) {
    duckdb::vector<DuckExpr> args;
    for (const dialect::ExprPtr& arg : plan.exprs) args.push_back(expressions_.lower(arg));
    auto table = make_uniq<duckdb::TableFunctionRef>();
    table->function = make_uniq<duckdb::FunctionExpression>("range", std::move(args));
    table->column_name_alias = {positionalName(0)};
    return builder_.named(std::move(table), idsOf(plan.output));
  }

  OpenSelect openProject(const dialect::Plan& plan) {
    const dialect::Plan& below = *plan.inputs[0];
    OpenSelect input = open(below);
    // A new name costs nothing. But no two columns may share a source, as grouping sets tell them apart.
    std::unordered_set<dialect::ColumnId> unclaimed;
    for (const dialect::Column& column : below.output) unclaimed.insert(column.id);
    for (const dialect::Column& column : plan.output) unclaimed.erase(column.id);
    std::vector<size_t> renamed;
    std::vector<size_t> evaluated;
    for (size_t i = 0; i < plan.exprs.size(); ++i) {
      const dialect::Expr& expr = *plan.exprs[i];
      const bool isColumn = expr.kind == dialect::Expr::Kind::kColumn;
      if (isColumn && expr.column == plan.output[i].id) continue;
      (isColumn && unclaimed.erase(expr.column) > 0 ? renamed : evaluated).push_back(i);
    }
    // A subquery is a join, which may lose the order.
    if (!input.order.empty() && std::ranges::any_of(plan.exprs, dialect::hasSubquery)) {
      input.sorted = false;
    } else if (!evaluated.empty()) {
      input = inOrder(std::move(input), below);
    }
    for (const size_t i : renamed) {
      builder_.alias(plan.output[i].id, plan.exprs[i]->column);
      fences_.rename(plan.output[i].id, plan.exprs[i]->column);
    }
    if (evaluated.empty()) return input;
    Computed computed;
    for (const size_t i : evaluated) {
      DuckExpr value = expressions_.lower(plan.exprs[i]);
      const bool fenced = outerQueries_ == 0 && fences_.needsFence(plan.output[i].id, plan.exprs[i]);
      computed[plan.output[i].id] = fenced ? duckCall(kFenceFunction, std::move(value)) : std::move(value);
    }
    return builder_.close(std::move(input), idsOf(plan.output), std::move(computed));
  }

  OpenSelect openFilter(const dialect::Plan& plan) {
    OpenSelect input = open(*plan.inputs[0]);
    input.where = duckAnd(std::move(input.where), expressions_.lower(plan.condition));
    if (!input.order.empty() && dialect::hasSubquery(plan.condition)) input.sorted = false;
    return input;
  }

  DuckTable joinSide(const dialect::Plan& plan) {
    OpenSelect side = openInAnyOrder(plan);
    if (side.where || side.from->type == duckdb::TableReferenceType::EMPTY_FROM) {
      side = builder_.close(std::move(side), idsOf(plan.output));
    }
    return std::move(side.from);
  }

  OpenSelect openJoin(const dialect::Plan& plan) {
    if (const dialect::PlanPtr faster = asHashJoin(plan)) return open(*faster);
    const bool cross = plan.join == dialect::JoinKind::kInner && !plan.condition;
    auto table =
        make_uniq<duckdb::JoinRef>(cross ? duckdb::JoinRefType::CROSS : duckdb::JoinRefType::REGULAR);
    table->type = duckJoinType(plan.join);
    table->left = joinSide(*plan.inputs[0]);
    outerQueries_ += plan.lateral ? 1 : 0;
    table->right = joinSide(*plan.inputs[1]);
    outerQueries_ -= plan.lateral ? 1 : 0;
    if (plan.condition) {
      table->condition = expressions_.lower(plan.condition);
    } else if (!cross) {
      table->condition = duckConstant(duckdb::Value::BOOLEAN(true));
    }
    return {.from = std::move(table)};
  }

  OpenSelect openCalls(const dialect::Plan& plan) {
    OpenSelect input = open(*dialect::inputToNumber(plan));
    // An aggregation takes its rows from several threads, so the calls that need the order sort for
    // themselves.
    input.sorted |= plan.kind == dialect::Plan::Kind::kAggregate;
    input = inOrder(std::move(input), *plan.inputs[0]);
    Computed computed;
    for (const dialect::Call& call : plan.calls) computed[call.id] = expressions_.lower(call, input.order);
    if (plan.kind == dialect::Plan::Kind::kUnnest) {
      computed[plan.output.back().id] = duckCall("unnest", expressions_.lower(plan.exprs[0]));
    }
    const ColumnIds ids = idsOf(plan.output);
    auto node = builder_.select(input, ids, std::move(computed));
    duckdb::GroupingSet all;
    for (const dialect::ColumnId key : plan.keys) {
      all.insert(all.size());
      node->groups.group_expressions.push_back(builder_.reference(key));
    }
    for (const auto& set : plan.groupingSets) node->groups.grouping_sets.emplace_back(set.begin(), set.end());
    if (plan.groupingSets.empty() && !all.empty()) node->groups.grouping_sets.push_back(std::move(all));
    return builder_.nested(std::move(node), ids);
  }

  OpenSelect openMap(const dialect::Plan& plan) {
    const ColumnIds given = idsOf(plan.inputs[0]->output);
    // The optimizer may drop columns that only the function reads from a sort, but not from a projection.
    OpenSelect input = builder_.close(open(*plan.inputs[0]), given);
    DuckSelect rows = statementOf(builder_.select(input, given));
    return builder_.named(mappedRows(std::move(rows), kernels_.add(dialect::batchKernel(*plan.batch))),
                          idsOf(plan.output));
  }

  OpenSelect openDistinct(const dialect::Plan& plan) {
    return builder_.close(
        openInAnyOrder(*plan.inputs[0]), idsOf(plan.output), {},
        [](duckdb::SelectNode& node) { node.modifiers.push_back(make_uniq<duckdb::DistinctModifier>()); });
  }

  OpenSelect openSort(const dialect::Plan& plan) {
    OpenSelect input = openInAnyOrder(*plan.inputs[0]);
    ColumnIds ids = idsOf(plan.output);
    std::vector<dialect::SortKey> order = plan.order;
    Computed computed;
    for (dialect::SortKey& key : order) {
      key.expr = dialect::sortableValue(key.expr);
      if (key.expr->kind == dialect::Expr::Kind::kColumn &&
          std::ranges::find(ids, key.expr->column) != ids.end())
        continue;
      ids.push_back(dialect::newColumnId());
      computed[ids.back()] = expressions_.lower(key.expr);
      key.expr = dialect::columnRef(ids.back(), key.expr->type);
    }
    if (!computed.empty()) input = builder_.close(std::move(input), ids, std::move(computed));
    input.order = std::move(order);
    input.sorted = false;
    return input;
  }

  OpenSelect openModified(const dialect::Plan& plan) {
    DuckSelectNode definition = plan.kind == dialect::Plan::Kind::kWith ? query(*plan.inputs[0]) : nullptr;
    return builder_.close(open(*plan.inputs.back()), idsOf(plan.output), {}, [&](duckdb::SelectNode& node) {
      if (definition) {
        auto cte = make_uniq<duckdb::CommonTableExpressionInfo>();
        cte->query = statementOf(std::move(definition));
        node.cte_map.map[cteName(plan)] = std::move(cte);
        return;
      }
      auto modifier = make_uniq<duckdb::LimitModifier>();
      if (plan.limit) modifier->limit = duckConstant(duckdb::Value::BIGINT(*plan.limit));
      if (plan.offset > 0) modifier->offset = duckConstant(duckdb::Value::BIGINT(plan.offset));
      if (plan.limit || plan.offset > 0) node.modifiers.push_back(std::move(modifier));
    });
  }

  OpenSelect openSet(const dialect::Plan& plan) {
    auto node = make_uniq<duckdb::SetOperationNode>();
    node->setop_type = plan.set == dialect::SetKind::kUnion       ? duckdb::SetOperationType::UNION
                       : plan.set == dialect::SetKind::kIntersect ? duckdb::SetOperationType::INTERSECT
                                                                  : duckdb::SetOperationType::EXCEPT;
    node->setop_all = plan.all;
    for (const dialect::PlanPtr& input : plan.inputs) node->children.push_back(query(*input));
    return builder_.nested(std::move(node), idsOf(plan.output));
  }

  const RelationLowering& relations_;
  StatementKernels& kernels_;
  ExpressionLowering expressions_;
  SelectBuilder builder_{expressions_};
  FilterFences fences_;
  size_t outerQueries_ = 0;  // around the subquery or lateral input that is being lowered
};

}  // namespace

duckdb::unique_ptr<duckdb::SelectStatement> lower(const dialect::PlanPtr& plan,
                                                  const RelationLowering& relations,
                                                  duckdb::ClientContext& context) {
  return statementOf(PlanLowering(relations, context).query(*plan));
}

}  // namespace sandur::engine
