#include "engine/lower/expression_lowering.h"

#include <algorithm>

#include <duckdb/catalog/catalog.hpp>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/parser/expression/cast_expression.hpp>
#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/expression/conjunction_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/expression/lambda_expression.hpp>
#include <duckdb/parser/expression/parameter_expression.hpp>
#include <duckdb/parser/expression/subquery_expression.hpp>
#include <duckdb/parser/expression/window_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/parser.hpp>

#include "base/error.h"
#include "base/strings.h"
#include "dialect/collation_keys.h"
#include "dialect/keys.h"
#include "dialect/operations.h"
#include "engine/duck_types.h"
#include "engine/lower/lambda_captures.h"
#include "engine/lower/spellings.h"
#include "engine/native/statement_kernels.h"

namespace sandur::engine {
namespace {

using duckdb::ExpressionClass;
using duckdb::make_uniq;

// Past this many repeated nodes, an argument is computed once and named. Below it, copies run faster.
constexpr size_t kMaxRepeatedNodes = 200;
constexpr size_t kMaxLoweredNodes = 10'000'000;

void forEachChild(DuckExpr& tree, const std::function<void(DuckExpr&)>& visit) {
  duckdb::ParsedExpressionIterator::EnumerateChildren(*tree, visit);
}

std::optional<size_t> argumentIndex(const DuckExpr& tree) {
  if (tree->GetExpressionClass() != ExpressionClass::PARAMETER) return std::nullopt;
  return parseNumber<size_t>(tree->Cast<duckdb::ParameterExpression>().identifier).value() - 1;
}

DuckExpr placeholderFor(size_t index) {
  auto placeholder = make_uniq<duckdb::ParameterExpression>();
  placeholder->identifier = std::to_string(index + 1);
  return placeholder;
}

void substitute(DuckExpr& tree, const std::function<DuckExpr(size_t)>& argument) {
  if (const auto index = argumentIndex(tree)) {
    std::string name = tree->GetAlias();  // as in struct_pack(f0 := $1)
    tree = argument(*index);
    tree->SetAlias(std::move(name));
  } else {
    forEachChild(tree, [&](DuckExpr& child) { substitute(child, argument); });
    if (tree->GetExpressionClass() != ExpressionClass::CONJUNCTION) return;
    // This flattens the chain. Only then does DuckDB find a join key that all branches of an OR share.
    auto& chain = tree->Cast<duckdb::ConjunctionExpression>();
    for (DuckExpr& operand : std::exchange(chain.children, {})) chain.AddExpression(std::move(operand));
  }
}

duckdb::WindowBoundary duckBoundary(dialect::FrameBound::Kind kind, bool rows) {
  using enum duckdb::WindowBoundary;
  switch (kind) {
    case dialect::FrameBound::Kind::kUnboundedPreceding: return UNBOUNDED_PRECEDING;
    case dialect::FrameBound::Kind::kPreceding: return rows ? EXPR_PRECEDING_ROWS : EXPR_PRECEDING_RANGE;
    case dialect::FrameBound::Kind::kCurrentRow: return rows ? CURRENT_ROW_ROWS : CURRENT_ROW_RANGE;
    case dialect::FrameBound::Kind::kFollowing: return rows ? EXPR_FOLLOWING_ROWS : EXPR_FOLLOWING_RANGE;
    default: return UNBOUNDED_FOLLOWING;
  }
}

bool dependsOnOrder(const duckdb::FunctionExpression& aggregate) {
  const std::string& name = aggregate.function_name;
  return !aggregate.distinct && (name == "list" || name == "first" || name == "last");
}

DuckExpr asWindowCall(duckdb::FunctionExpression& aggregate) {
  auto call = make_uniq<duckdb::WindowExpression>(duckdb::ExpressionType::WINDOW_AGGREGATE, "", "",
                                                  aggregate.function_name);
  call->SetAlias(aggregate.GetAlias());
  call->children = std::move(aggregate.children);
  call->filter_expr = std::move(aggregate.filter);
  call->distinct = aggregate.distinct;
  if (aggregate.order_bys) call->arg_orders = std::move(aggregate.order_bys->orders);
  return call;
}

}  // namespace

DuckExpr duckAnd(DuckExpr left, DuckExpr right) {
  if (!left) return right;
  return make_uniq<duckdb::ConjunctionExpression>(duckdb::ExpressionType::CONJUNCTION_AND, std::move(left),
                                                  std::move(right));
}

duckdb::OrderByNode duckOrder(const dialect::SortKey& key, DuckExpr expr) {
  return {key.descending ? duckdb::OrderType::DESCENDING : duckdb::OrderType::ASCENDING,
          key.nullsFirst ? duckdb::OrderByNullType::NULLS_FIRST : duckdb::OrderByNullType::NULLS_LAST,
          std::move(expr)};
}

ExpressionLowering::ExpressionLowering(Surroundings surroundings, duckdb::ClientContext& context)
    : surroundings_(std::move(surroundings)), context_(context) {}

DuckExpr ExpressionLowering::lower(const dialect::ExprPtr& expr) { return lowerWhole(*expr, nullptr); }

DuckExpr ExpressionLowering::lower(const dialect::Call& call,
                                   const std::vector<dialect::SortKey>& inputOrder) {
  const Clauses clauses{call, inputOrder};
  return lowerWhole(*call.expr, &clauses);
}

DuckExpr ExpressionLowering::lowerWhole(const dialect::Expr& expr, const Clauses* call) {
  DuckExpr tree = lowerNode(expr, call).tree;
  if (surroundings_.seesOuterQuery()) passColumnsToLambdas(tree, variables_);
  return tree;
}

ExpressionLowering::Lowered ExpressionLowering::lowerNode(const dialect::Expr& expr, const Clauses* call) {
  switch (expr.kind) {
    case dialect::Expr::Kind::kOperation: return fill(parsed(spellOperation(expr)), expr, call);
    case dialect::Expr::Kind::kKernel:
      return fill(parsed(spellKernel(expr, StatementKernels::of(context_).add(expr.kernel))), expr, call);
    case dialect::Expr::Kind::kComposition: return fill(bodyOf(expr), expr, call);
    default: break;
  }
  if (const dialect::ExprPtr keyed = dialect::inSubqueryOverKeys(expr)) return lowerNode(*keyed, call);
  spend(1);
  for (const dialect::ColumnId parameter : expr.parameters)
    parameters_[parameter] = fmt::format("#p{}", parameter);
  Lowered result{.deterministic = expr.deterministic, .hasSubquery = expr.subquery != nullptr};
  duckdb::vector<DuckExpr> args;
  for (const dialect::ExprPtr& arg : expr.args) {
    Lowered lowered = lowerNode(*arg, call);
    result.size += lowered.size;
    result.deterministic &= lowered.deterministic;
    result.hasSubquery |= lowered.hasSubquery;
    args.push_back(std::move(lowered.tree));
  }
  result.tree = assemble(expr, std::move(args));
  return result;
}

DuckExpr ExpressionLowering::assemble(const dialect::Expr& expr, duckdb::vector<DuckExpr> args) {
  switch (expr.kind) {
    case dialect::Expr::Kind::kLiteral:
      return duckConstant(toDuckValue(expr.value, expr.type, toDuckType(expr.type)));
    case dialect::Expr::Kind::kColumn:
      if (const auto found = std::ranges::find(standIns_, expr.column); found != standIns_.end())
        return placeholderFor(found - standIns_.begin());
      if (!parameters_.contains(expr.column)) return surroundings_.column(expr.column);
      return make_uniq<duckdb::ColumnRefExpression>(parameters_[expr.column]);
    case dialect::Expr::Kind::kStruct:
      for (size_t i = 0; i < args.size(); ++i) args[i] = namedField(std::move(args[i]), i);
      return make_uniq<duckdb::FunctionExpression>("struct_pack", std::move(args));
    case dialect::Expr::Kind::kField: return fieldOf(std::move(args[0]), expr.index);
    case dialect::Expr::Kind::kCast:
      return make_uniq<duckdb::CastExpression>(toDuckType(expr.type), std::move(args[0]));
    case dialect::Expr::Kind::kLambda: {
      duckdb::vector<std::string> names;
      for (const dialect::ColumnId parameter : expr.parameters) names.push_back(parameters_[parameter]);
      return make_uniq<duckdb::LambdaExpression>(std::move(names), std::move(args[0]));
    }
    default: break;
  }
  auto subquery = make_uniq<duckdb::SubqueryExpression>();
  subquery->subquery = surroundings_.subquery(*expr.subquery);
  subquery->subquery_type =
      expr.kind == dialect::Expr::Kind::kExists ? duckdb::SubqueryType::EXISTS : duckdb::SubqueryType::SCALAR;
  if (expr.kind == dialect::Expr::Kind::kInSubquery) {
    subquery->subquery_type = duckdb::SubqueryType::ANY;
    subquery->comparison_type = duckdb::ExpressionType::COMPARE_EQUAL;
    subquery->child =
        args.size() == 1 ? std::move(args[0]) : make_uniq<duckdb::FunctionExpression>("row", std::move(args));
  }
  return subquery;
}

ExpressionLowering::Lowered ExpressionLowering::fill(const Template& form, const dialect::Expr& expr,
                                                     const Clauses* call) {
  if (form.uses.size() > expr.args.size())
    fail(ErrorCode::kInternal, "Too few operands for {}", form.tree->ToString());
  spend(form.size);
  Lowered result{.tree = form.tree->Copy(), .size = form.size, .deterministic = expr.deterministic};
  const bool scalar = !dialect::readsManyRows(expr);
  if (!scalar && (!call || applyClauses(result.tree, *call) == 0)) {
    fail(ErrorCode::kInternal, "{} is not an aggregate or window call", form.tree->ToString());
  }

  // Variables are bound by a lambda, and DuckDB takes no subquery or aggregate inside one.
  std::vector<Use> uses = form.uses;
  std::vector<Lowered> args(uses.size());
  std::vector<bool> once(uses.size());
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i].count == 0) continue;
    args[i] = lowerNode(*expr.args[i], scalar ? call : nullptr);
    const bool repeated = uses[i].count > 1 || uses[i].inLambda;
    once[i] = !call && expr.args[i]->kind != dialect::Expr::Kind::kLambda &&
              ((repeated && !args[i].deterministic) || (uses[i].inLambda && args[i].hasSubquery) ||
               (args[i].size > 1 && args[i].size * (uses[i].count - 1) > kMaxRepeatedNodes));
  }
  duckdb::vector<DuckExpr> values;
  const bool binds = std::ranges::find(once, true) != once.end();
  const std::string variable = binds ? fmt::format("#v{}", ++variables_) : "";
  for (size_t i = 0; i < uses.size(); ++i) {
    result.deterministic &= args[i].deterministic;
    result.hasSubquery |= args[i].hasSubquery;
    if (once[i] || (binds && args[i].hasSubquery)) {
      values.push_back(namedField(std::move(args[i].tree), i));
      args[i].tree = fieldOf(make_uniq<duckdb::ColumnRefExpression>(variable), i);
      result.size += std::exchange(args[i].size, 1);
    }
    result.size += args[i].size * uses[i].count;
  }
  substitute(result.tree, [&](size_t i) {
    if (--uses[i].count == 0) return std::move(args[i].tree);
    spend(args[i].size);
    return args[i].tree->Copy();
  });
  if (binds) result.tree = withVariable(variable, std::move(values), std::move(result.tree));
  // The binder drops a cast that changes nothing. A composition's body has its cast already.
  if (!expr.type.is(TypeKind::kBoolean) && expr.kind != dialect::Expr::Kind::kComposition) {
    result.tree = make_uniq<duckdb::CastExpression>(toDuckType(expr.type), std::move(result.tree));
  }
  return result;
}

