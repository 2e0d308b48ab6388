#include "dialect/analyze/common_tables.h"

#include <algorithm>
#include <list>

#include "base/error.h"
#include "dialect/analyze/queries.h"
#include "dialect/analyze/set_operations.h"
#include "dialect/functions/casts.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

std::vector<Column> namedColumns(const PlanPtr& plan, const sql::CommonTable& written) {
  Source source = sourceOf(plan);
  renameColumns(source.columns, written.columns, written.position);
  return {source.columns.begin(), source.columns.end()};
}

// The step reads only the rows of the level before, which would be no sum, order or outer join of them all.
void checkSelfReferences(const Plan& step, ColumnId self, std::string_view under, sql::Position position) {
  if (step.kind == Plan::Kind::kCteScan && step.cte == self && !under.empty()) {
    sql::failAt("INVALID_RECURSIVE_REFERENCE.PLACE"_class, position,
                fmt::format("A recursive table cannot read itself {}", under));
  }
  for (const PlanPtr& subquery : subqueriesOf(step)) checkSelfReferences(*subquery, self, under, position);
  if (step.kind == Plan::Kind::kAggregate) under = "in an aggregation";
  if (step.kind == Plan::Kind::kWindow) under = "under a window";
  if (step.kind == Plan::Kind::kSort) under = "under ORDER BY";
  for (size_t side = 0; side < step.inputs.size(); ++side) {
    const bool optional = step.kind == Plan::Kind::kJoin && step.join != JoinKind::kInner && !step.lateral &&
                          (step.join == JoinKind::kFull || (step.join == JoinKind::kRight) == (side == 0));
    checkSelfReferences(*step.inputs[side], self, optional ? "on this side of the join" : under, position);
  }
}

// The anchor has given the types, which the step was resolved with.
PlanPtr withTypesOfAnchor(PlanPtr step, const Plan& anchor, sql::Position position,
                          const FunctionContext& context) {
  requireSameWidth(anchor, *step, position);
  std::vector<Type> types;
  for (const Column& column : anchor.output) {
    const Type& given = step->output[types.size()].type;
    const std::optional<Type> wider = widerType(context.modes, {column.type, given});
    if (!sameButForNames(column.type, given) && !(wider && sameShape(*wider, column.type))) {
      throw errorOfClass(ErrorCode::kAnalysis, "CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE"_class,
                         fmt::format("Column {} of the recursive table starts as {}, and goes on as {}. Cast "
                                     "its first value to the wider type",
                                     types.size() + 1, sqlTypeName(column.type), sqlTypeName(given)))
          .at(position);
    }
    types.push_back(column.type);
  }
  return castColumns(std::move(step), types, context);
}

PlanPtr resolveRecursion(const sql::CommonTable& written, const sql::SetOperation& both, CommonTable& self,
                         const Environment& environment) {
  const FunctionContext& context = environment.functions();
  const PlanPtr anchor = resolveQuery(*both.left, environment);
  self.columns = namedColumns(anchor, written);
  self.use = both.all ? CommonTable::Use::kAllowed : CommonTable::Use::kInDistinctUnion;
  const PlanPtr step = resolveQuery(*both.right, environment);
  if (!self.wasRead) return combineRows(both, {anchor, step}, {both.left.get(), both.right.get()}, context);

  checkSelfReferences(*step, self.id, "", written.position);
  Plan plan{
      .kind = Plan::Kind::kRecursion,
      .output = anchor->output,
      .inputs = {anchor, withTypesOfAnchor(step, *anchor, written.position, context)},
      .cte = self.id,
      .recursionLimits = {written.maxLevel.value_or(context.recursionLevelLimit), context.recursionRowLimit}};
  for (Column& column : plan.output) column.id = newColumnId();
  return std::make_shared<const Plan>(std::move(plan));
}

