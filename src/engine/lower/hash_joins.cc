#include "engine/lower/hash_joins.h"

#include <algorithm>
#include <array>
#include <set>

#include "dialect/functions/kernel.h"
#include "dialect/operations.h"
#include "dialect/walk.h"

namespace sandur::engine {
namespace {

using dialect::Expr;
using dialect::ExprPtr;
using dialect::JoinKind;
using dialect::Op;

enum Sides : uint8_t { kNeither = 0, kLeftSide = 1, kRightSide = 2, kBothSides = 3 };

bool isEquality(const Expr& test) { return test.is(Op::kEqual) || test.is(Op::kNotDistinct); }

bool isComparison(const Expr& test) {
  using enum Op;
  return std::ranges::any_of(
      std::array{kEqual, kNotEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual, kDistinct, kNotDistinct},
      [&](Op op) { return test.is(op); });
}

// A hash join computes each side of a comparison for all rows, and Spark only for those whose keys match.
bool waitsForKeys(const ExprPtr& test) {
  return !isEquality(*test) && dialect::anyNode(test, [](const Expr& node) {
    return node.is(Op::kExactDivide) || (node.kernel && node.kernel->modes.ansi);
  });
}

ExprPtr allOf(std::vector<ExprPtr> parts) {
  return parts.size() == 1 ? parts[0] : dialect::testOf(Op::kAnd, std::move(parts));
}

// The parts of a join's condition, by what DuckDB can do with them.
class JoinParts {
 public:
  explicit JoinParts(const dialect::Plan& join) : join_(join) {
    for (const ExprPtr& part : dialect::conjunctsOf(join.condition)) add(part);
  }

  bool isSlow() const { return hasKey_ && !allUsable(); }

  // The condition with each test of one side made a part of that side's key, or null if that is not enough.
  ExprPtr withTestsInKey() const {
    std::vector<ExprPtr> parts = usable_;
    const auto key = std::ranges::find_if(
        parts, [&](const ExprPtr& part) { return part->is(Op::kEqual) && comparesSides(*part); });
    if (key == parts.end() || !others_.empty()) return nullptr;
    Expr equality = **key;
    for (ExprPtr& operand : equality.args) {
      const std::vector<ExprPtr>& tests = sidesOf(operand) == kLeftSide ? left_ : right_;
      if (!tests.empty()) operand = dialect::caseWhen(allOf(tests), operand);
    }
    *key = std::make_shared<const Expr>(std::move(equality));
    return allOf(std::move(parts));
  }

  // The condition with `a != b` spelled as one comparison, or null if it has none.
  ExprPtr respelled() const { return respelled_ && allUsable() ? allOf(usable_) : nullptr; }

 private:
  bool allUsable() const { return others_.empty() && left_.empty() && right_.empty(); }

  Sides sidesOf(const ExprPtr& expr) const {
    const std::set<dialect::ColumnId> read = dialect::freeColumns(expr);
    const auto reads = [&](size_t side) {
      return std::ranges::any_of(join_.inputs[side]->output,
                                 [&](const dialect::Column& column) { return read.contains(column.id); });
    };
    return static_cast<Sides>((reads(0) ? kLeftSide : kNeither) | (reads(1) ? kRightSide : kNeither));
  }

  bool comparesSides(const Expr& part) const {
    if (!isComparison(part)) return false;
    const Sides first = sidesOf(part.args[0]);
    return (first == kLeftSide || first == kRightSide) && sidesOf(part.args[1]) == (first ^ kBothSides);
  }

  // DuckDB filters a side by itself, unless the join keeps that side's rows that have no match.
  void add(const ExprPtr& part) {
    const JoinKind kind = join_.join;
    const Sides sides = sidesOf(part);
    if (sides == kBothSides && kind != JoinKind::kFull && waitsForKeys(part)) {
      others_.push_back(part);
    } else if (comparesSides(*part)) {
      hasKey_ |= isEquality(*part);
      usable_.push_back(part);
    } else if (isInequality(*part)) {
      const Expr& equality = *part->args[0];
      usable_.push_back(
          dialect::testOf(equality.is(Op::kEqual) ? Op::kNotEqual : Op::kDistinct, equality.args));
      respelled_ = true;
    } else if (sides == kBothSides) {
      others_.push_back(part);
    } else if (sides == kRightSide) {
      (kind == JoinKind::kRight || kind == JoinKind::kFull ? right_ : usable_).push_back(part);
    } else {
      const bool filters = sides == kLeftSide && (kind == JoinKind::kRight || kind == JoinKind::kSemi);
      (filters ? usable_ : left_).push_back(part);
    }
  }

  bool isInequality(const Expr& part) const {
    if (!part.is(Op::kNot)) return false;
    const Expr& operand = *part.args[0];
    return isEquality(operand) && comparesSides(operand) && !operand.args[0]->type.isNested();
  }

  const dialect::Plan& join_;
  std::vector<ExprPtr> usable_;
  std::vector<ExprPtr> left_;  // tests of one side
  std::vector<ExprPtr> right_;
  std::vector<ExprPtr> others_;
  bool hasKey_ = false;
  bool respelled_ = false;
};

}  // namespace

dialect::PlanPtr asCorrelation(const dialect::Plan& join) {
  const bool swapped = join.join == JoinKind::kRight;
  const dialect::PlanPtr& kept = join.inputs[swapped ? 1 : 0];
  const dialect::PlanPtr& other = join.inputs[swapped ? 0 : 1];
  const dialect::PlanPtr matches = join.condition ? dialect::filter(other, join.condition) : other;
  if (swapped || join.join == JoinKind::kLeft)
    return dialect::joinPlans(JoinKind::kLeft, kept, matches, nullptr, true);
  const auto exists = std::make_shared<const Expr>(
      Expr{.kind = Expr::Kind::kExists, .type = Type::of(TypeKind::kBoolean), .subquery = matches});
  return dialect::filter(kept, join.join == JoinKind::kSemi ? exists : dialect::testOf(Op::kNot, {exists}));
}

dialect::PlanPtr asHashJoin(const dialect::Plan& join) {
  if (join.join == JoinKind::kInner || join.lateral || !join.condition ||
      !dialect::isDeterministic(join.condition))
    return nullptr;
  const JoinParts parts(join);
  const ExprPtr condition = parts.isSlow() ? parts.withTestsInKey() : parts.respelled();
  if (condition) return dialect::joinPlans(join.join, join.inputs[0], join.inputs[1], condition);
  const bool correlates =
      parts.isSlow() && join.join != JoinKind::kFull && dialect::freeColumns(join).empty();
  return correlates ? asCorrelation(join) : nullptr;
}

}  // namespace sandur::engine