const ExpressionLowering::Template& ExpressionLowering::parsed(const std::string& spelling) {
  Template& form = templates_[spelling];
  if (!form.tree) form = measured(std::move(duckdb::Parser::ParseExpressionList(spelling).front()));
  return form;
}

ExpressionLowering::Template ExpressionLowering::bodyOf(const dialect::Expr& composition) {
  std::vector<dialect::ColumnId> around = std::exchange(standIns_, composition.parameters);
  DuckExpr body = lowerNode(*composition.args.back(), nullptr).tree;
  standIns_ = std::move(around);
  return measured(std::move(body));
}

ExpressionLowering::Template ExpressionLowering::measured(DuckExpr tree) {
  Template form{.tree = std::move(tree)};
  const std::function<void(DuckExpr&, bool)> measure = [&](DuckExpr& node, bool inLambda) {
    // A place in a spelling would be read as one in the user's statement.
    node->SetQueryLocation({});
    if (const auto index = argumentIndex(node)) {
      if (*index >= form.uses.size()) form.uses.resize(*index + 1);
      ++form.uses[*index].count;
      form.uses[*index].inLambda |= inLambda;
      return;
    }
    // Nearly all casts are dropped when the tree is bound.
    if (node->GetExpressionClass() != ExpressionClass::CAST) ++form.size;
    inLambda |= node->GetExpressionClass() == ExpressionClass::LAMBDA;
    forEachChild(node, [&](DuckExpr& child) { measure(child, inLambda); });
  };
  measure(form.tree, false);
  return form;
}