PlanPtr resolveDefinition(const sql::CommonTable& written, Environment environment) {
  environment.place = {
      .nesting = environment.place.nesting + 1, .leastSeen = environment.place.nesting, .atStart = true};
  if (!written.recursive) return resolveQuery(*written.query, environment);
  if (environment.functions().modes.ctePrecedence == "legacy") {
    sql::failAt("RECURSIVE_CTE_IN_LEGACY_MODE"_class, written.position,
                "WITH RECURSIVE needs spark.sql.legacy.ctePrecedencePolicy=CORRECTED");
  }
  CommonTable self{.name = written.name,
                   .id = newColumnId(),
                   .previous = environment.commonTables,
                   .use = CommonTable::Use::kOutsideStep,
                   .isSelf = true};
  environment.commonTables = &self;
  const sql::Query& query = *written.query;
  const auto* both = std::get_if<sql::SetOperation>(&query.body);
  if (both == nullptr || both->kind != sql::SetOperation::Kind::kUnion || !query.orderBy.empty() ||
      !query.distributeBy.empty() || query.limit || query.offset) {
    return resolveQuery(query, environment);
  }
  return resolveWith(query.with, environment.deeper(query.position),
                     [&](const Environment& inside) {
                       return Source{resolveRecursion(written, *both, self, inside)};
                     })
      .plan;
}

void checkNameIsFree(const sql::CommonTable& written, const Environment& around) {
  if (around.functions().modes.ctePrecedence != "exception" || !around.place.atStart) return;
  for (const CommonTable* table = around.commonTables; table != nullptr; table = table->previous) {
    if (table->isSelf || !equalsIgnoreCase(table->name, written.name)) continue;
    sql::failAt("AMBIGUOUS_ALIAS_IN_NESTED_CTE"_class, written.position,
                fmt::format("An outer WITH defines {} too. Rename one, or set "
                            "spark.sql.legacy.ctePrecedencePolicy=CORRECTED",
                            written.name));
  }
}

const CommonTable* findCommonTable(const std::string& name, const Environment& environment) {
  const bool outerWins = environment.functions().modes.ctePrecedence == "legacy";
  const CommonTable* found = nullptr;
  for (const CommonTable* table = environment.commonTables; table != nullptr; table = table->previous) {
    if (!equalsIgnoreCase(table->name, name)) continue;
    if (!outerWins) return table;
    if (table->nesting >= environment.place.leastSeen &&
        (found == nullptr || table->nesting < found->nesting))
      found = table;
  }
  return found;
}

}  // namespace

Source resolveWith(const std::vector<sql::CommonTable>& with, Environment environment,
                   const std::function<Source(const Environment&)>& body) {
  for (const sql::CommonTable& written : with) checkNameIsFree(written, environment);
  std::list<CommonTable> tables;
  std::vector<PlanPtr> definitions;
  for (const sql::CommonTable& written : with) {
    definitions.push_back(resolveDefinition(written, environment));
    tables.push_back({.name = written.name,
                      .id = newColumnId(),
                      .columns = namedColumns(definitions.back(), written),
                      .previous = environment.commonTables,
                      .nesting = environment.place.nesting});
    // Each definition nests the plan one level deeper.
    environment.depth = environment.deeper(written.position).depth;
    environment.commonTables = &tables.back();
  }
  environment.place.atStart = false;
  Source source = body(environment);
  for (auto table = tables.rbegin(); table != tables.rend(); ++table, definitions.pop_back())
    source.plan = withCommonTable(table->id, definitions.back(), source.plan);
  return source;
}

std::optional<Source> commonTableSource(const sql::TableRef& ref, sql::Position position,
                                        const Environment& environment) {
  const CommonTable* table = ref.name.size() == 1 ? findCommonTable(ref.name[0], environment) : nullptr;
  if (table == nullptr) return std::nullopt;
  if (ref.version || ref.timestamp) {
    sql::failAt("UNSUPPORTED_FEATURE.TIME_TRAVEL"_class, position,
                fmt::format("{} comes from WITH, and has no history", table->name));
  }
  if (!ref.options.empty()) {
    sql::failAt(ErrorCode::kAnalysis, position,
                fmt::format("{} comes from WITH, and has no history or options", table->name));
  }
  if (table->use == CommonTable::Use::kOutsideStep) {
    sql::failAt("INVALID_RECURSIVE_CTE"_class, position,
                fmt::format("{0} can read itself only on the right of its last UNION ALL, as in "
                            "{0} AS (first rows UNION ALL next rows)",
                            table->name));
  }
  if (table->use == CommonTable::Use::kInDistinctUnion) {
    sql::failAt("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE"_class, position,
                fmt::format("The recursive table {} needs UNION ALL, not UNION", table->name));
  }
  table->wasRead = true;
  return sourceOf(commonTableScan(table->id, table->columns), {table->name});
}

}  // namespace sandur::dialect
