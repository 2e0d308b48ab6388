#include "dialect/draws.h"

#include <algorithm>
#include <set>

#include "dialect/functions/definition.h"
#include "dialect/functions/values/random_numbers.h"
#include "dialect/row_order.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

using PlanKind = Plan::Kind;

Type bigint() { return Type::of(TypeKind::kLong); }

bool isSeededDraw(const Expr& node) { return !node.deterministic && !node.value.isNull(); }

bool hasSeededDraws(Plan& step) {
  bool found = false;
  forEachOwnExpr(step, [&](ExprPtr& expr) {
    found = found || (expr->args.empty() ? isSeededDraw(*expr) : anyNode(expr, isSeededDraw));
  });
  return found;
}

ExprPtr hashOf(std::vector<ExprPtr> values) { return operation(Op::kHash, std::move(values), bigint()); }

// Sums of floating-point numbers differ in their last digits from run to run, so those columns decide last.
std::vector<SortKey> keysOf(std::vector<Column> columns) {
  std::ranges::stable_partition(columns, [](const Column& column) { return !column.type.isFloating(); });
  std::vector<SortKey> keys;
  for (const Column& column : columns) {
    if (column.type.is(TypeKind::kNull)) continue;
    const bool plain = !column.type.isNested() && !column.type.is(TypeKind::kVariant);
    keys.push_back({plain ? columnRef(column) : hashOf({columnRef(column)})});
  }
  return keys;
}

// The same rows in an order that is the same in every run, which keeps any order that they were given. Null
// where threads decide the order, as after a join.
PlanPtr inSteadyOrder(const PlanPtr& plan) {
  if (plan->kind == PlanKind::kScan || plan->kind == PlanKind::kValues || plan->kind == PlanKind::kRange)
    return plan;
  Plan step = *plan;
  switch (step.kind) {
    case PlanKind::kSort: {
      // A sort by a row's number is only as steady as the rows that were numbered.
      const auto first = std::ranges::find(step.output, step.order[0].expr->column, &Column::id);
      if (first != step.output.end() && first->hidden && first->name.empty()) break;
      std::vector<Column> ties = step.output;
      std::erase_if(ties, [](const Column& column) { return column.hidden; });
      std::ranges::move(keysOf(std::move(ties)), std::back_inserter(step.order));
      return std::make_shared<const Plan>(std::move(step));
    }
    case PlanKind::kWindow:
      if (std::ranges::any_of(step.calls, [](const Call& call) {
            return !call.window->partition.empty() || !call.window->order.empty() ||
                   !(call.expr->is(Op::kRowNumber) || call.expr->is(Op::kRowPosition));
          })) {
        return nullptr;
      }
      break;
    case PlanKind::kProject:
    case PlanKind::kFilter:
    case PlanKind::kUnnest: {
      // A subquery is a join.
      const bool joins =
          std::ranges::any_of(step.exprs, hasSubquery) || (step.condition && hasSubquery(step.condition));
      if (joins && !isSorted(step)) return nullptr;
      break;
    }
    case PlanKind::kLimit:
    case PlanKind::kWith: break;
    default: return nullptr;
  }
  step.inputs.back() = inSteadyOrder(step.inputs.back());
  return step.inputs.back() ? std::make_shared<const Plan>(std::move(step)) : nullptr;
}

// The columns of its input that the step passes on or computes from. Rows that agree in them may swap draws.
std::vector<Column> columnsThatMatter(const Plan& step) {
  std::vector<Column> columns = step.inputs[0]->output;
  if (step.kind != PlanKind::kProject) return columns;
  std::set<ColumnId> read;
  for (const ExprPtr& expr : step.exprs) read.merge(freeColumns(expr));
  std::erase_if(columns, [&](const Column& column) { return !read.contains(column.id); });
  return columns;
}

// What tells one draw of a seed from the next.
struct Place {
  ExprPtr row;    // from 1
  ExprPtr outer;  // in a correlated subquery, a hash of what it reads from around it; else null
  bool inLambda = false;
};

ExprPtr drawAt(const ExprPtr& expr, const Place& place);

ExprPtr valueOfDraw(const Expr& draw, const Place& place) {
  const Op kind = draw.op;
  const ExprPtr seed = stringLiteral(std::to_string(draw.value.asInt()));
  if ((kind == Op::kRandomUniform || kind == Op::kRandomNormal) && !place.outer && !place.inLambda)
    return kernelCall({}, kind == Op::kRandomUniform ? "_nth_uniform" : "_nth_normal", {seed, place.row},
                      draw.type);
  if (kind == Op::kRandomText && !place.outer && !place.inLambda)
    return kernelCall({}, "_nth_text", {seed, place.row, draw.args[0]}, draw.type);

  const ExprPtr drawn =
      kernelCall({}, place.inLambda ? "_next_bits" : "_nth_bits",
                 {seed, place.row, place.outer ? place.outer : literal(valueOf(0), bigint())}, bigint());
  if (kind == Op::kRandomUuid || kind == Op::kRandomText) {
    const ExprPtr uuid = kernelCall({}, "_uuid_of", {drawn, literal(draw.value, bigint())}, draw.type);
    return kind == Op::kRandomUuid ? uuid : kernelCall({}, "_text_of", {uuid, draw.args[0]}, draw.type);
  }
  if (kind != Op::kShuffle)
    return kernelCall({}, kind == Op::kRandomUniform ? "_uniform_of" : "_normal_of", {drawn}, draw.type);
  const ExprPtr list = drawAt(draw.args[0], place);
  const ExprPtr places = kernelCall(
      {}, "_permutation_of", {drawn, operation(Op::kArraySize, {list}, bigint())}, Type::listOf(bigint()));
  return operation(Op::kElements, {list, places}, draw.type);
}