size_t ExpressionLowering::applyClauses(DuckExpr& tree, const Clauses& clauses) {
  const dialect::Call& call = clauses.call;
  if (tree->GetExpressionClass() == ExpressionClass::FUNCTION) {
    auto& function = tree->Cast<duckdb::FunctionExpression>();
    if (isAggregate(function.function_name)) {
      function.distinct |= call.distinct;
      if (call.filter) function.filter = duckAnd(std::move(function.filter), lower(call.filter));
      if (!call.window) {
        if (!dependsOnOrder(function)) return 1;
        for (const dialect::SortKey& key : clauses.inputOrder)
          function.order_bys->orders.push_back(duckOrder(key, lower(key.expr)));
        return 1;
      }
      tree = asWindowCall(function);
    }
  }
  if (tree->GetExpressionClass() == ExpressionClass::WINDOW && call.window) {
    applyWindow(tree, *call.window);
    return 1;
  }
  size_t count = 0;
  forEachChild(tree, [&](DuckExpr& child) { count += applyClauses(child, clauses); });
  return count;
}

void ExpressionLowering::applyWindow(DuckExpr& tree, const dialect::Window& window) {
  auto& call = tree->Cast<duckdb::WindowExpression>();
  for (const dialect::ExprPtr& key : window.partition)
    call.partitions.push_back(lower(dialect::sortableValue(key)));
  for (const dialect::SortKey& key : window.order)
    call.orders.push_back(duckOrder(key, lower(dialect::sortableValue(key.expr))));
  call.start = duckBoundary(window.start.kind, window.rows);
  call.end = duckBoundary(window.end.kind, window.rows);
  if (window.start.offset) call.start_expr = lower(window.start.offset);
  if (window.end.offset) call.end_expr = lower(window.end.offset);
}

bool ExpressionLowering::isAggregate(const std::string& function) {
  const auto transaction = duckdb::CatalogTransaction::GetSystemTransaction(*context_.db);
  const auto entry = duckdb::Catalog::GetSystemCatalog(*context_.db)
                         .GetSchema(transaction, DEFAULT_SCHEMA)
                         .GetEntry(transaction, duckdb::CatalogType::AGGREGATE_FUNCTION_ENTRY, function);
  return entry && entry->type == duckdb::CatalogType::AGGREGATE_FUNCTION_ENTRY;
}

void ExpressionLowering::spend(size_t nodes) {
  nodes_ += nodes;
  if (nodes_ > kMaxLoweredNodes) {
    fail(ErrorCode::kLimit, "The statement's expressions have more than {} parts. Split it into several.",
         kMaxLoweredNodes);
  }
}

}  // namespace sandur::engine
