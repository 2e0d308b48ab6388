#include "serve/connect/plan/window_order.h"

#include <algorithm>
#include <set>

#include "dialect/row_order.h"
#include "engine/catalog/relations.h"

namespace sandur::connect {
namespace {

using dialect::Plan;
using dialect::PlanPtr;

bool readsOnlyLocalRows(const Plan& plan) {
  std::set<const Plan*> seen;
  for (std::vector<const Plan*> left{&plan}; !left.empty();) {
    const Plan* step = left.back();
    left.pop_back();
    if (step->relation && dynamic_cast<const engine::StoredRelation*>(step->relation.get()) == nullptr)
      return false;
    for (const PlanPtr& input : step->inputs) {
      if (seen.insert(input.get()).second) left.push_back(input.get());
    }
  }
  return true;
}

PlanPtr sortedByWindow(const PlanPtr& step) {
  const dialect::Window& window = *step->calls.back().window;
  if (window.partition.empty() || !readsOnlyLocalRows(*step)) return step;
  std::vector<dialect::SortKey> order;
  order.reserve(window.partition.size() + window.order.size() + 1);
  for (const dialect::ExprPtr& key : window.partition) order.push_back({key});
  order.insert(order.end(), window.order.begin(), window.order.end());
  PlanPtr rows = step;
  order.push_back({dialect::numberRows(rows, {})});
  return dialect::keep(dialect::sort(rows, std::move(order)), step->output);
}

}  // namespace

PlanPtr inOrderOfLastWindow(const PlanPtr& plan) {
  using enum Plan::Kind;
  if (plan->kind == kWindow && !plan->calls.empty()) return sortedByWindow(plan);
  if (plan->kind != kProject && plan->kind != kFilter && plan->kind != kLimit) return plan;
  PlanPtr input = inOrderOfLastWindow(plan->inputs[0]);
  if (input == plan->inputs[0]) return plan;
  Plan step = *plan;
  step.inputs = {std::move(input)};
  return std::make_shared<const Plan>(std::move(step));
}

}  // namespace sandur::connect
