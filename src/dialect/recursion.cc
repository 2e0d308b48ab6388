#include "dialect/recursion.h"

#include <algorithm>
#include <list>
#include <map>

#include "base/error.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

// How many of a step's rows the steps above it ask for.
struct Demand {
  std::optional<int64_t> rows;  // by a LIMIT
  bool all = false;             // by LIMIT ALL, which lifts the limit of rows

  bool isPlain() const { return !rows && !all; }
  auto operator<=>(const Demand& other) const = default;
};

// What passes through the step to its inputs, which is as much as Spark passes on.
Demand demandBelow(const Plan& step, Demand demand) {
  using enum Plan::Kind;
  switch (step.kind) {
    case kLimit:
      if (step.limit) return {std::min(*step.limit, demand.rows.value_or(*step.limit)) + step.offset};
      if (demand.rows) return {*demand.rows + step.offset};
      return {.all = demand.all || step.offset == 0};
    case kProject: return demand;
    case kSet: return step.set == SetKind::kUnion && step.all ? demand : Demand{};
    case kFilter:
    case kJoin:
    case kAggregate:
    case kWindow: return {.all = demand.all};
    default: return {};
  }
}

PlanPtr scanAs(const RelationPtr& rows, const std::vector<Column>& columns) {
  return std::make_shared<const Plan>(Plan{.kind = Plan::Kind::kScan, .output = columns, .relation = rows});
}

// Not known before now: the arguments of a SQL function take the place of its parameters after its analysis.
void requireUncorrelated(const Plan& plan) {
  if (freeColumns(plan).empty()) return;
  fail("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED"_class,
       "A recursive table cannot read the columns of an outer query");
}

// Spark adds the level to each seed.
PlanPtr withSeedsOfLevel(const PlanPtr& plan, int64_t level) {
  Plan step = *plan;
  for (PlanPtr& input : step.inputs) input = withSeedsOfLevel(input, level);
  const std::function<ExprPtr(const ExprPtr&)> shifted = [&](const ExprPtr& node) -> ExprPtr {
    const bool seeded = !node->deterministic && !node->value.isNull();
    if (!seeded && !node->subquery) return nullptr;
    Expr copy = *node;
    for (ExprPtr& arg : copy.args) arg = replaceNodes(arg, shifted);
    if (copy.subquery) copy.subquery = withSeedsOfLevel(copy.subquery, level);
    if (seeded)
      copy.value = Value::ofInt(static_cast<int64_t>(static_cast<uint64_t>(node->value.asInt()) + level));
    return std::make_shared<const Expr>(std::move(copy));
  };
  forEachOwnExpr(step, [&](ExprPtr& expr) { expr = replaceNodes(expr, shifted); });
  return std::make_shared<const Plan>(std::move(step));
}

// The levels so far. They are merged as they come, so that no statement reads many relations.
class Levels {
 public:
  explicit Levels(const RowStore& store) : store_(store) {}

  void add(RelationPtr rows) {
    constexpr size_t kMerged = 16;
    parts_.push_back(std::move(rows));
    for (size_t count = ++added_; count % kMerged == 0; count /= kMerged) {
      RelationPtr merged = store_(unionOf(std::span(parts_).last(kMerged))).relation;
      parts_.resize(parts_.size() - kMerged);
      parts_.push_back(std::move(merged));
    }
  }

  RelationPtr whole() const { return parts_.size() == 1 ? parts_[0] : store_(unionOf(parts_)).relation; }

 private:
  static PlanPtr unionOf(std::span<const RelationPtr> parts) {
    std::vector<PlanPtr> scans;
    for (const RelationPtr& part : parts) scans.push_back(scan(part));
    return unionAll(std::move(scans));
  }

  const RowStore& store_;
  std::vector<RelationPtr> parts_;
  size_t added_ = 0;
};

class RecursionRunner {
 public:
  explicit RecursionRunner(const RowStore& store) : store_(store) {}

  PlanPtr rewrite(const PlanPtr& plan, Demand demand) {
    if (plan->kind == Plan::Kind::kRecursion) return scanAs(run(*plan, demand), plan->output);
    if (plan->kind == Plan::Kind::kCteScan) return rewriteScan(plan, demand);
    if (plan->kind == Plan::Kind::kWith) {
      tables_.push_back({plan->cte, plan->inputs[0]});
      const PlanPtr body = rewrite(plan->inputs[1], demand);
      const Table table = std::move(tables_.back());
      tables_.pop_back();
      return table.rewritten ? withCommonTable(table.id, table.rewritten, body) : body;
    }
    Plan step = *plan;
    for (PlanPtr& input : step.inputs) input = rewrite(input, demandBelow(*plan, demand));
    forEachOwnExpr(step, [&](ExprPtr& expr) { expr = rewriteSubqueries(expr); });
    return std::make_shared<const Plan>(std::move(step));
  }

 private:
  // A table of WITH around the step that is being rewritten.
  struct Table {
    ColumnId id = 0;
    PlanPtr definition;
    PlanPtr rewritten;  // once a scan that stays reads it
    std::map<Demand, RelationPtr> stored;
  };

  ExprPtr rewriteSubqueries(const ExprPtr& expr) {
    if (expr->args.empty() && !expr->subquery) return expr;
    return replaceNodes(expr, [&](const ExprPtr& node) -> ExprPtr {
      if (!node->subquery) return nullptr;
      Expr copy = *node;
      for (ExprPtr& arg : copy.args) arg = rewriteSubqueries(arg);
      copy.subquery = rewrite(copy.subquery, {});
      return std::make_shared<const Expr>(std::move(copy));
    });
  }

