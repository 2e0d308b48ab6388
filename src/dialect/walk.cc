#include "dialect/walk.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include "dialect/functions/kernel.h"
#include "dialect/operations.h"

// An expression may hold one node many times, so these walks remember what they have seen.
namespace sandur::dialect {
namespace {

class ColumnUse {
 public:
  void add(const ExprPtr& expr) {
    if (!expr) return;
    anyNode(expr, [&](const Expr& node) {
      if (node.kind == Expr::Kind::kColumn) read_.insert(node.column);
      defined_.insert(node.parameters.begin(), node.parameters.end());
      if (node.subquery && plans_.insert(node.subquery.get()).second) add(*node.subquery);
      return false;
    });
  }

  void add(const Plan& plan) {
    for (const Column& column : plan.output) defined_.insert(column.id);
    for (const PlanPtr& input : plan.inputs) add(*input);
    for (const auto& row : plan.rows) {
      for (const ExprPtr& cell : row) add(cell);
    }
    for (const ExprPtr& expr : plan.exprs) add(expr);
    for (const SortKey& key : plan.order) add(key.expr);
    for (Call call : plan.calls) forEachExpr(call, [&](ExprPtr& expr) { add(expr); });
    add(plan.condition);
  }

  std::set<ColumnId> free() && {
    std::erase_if(read_, [&](ColumnId id) { return defined_.contains(id); });
    return std::move(read_);
  }

 private:
  std::set<ColumnId> read_;
  std::unordered_set<ColumnId> defined_;
  std::unordered_set<const Plan*> plans_;
};

class ExprComparison {
 public:
  bool same(const Expr& a, const Expr& b) {
    if (a.kind != b.kind || a.args.size() != b.args.size() || a.op != b.op ||
        a.ignoresNulls != b.ignoresNulls || a.index != b.index ||
        a.parameters.size() != b.parameters.size() || !a.deterministic || !b.deterministic ||
        !sameShape(a.type, b.type) || a.value != b.value) {
      return false;
    }
    if (a.kernel != b.kernel && *a.kernel != *b.kernel) return false;
    if (a.kind == Expr::Kind::kColumn) return same(a.column, b.column);
    if (equal_.contains({&a, &b})) return true;
    for (size_t i = 0; i < a.parameters.size(); ++i) paired_.emplace(a.parameters[i], b.parameters[i]);
    if (!same(a.args, b.args) || !same(a.subquery, b.subquery)) return false;
    equal_.emplace(&a, &b);
    return true;
  }

 private:
  bool same(ColumnId a, ColumnId b) const { return a == b || paired_.contains({a, b}); }

  template <typename Node>
  bool same(const std::shared_ptr<const Node>& a, const std::shared_ptr<const Node>& b) {
    return a && b ? same(*a, *b) : a == b;
  }

  template <typename Item>
  bool same(const std::vector<Item>& a, const std::vector<Item>& b) {
    return std::ranges::equal(a, b, [this](const Item& x, const Item& y) { return this->same(x, y); });
  }

  bool same(const SortKey& a, const SortKey& b) {
    return a.descending == b.descending && a.nullsFirst == b.nullsFirst && same(a.expr, b.expr);
  }

  bool same(const FrameBound& a, const FrameBound& b) { return a.kind == b.kind && same(a.offset, b.offset); }

  bool same(const Window& a, const Window& b) {
    return a.rows == b.rows && same(a.partition, b.partition) && same(a.order, b.order) &&
           same(a.start, b.start) && same(a.end, b.end);
  }

  bool same(const Call& a, const Call& b) {
    return a.distinct == b.distinct && same(a.expr, b.expr) && same(a.filter, b.filter) &&
           (a.window && b.window ? same(*a.window, *b.window) : !a.window && !b.window);
  }

  bool same(const Plan& a, const Plan& b) {
    const auto options = [](const Plan& plan) {
      return std::tie(plan.kind, plan.relation, plan.join, plan.groupingSets, plan.limit, plan.offset,
                      plan.set, plan.all, plan.batch, plan.recursionLimits);
    };
    if (options(a) != options(b) || a.output.size() != b.output.size()) return false;
    if (a.kind == Plan::Kind::kWith || a.kind == Plan::Kind::kRecursion) paired_.emplace(a.cte, b.cte);
    if (!same(a.cte, b.cte) || !same(a.inputs, b.inputs) || !same(a.rows, b.rows) ||
        !same(a.exprs, b.exprs) || !same(a.condition, b.condition) || !same(a.keys, b.keys) ||
        !same(a.calls, b.calls) || !same(a.order, b.order)) {
      return false;
    }
    for (size_t i = 0; i < a.output.size(); ++i) paired_.emplace(a.output[i].id, b.output[i].id);
    return true;
  }

