#include "engine/dialect/walk.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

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

  std::set<ColumnId> free() && {
    std::erase_if(read_, [&](ColumnId id) { return defined_.contains(id); });
    return std::move(read_);
  }

 private:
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

  std::set<ColumnId> read_;
  std::unordered_set<ColumnId> defined_;
  std::unordered_set<const Plan*> plans_;
};

class ExprComparison {
 public:
  bool same(const Expr& a, const Expr& b) {
    if (a.kind != b.kind || a.args.size() != b.args.size() || a.code != b.code || a.index != b.index ||
        a.subquery != b.subquery || a.parameters.size() != b.parameters.size() || !a.deterministic ||
        !b.deterministic || !sameShape(a.type, b.type) || a.value != b.value) {
      return false;
    }
    if (a.kind == Expr::Kind::kColumn)
      return a.column == b.column || parameters_.contains({a.column, b.column});
    if (equal_.contains({&a, &b})) return true;
    for (size_t i = 0; i < a.parameters.size(); ++i) parameters_.emplace(a.parameters[i], b.parameters[i]);
    for (size_t i = 0; i < a.args.size(); ++i) {
      if (!same(*a.args[i], *b.args[i])) return false;
    }
    equal_.emplace(&a, &b);
    return true;
  }

 private:
  std::set<std::pair<ColumnId, ColumnId>> parameters_;
  std::set<std::pair<const Expr*, const Expr*>> equal_;
};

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

std::set<ColumnId> freeColumns(const ExprPtr& expr) {
  ColumnUse use;
  use.add(expr);
  return std::move(use).free();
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
      result = copy.args == node->args ? node : std::make_shared<const Expr>(std::move(copy));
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
}

}  // namespace sandur::dialect
