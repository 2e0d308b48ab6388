#include "engine/lower/hash_joins.h"

#include <algorithm>
#include <array>
#include <set>

#include "dialect/functions/functions.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

enum Sides : uint8_t { kNeither = 0, kLeftSide = 1, kRightSide = 2, kBothSides = 3 };

constexpr std::string_view kEqual = "$1 = $2";
constexpr std::string_view kNullSafeEqual = "$1 IS NOT DISTINCT FROM $2";
constexpr std::array<std::string_view, 8> kComparisons = {
    kEqual,    kNullSafeEqual, "$1 <> $2", "$1 IS DISTINCT FROM $2",
    "$1 < $2", "$1 <= $2",     "$1 > $2",  "$1 >= $2"};

ExprPtr allOf(std::vector<ExprPtr> parts) {
  return parts.size() == 1 ? parts[0] : callFunction({}, "and", std::move(parts));
}

// The parts of a join's condition, by what DuckDB can do with them.
class JoinParts {
 public:
  explicit JoinParts(const Plan& join) : join_(join) {
    for (const ExprPtr& part : conjunctsOf(join.condition)) add(part);
  }

  bool isSlow() const { return hasKey_ && !allUsable(); }

  // The condition with each test of one side made a part of that side's key, or null if that is not enough.
  ExprPtr withTestsInKey() const {
    std::vector<ExprPtr> parts = usable_;
    const auto key = std::ranges::find_if(
        parts, [&](const ExprPtr& part) { return part->code == kEqual && comparesSides(*part); });
    if (key == parts.end() || !others_.empty()) return nullptr;
    Expr equality = **key;
    for (ExprPtr& operand : equality.args) {
      const std::vector<ExprPtr>& tests = sidesOf(operand) == kLeftSide ? left_ : right_;
      if (!tests.empty())
        operand = native("CASE WHEN $1 THEN $2 END", {allOf(tests), operand}, operand->type);
    }
    *key = std::make_shared<const Expr>(std::move(equality));
    return allOf(std::move(parts));
  }

  // The condition with `a != b` spelled as one comparison, or null if it has none.
  ExprPtr respelled() const { return respelled_ && allUsable() ? allOf(usable_) : nullptr; }

 private:
  bool allUsable() const { return others_.empty() && left_.empty() && right_.empty(); }

  Sides sidesOf(const ExprPtr& expr) const {
    const std::set<ColumnId> read = freeColumns(expr);
    const auto reads = [&](size_t side) {
      return std::ranges::any_of(join_.inputs[side]->output,
                                 [&](const Column& column) { return read.contains(column.id); });
    };
    return static_cast<Sides>((reads(0) ? kLeftSide : kNeither) | (reads(1) ? kRightSide : kNeither));
  }

  bool comparesSides(const Expr& part) const {
    if (std::ranges::find(kComparisons, part.code) == kComparisons.end()) return false;
    const Sides first = sidesOf(part.args[0]);
    return (first == kLeftSide || first == kRightSide) && sidesOf(part.args[1]) == (first ^ kBothSides);
  }

  // DuckDB filters a side by itself, unless the join keeps that side's rows that have no match.
  void add(const ExprPtr& part) {
    const JoinKind kind = join_.join;
    const Sides sides = sidesOf(part);
    if (comparesSides(*part)) {
      hasKey_ |= part->code == kEqual || part->code == kNullSafeEqual;
      usable_.push_back(part);
    } else if (isInequality(*part)) {
      const Expr& equality = *part->args[0];
      usable_.push_back(
          native(equality.code == kEqual ? "$1 <> $2" : "$1 IS DISTINCT FROM $2", equality.args, part->type));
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
    if (part.code != "NOT $1") return false;
    const Expr& operand = *part.args[0];
    return (operand.code == kEqual || operand.code == kNullSafeEqual) && comparesSides(operand) &&
           !operand.args[0]->type.isNested();
  }

  const Plan& join_;
  std::vector<ExprPtr> usable_;
  std::vector<ExprPtr> left_;  // tests of one side
  std::vector<ExprPtr> right_;
  std::vector<ExprPtr> others_;
  bool hasKey_ = false;
  bool respelled_ = false;
};

// DuckDB turns this into an inner join, which may have any condition, and joins its result back.
PlanPtr asCorrelation(const Plan& join) {
  const bool swapped = join.join == JoinKind::kRight;
  const PlanPtr& kept = join.inputs[swapped ? 1 : 0];
  const PlanPtr matches = filter(join.inputs[swapped ? 0 : 1], join.condition);
  if (swapped || join.join == JoinKind::kLeft)
    return joinPlans(JoinKind::kLeft, kept, matches, nullptr, true);
  const auto exists = std::make_shared<const Expr>(
      Expr{.kind = Expr::Kind::kExists, .type = join.condition->type, .subquery = matches});
  return filter(kept, join.join == JoinKind::kSemi ? exists : callFunction({}, "not", {exists}));
}

}  // namespace

PlanPtr asHashJoin(const Plan& join) {
  if (join.join == JoinKind::kInner || join.lateral || !join.condition || !isDeterministic(join.condition))
    return nullptr;
  const JoinParts parts(join);
  const ExprPtr condition = parts.isSlow() ? parts.withTestsInKey() : parts.respelled();
  if (condition) return joinPlans(join.join, join.inputs[0], join.inputs[1], condition);
  const bool correlates = parts.isSlow() && join.join != JoinKind::kFull && freeColumns(join).empty();
  return correlates ? asCorrelation(join) : nullptr;
}

}  // namespace sandur::dialect