  std::set<std::pair<ColumnId, ColumnId>> paired_;  // what each side defines in the same place
  std::set<std::pair<const Expr*, const Expr*>> equal_;
};

bool anyOwnNode(const Plan& step, const std::function<bool(const Expr&)>& test) {
  const auto holds = [&](const ExprPtr& expr) {
    return expr && (expr->args.empty() ? test(*expr) : anyNode(expr, test));
  };
  bool found =
      std::ranges::any_of(step.exprs, holds) || holds(step.condition) ||
      std::ranges::any_of(step.order, holds, &SortKey::expr) ||
      std::ranges::any_of(step.rows, [&](const auto& row) { return std::ranges::any_of(row, holds); });
  for (Call call : step.calls) forEachExpr(call, [&](ExprPtr& expr) { found = found || holds(expr); });
  return found;
}

}  // namespace

bool anyNode(const ExprPtr& expr, const std::function<bool(const Expr&)>& test) {
  std::unordered_set<const Expr*> seen;
  std::vector<const Expr*> open{expr.get()};
  while (!open.empty()) {
    const Expr& node = *open.back();
    open.pop_back();
    if (test(node)) return true;
    for (const ExprPtr& arg : node.args) {
      if (seen.insert(arg.get()).second) open.push_back(arg.get());
    }
  }
  return false;
}

bool hasSubquery(const ExprPtr& expr) {
  return anyNode(expr, [](const Expr& node) { return node.subquery != nullptr; });
}

bool isDeterministic(const ExprPtr& expr) {
  return !anyNode(expr, [](const Expr& node) { return !node.deterministic; });
}

std::vector<PlanPtr> subqueriesOf(const Plan& step) {
  std::vector<PlanPtr> subqueries;
  anyOwnNode(step, [&](const Expr& node) {
    if (node.subquery) subqueries.push_back(node.subquery);
    return false;
  });
  return subqueries;
}

bool anyStep(const Plan& plan, const std::function<bool(const Plan&)>& test) {
  std::unordered_set<const Plan*> seen;
  std::vector<const Plan*> open{&plan};
  while (!open.empty()) {
    const Plan& step = *open.back();
    open.pop_back();
    if (test(step)) return true;
    std::vector<PlanPtr> below = subqueriesOf(step);
    below.insert(below.end(), step.inputs.begin(), step.inputs.end());
    for (const PlanPtr& next : below) {
      if (seen.insert(next.get()).second) open.push_back(next.get());
    }
  }
  return false;
}

bool isDeterministic(const Plan& plan) {
  return !anyStep(plan, [](const Plan& step) {
    return anyOwnNode(step, [](const Expr& node) { return !node.deterministic; });
  });
}

std::set<ColumnId> freeColumns(const ExprPtr& expr) {
  ColumnUse use;
  use.add(expr);
  return std::move(use).free();
}

std::set<ColumnId> freeColumns(const Plan& plan) {
  ColumnUse use;
  use.add(plan);
  return std::move(use).free();
}

std::vector<ExprPtr> conjunctsOf(const ExprPtr& condition) {
  if (!condition->is(Op::kAnd)) return {condition};
  std::vector<ExprPtr> conjuncts;
  for (const ExprPtr& operand : condition->args)
    std::ranges::copy(conjunctsOf(operand), std::back_inserter(conjuncts));
  return conjuncts;
}

bool sameExpr(const ExprPtr& a, const ExprPtr& b) { return ExprComparison().same(*a, *b); }

ExprPtr replaceNodes(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replacement) {
  std::unordered_map<const Expr*, ExprPtr> done;
  const std::function<ExprPtr(const ExprPtr&)> rewrite = [&](const ExprPtr& node) {
    if (const auto found = done.find(node.get()); found != done.end()) return found->second;
    ExprPtr result = replacement(node);
    if (!result) {
      Expr copy = *node;
      std::ranges::transform(node->args, copy.args.begin(), rewrite);
      result = node;
      if (copy.args != node->args) result = std::make_shared<const Expr>(std::move(copy));
    }
    return done[node.get()] = result;
  };
  return rewrite(expr);
}

void forEachExpr(Call& call, const std::function<void(ExprPtr&)>& visit) {
  visit(call.expr);
  if (call.filter) visit(call.filter);
  if (!call.window) return;
  for (ExprPtr& key : call.window->partition) visit(key);
  for (SortKey& key : call.window->order) visit(key.expr);
  for (FrameBound* bound : {&call.window->start, &call.window->end}) {
    if (bound->offset) visit(bound->offset);
  }
}

void forEachOwnExpr(Plan& step, const std::function<void(ExprPtr&)>& visit) {
  for (auto& row : step.rows) std::ranges::for_each(row, visit);
  std::ranges::for_each(step.exprs, visit);
  if (step.condition) visit(step.condition);
  for (Call& call : step.calls) forEachExpr(call, visit);
  for (SortKey& key : step.order) visit(key.expr);
}

}  // namespace sandur::dialect