ExprPtr drawAt(const ExprPtr& expr, const Place& place) {
  return replaceNodes(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind == Expr::Kind::kLambda && !place.inLambda)
      return drawAt(node, {place.row, place.outer, true});
    return isSeededDraw(*node) ? valueOfDraw(*node, place) : nullptr;
  });
}

ExprPtr hashOfOuterColumns(const Plan& step) {
  std::vector<ExprPtr> columns;
  for (const ColumnId id : freeColumns(step)) columns.push_back(columnRef(id, {}));
  return columns.empty() ? nullptr : hashOf(std::move(columns));
}

}  // namespace

ExprPtr drawOf(Op op, std::vector<ExprPtr> operands, Type type, Value seed) {
  Expr draw = *operation(op, std::move(operands), std::move(type));
  draw.deterministic = false;
  draw.value = std::move(seed);
  return std::make_shared<const Expr>(std::move(draw));
}

PlanPtr withOtherSeeds(const PlanPtr& plan, int64_t shift) {
  Seeder seeder;
  seeder.shift_ = shift;
  return seeder.seeded(plan, shift);
}

PlanPtr Seeder::seeded(const PlanPtr& plan, int64_t seed) {
  next_ = scramble(seed);
  return visit(plan);
}

PlanPtr Seeder::visit(const PlanPtr& plan) {
  if (const auto found = seen_.find(plan); found != seen_.end()) return found->second;
  Plan step = *plan;
  for (PlanPtr& input : step.inputs) input = visit(input);
  bool changed = step.inputs != plan->inputs;
  forEachOwnExpr(step, [&](ExprPtr& expr) {
    if (expr->kind == Expr::Kind::kColumn || isLiteral(expr)) return;
    const ExprPtr before = std::exchange(expr, visit(expr));
    changed |= expr != before;
  });
  const PlanPtr result = changed ? std::make_shared<const Plan>(std::move(step)) : plan;
  return seen_[plan] = seen_[result] = result;
}

ExprPtr Seeder::visit(const ExprPtr& expr) {
  return replaceNodes(expr, [&](const ExprPtr& node) -> ExprPtr {
    const bool lacksSeed = !node->deterministic && (node->value.isNull() || shift_ != 0) && !node->kernel;
    if (!lacksSeed && !node->subquery) return nullptr;
    Expr copy = *node;
    for (ExprPtr& arg : copy.args) arg = visit(arg);
    if (copy.subquery) copy.subquery = visit(copy.subquery);
    if (lacksSeed)
      copy.value = valueOf(scramble(node->value.isNull() ? next_++ : node->value.asInt() ^ shift_));
    const bool changed = lacksSeed || copy.subquery != node->subquery || copy.args != node->args;
    return changed ? std::make_shared<const Expr>(std::move(copy)) : node;
  });
}

PlanPtr inputToNumber(const Plan& step) {
  const PlanPtr& input = step.inputs[0];
  const auto countsRows = [](const Call& call) { return call.expr->is(Op::kRowPosition); };
  if (std::ranges::none_of(step.calls, countsRows) || !freeColumns(step).empty()) return input;
  const PlanPtr steady = inSteadyOrder(input);
  return steady ? steady : sort(input, keysOf(input->output));
}

PlanPtr inputToLimit(const PlanPtr& input) {
  const Plan* source = input.get();
  while (source->kind == PlanKind::kProject || source->kind == PlanKind::kFilter)
    source = source->inputs[0].get();
  const bool grouped =
      source->kind == PlanKind::kDistinct || (source->kind == PlanKind::kAggregate && !source->keys.empty());
  return grouped ? sort(input, keysOf(input->output)) : input;
}

PlanPtr withNumberedDraws(const Plan& step) {
  Plan result = step;
  if (!hasSeededDraws(result)) return nullptr;
  if (step.kind == PlanKind::kJoin)
    fail(ErrorCode::kAnalysis, "A join's condition cannot hold a random value. Compute that in a subquery");
  Place place{.outer = hashOfOuterColumns(step)};
  if (step.kind == PlanKind::kValues) {
    for (size_t i = 0; i < result.rows.size(); ++i) {
      place.row = operation(Op::kIdentity, {literal(valueOf(i + 1), bigint())}, bigint());
      for (ExprPtr& cell : result.rows[i]) cell = drawAt(cell, place);
    }
    return std::make_shared<const Plan>(std::move(result));
  }
  PlanPtr& input = result.inputs[0];
  if (place.outer) {
    place.row = numberRows(input, {.order = keysOf(columnsThatMatter(step))});
  } else {
    const PlanPtr steady = inSteadyOrder(input);
    input = steady ? steady : sort(input, keysOf(columnsThatMatter(step)));
    place.row = numberRows(input, {});
    if (steady && isSorted(*steady)) input = sort(input, {{place.row}});
  }
  forEachOwnExpr(result, [&](ExprPtr& expr) { expr = drawAt(expr, place); });
  return std::make_shared<const Plan>(std::move(result));
}

}  // namespace sandur::dialect