  Table* tableOf(ColumnId id) {
    const auto found =
        std::find_if(tables_.rbegin(), tables_.rend(), [&](const Table& t) { return t.id == id; });
    return found == tables_.rend() ? nullptr : &*found;
  }

  bool reachesRecursion(const Plan& step, Demand demand) {
    if (demand.isPlain()) return false;
    if (step.kind == Plan::Kind::kRecursion) return true;
    if (step.kind == Plan::Kind::kWith) return reachesRecursion(*step.inputs[1], demand);
    if (step.kind == Plan::Kind::kCteScan) {
      const Table* table = tableOf(step.cte);
      if (table == nullptr) return false;
      const auto [known, isNew] = reaches_.try_emplace({step.cte, demand.all}, false);
      if (isNew) known->second = reachesRecursion(*table->definition, demand);
      return known->second;
    }
    return std::ranges::any_of(step.inputs, [&](const PlanPtr& input) {
      return reachesRecursion(*input, demandBelow(step, demand));
    });
  }

  PlanPtr rewriteScan(const PlanPtr& plan, Demand demand) {
    if (const auto level = lastLevels_.find(plan->cte); level != lastLevels_.end())
      return scanAs(level->second, plan->output);
    Table* table = tableOf(plan->cte);
    if (table == nullptr) fail(ErrorCode::kInternal, "The plan reads a table of WITH that it does not have");
    if (!reachesRecursion(*plan, demand) || !freeColumns(*table->definition).empty()) {
      if (!table->rewritten) table->rewritten = rewrite(table->definition, {});
      return plan;
    }
    if (!table->stored.contains(demand))
      table->stored[demand] = storeRows(table->definition, demand).relation;
    return scanAs(table->stored[demand], plan->output);
  }

  StoredRows storeRows(const PlanPtr& plan, Demand demand, std::optional<int64_t> most = std::nullopt) {
    PlanPtr rows = rewrite(plan, demand);
    if (demand.rows || most) rows = limit(rows, demand.rows ? demand.rows : most);
    return store_(withTablesAround(std::move(rows), tables_.rbegin()));
  }

  // `rows` as a statement of its own, with the tables that it reads from `table` outward.
  PlanPtr withTablesAround(PlanPtr rows, std::list<Table>::reverse_iterator table) {
    for (; table != tables_.rend(); ++table) {
      const auto reads = [&](const Plan& step) {
        return step.kind == Plan::Kind::kCteScan && step.cte == table->id;
      };
      if (!table->rewritten || !anyStep(*rows, reads)) continue;
      requireUncorrelated(*table->rewritten);
      // Each level must see the same random values.
      if (!isDeterministic(*table->rewritten)) {
        const StoredRows drawn = store_(withTablesAround(table->rewritten, std::next(table)));
        table->rewritten = scanAs(drawn.relation, table->rewritten->output);
      }
      rows = withCommonTable(table->id, table->rewritten, rows);
    }
    return rows;
  }

  RelationPtr run(const Plan& recursion, Demand demand) {
    requireUncorrelated(recursion);
    const RecursionLimits& limits = recursion.recursionLimits;
    std::optional<int64_t> left = demand.rows;
    if (demand.isPlain() && limits.rows >= 0) left = limits.rows;
    const auto next = [&](const PlanPtr& plan) {
      return storeRows(plan, demand.rows ? Demand{left} : Demand{}, left);
    };
    const bool draws = !isDeterministic(*recursion.inputs[1]);
    Levels levels(store_);
    StoredRows rows = next(recursion.inputs[0]);
    if (rows.count == 0) return rows.relation;
    for (int64_t level = 1; rows.count > 0; ++level) {
      if (limits.levels != -1 && level > limits.levels) {
        fail("RECURSION_LEVEL_LIMIT_EXCEEDED"_class,
             "The recursive table has not ended after {} levels. If it does end, give it a higher MAX "
             "RECURSION LEVEL, or raise spark.sql.cteRecursionLevelLimit",
             limits.levels);
      }
      levels.add(rows.relation);
      if (left) *left -= rows.count;
      if (left && *left <= 0) {
        if (demand.rows) break;
        fail("RECURSION_ROW_LIMIT_EXCEEDED"_class,
             "The recursive table has reached {} rows. If it does end, read it with LIMIT ALL, or raise "
             "spark.sql.cteRecursionRowLimit",
             limits.rows);
      }
      lastLevels_[recursion.cte] = rows.relation;
      rows = next(draws ? withSeedsOfLevel(recursion.inputs[1], level - 1) : recursion.inputs[1]);
    }
    lastLevels_.erase(recursion.cte);
    return levels.whole();
  }

  const RowStore& store_;
  std::list<Table> tables_;
  std::map<ColumnId, RelationPtr> lastLevels_;  // of the recursions that are running
  std::map<std::pair<ColumnId, bool>, bool> reaches_;
};

}  // namespace

PlanPtr withRecursionsRun(const PlanPtr& plan, const RowStore& store) {
  if (!anyStep(*plan, [](const Plan& step) { return step.kind == Plan::Kind::kRecursion; })) return plan;
  return RecursionRunner(store).rewrite(plan, {});
}

}  // namespace sandur::dialect
