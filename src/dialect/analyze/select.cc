#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/analyze/aggregation.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/group_keys.h"
#include "dialect/analyze/input_files.h"
#include "dialect/analyze/queries.h"
#include "dialect/analyze/time_windows.h"
#include "dialect/batch_steps.h"
#include "dialect/keys.h"
#include "dialect/operations.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

using ItemRule = Scope::ItemRule;

// Resolves all clauses over the input's columns, and then stacks the steps in Spark's order: aggregation,
// HAVING, generators, windows, the select list, DISTINCT and ORDER BY.
class SelectAnalysis {
 public:
  SelectAnalysis(const sql::Select& select, const sql::Query& query, const Environment& environment)
      : select_(select),
        query_(query),
        environment_(environment),
        source_(withTimeWindow(
            withInputFiles(select.from ? resolveRelation(*select.from, environment) : Source{oneRow()},
                           select, query),
            select, environment)),
        plan_(source_.plan),
        aggregation_(source_.columns) {}

  Source run(bool piped) {
    if (select_.where) plan_ = filter(plan_, resolveCondition(*select_.where, whereScope("WHERE")));
    if (select_.pipe == sql::Select::Pipe::kAggregate) {
      addPipedAggregates();
    } else {
      for (const sql::ExprPtr& item : select_.items) addItem(*item);
      if (select_.groupBy) addKeys();
    }
    const bool grouped = select_.groupBy || aggregation_.hasCalls() ||
                         (select_.having && !environment_.functions().modes.havingAsWhere);
    if (grouped && generators_.size() > 1) {
      sql::failAt("UNSUPPORTED_GENERATOR.MULTI_GENERATOR"_class, query_.position,
                  "A select list with aggregates takes only one function that gives rows");
    }
    plan_ = withSessionWindow(plan_, source_.columns, select_, aggregation_.keys(), environment_);
    if (select_.having) addHaving(grouped);
    addOrder(grouped);

    if (grouped) aggregate();
    for (const Generator& generator : generators_) {
      if (readsWindow(generator.rows)) applyWindows();
      computeItemsOf({generator.rows});
      plan_ = unnest(plan_, generator);
    }
    applyWindows();
    if (having_ && !grouped) {
      computeItemsOf({having_});
      plan_ = filter(plan_, having_);
    }
    std::vector<ScopeColumn> columns = outputColumns(piped, piped && !grouped && !select_.distinct);
    finish(columns);
    return {plan_, std::move(columns)};
  }

 private:
  Scope plainScope(std::string_view clause) {
    return {.environment = environment_,
            .columns = source_.columns,
            .clause = clause,
            .forms = select_.groupBy || select_.having ? &aggregation_.forms() : nullptr};
  }

  Scope whereScope(std::string_view clause) const {
    return {.environment = environment_,
            .columns = source_.columns,
            .clause = clause,
            .ifAggregate = "INVALID_WHERE_CONDITION"_class};
  }

  Scope itemScope(std::string_view clause, ItemRule rule) {
    Scope scope = plainScope(clause);
    scope.items = &items_;
    scope.itemRule = rule;
    scope.aggregation = &aggregation_;
    scope.windows = &windows_;
    return scope;
  }

  Scope listScope() {
    Scope scope = itemScope("the select list", ItemRule::kLateral);
    if (select_.pipe != sql::Select::Pipe::kProjection) return scope;
    scope.clause = "a pipe operator other than AGGREGATE";
    scope.aggregation = nullptr;
    scope.ifAggregate = "PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION"_class;
    return scope;
  }

  // The input's column that an item without an alias only passes on, or null.
  const ScopeColumn* passedOn(const ExprPtr& expr, const std::string& name) const {
    if (expr->kind != Expr::Kind::kColumn) return nullptr;
    const auto source = std::ranges::find(source_.columns, expr->column, &Column::id);
    return source != source_.columns.end() && equalsIgnoreCase(source->name, name) ? &*source : nullptr;
  }

  void addColumn(std::string name, const ExprPtr& expr, bool aliased, sql::Position position) {
    const ScopeColumn* source = aliased ? nullptr : passedOn(expr, name);
    const auto isNamesake = [&](const SelectItem& item) { return equalsIgnoreCase(item.column.name, name); };
    const bool repeated =
        (!aliased && expr->kind == Expr::Kind::kColumn &&
         !plainColumns_.emplace(expr->column, toLower(name)).second) ||
        (source && source->repeated && position.line > 0 && std::ranges::any_of(items_, isNamesake));
    items_.push_back({{newColumnId(), std::move(name), expr->type, false, repeated}, expr, aliased});
    inheritNotes(items_.back().column, *expr, source_.columns);
    written_.push_back({position, source});
  }

  void addItem(const sql::Expr& item, Scope scope) {
    const bool aliased = item.kind == sql::Expr::Kind::kAlias;
    const sql::Expr& value = aliased ? *item.args[0] : item;
    if (isStar(item, scope.functions())) {
      for (const NamedExpr& column : expandStar(item, scope))
        addColumn(column.name, column.expr, false, item.position);
    } else if (isGenerator(value)) {
      generators_.push_back(resolveGenerator(value, false, aliased ? item.name : sql::Name{}, scope));
      for (const NamedExpr& column : generators_.back().columns)
        addColumn(column.name, column.expr, true, item.position);
    } else if (aliased) {
      if (item.name.size() > 1) {
        sql::failAt("MULTI_ALIAS_WITHOUT_GENERATOR"_class, item.position,
                    "Only a function that gives rows can have several aliases");
      }
      addColumn(item.name[0], resolveExpr(value, scope), true, item.position);
    } else {
      Notes notes;
      scope.notes = &notes;
      const ExprPtr expr = resolveExpr(value, scope);
      // To Spark, the field in `s.a` has the alias `a`.
      const bool isField =
          value.kind == sql::Expr::Kind::kName && value.name.size() > 1 && expr->kind != Expr::Kind::kColumn;
      addColumn(automaticName(value, notes, environment_.functions()), expr, isField, item.position);
    }
  }

  void addItem(const sql::Expr& item) { addItem(item, listScope()); }

  void addKeys() {
    Scope scope = plainScope("GROUP BY");
    scope.items = &items_;
    scope.itemRule = ItemRule::kGroupBy;
    scope.ifAggregate = "GROUP_BY_AGGREGATE"_class;
    groupsByAll_ =
        resolveGroupBy(select_, scope, aggregation_, [&](const ExprPtr& key) { return resultsRead(key); });
  }

  // The keys are items too, and come first.
  void addPipedAggregates() {
    Scope scope = plainScope("GROUP BY");
    scope.ifAggregate = "GROUP_BY_AGGREGATE"_class;
    std::vector<SelectItem> input;
    for (const ScopeColumn& column : source_.columns) {
      if (!column.hidden) input.push_back({column, columnRef(column)});
    }
    for (const sql::ExprPtr& key : select_.groupBy ? select_.groupBy->keys : std::vector<sql::ExprPtr>{}) {
      const bool counts = environment_.functions().modes.groupsByOrdinal;
      if (const auto* column =
              counts ? itemAtPosition(*key, input, "GROUP_BY_POS_OUT_OF_RANGE"_class) : nullptr) {
        addColumn(column->column.name, column->expr, false, key->position);
      } else {
        addItem(*key, scope);
      }
    }
    for (size_t i = 0; i < items_.size(); ++i) {
      if (!generators_.empty())
        sql::failAt("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT"_class, query_.position,
                    "GROUP BY takes no function that gives rows");
      requireGroupable(items_[i].expr->type, written_[i].position);
      aggregation_.addKey(items_[i].expr);
    }
    for (const sql::ExprPtr& item : select_.items) {
      addItem(*item);
      if (!items_.empty() && resultsRead(items_.back().expr).aggregates) continue;
      sql::failAt("PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION"_class, item->position,
                  "Each item of AGGREGATE needs an aggregate. The keys of GROUP BY come out by themselves");
    }
  }

  void addHaving(bool grouped) {
    Scope scope =
        grouped ? itemScope("HAVING", ItemRule::kHaving) : whereScope("a HAVING that stands for WHERE");
    scope.windows = nullptr;
    if (!grouped) {
      scope.items = &items_;
      scope.itemRule = ItemRule::kOrderBy;
    }
    having_ = resolveHaving(*select_.having, scope);
  }

  void addOrder(bool grouped) {
    const bool listHasWindows =
        std::ranges::any_of(windows_, [](const Call& call) { return !call.expr->is(Op::kRowPosition); });
    Scope scope =
        itemScope(grouped ? "ORDER BY" : "the ORDER BY of a query that has none", ItemRule::kOrderBy);
    if (!grouped) scope.aggregation = nullptr;
    order_ = resolveOrder(query_, scope);
    if (select_.distinct) {
      orderByItems();
    } else if (grouped && !order_.empty() && !(select_.groupBy && !select_.groupBy->sets.empty())) {
      if (listHasWindows) checkOrderOverItems("a select list with a window");
      if (having_ && readsMoreThanItems(having_))
        checkOrderOverItems("a HAVING that reads more than the select list");
    }
  }

  bool readsMoreThanItems(const ExprPtr& expr) {
    const ExprPtr rest = replaceNodes(expr, [&](const ExprPtr& node) -> ExprPtr {
      const auto item = std::ranges::find_if(
          items_, [&](const SelectItem& item) { return aggregation_.forms().equivalent(item.expr, node); });
      return item == items_.end() ? nullptr : columnRef(item->column);
    });
    return anyNode(rest, [&](const Expr& node) {
      return node.kind == Expr::Kind::kColumn && (aggregation_.isCall(node.column) || isInput(node.column));
    });
  }

  // Where another step stands between the groups and the sort, Spark's ORDER BY sees only the items, and the
  // columns that are keys.
  void checkOrderOverItems(std::string_view cause) const {
    const auto refuse = [&](ErrorClass errorClass) {
      sql::failAt(
          errorClass, query_.orderBy[0].expr->position,
          fmt::format("After {}, ORDER BY can only use the items' names and the columns that are grouped "
                      "by. Make the key an item, and order by its alias",
                      cause));
    };
    for (const SortKey& key : order_) {
      for (const ColumnId id : aggregation_.columnsBehind(key.expr)) {
        const auto column = std::ranges::find(source_.columns, id, &Column::id);
        if (column != source_.columns.end() && !aggregation_.groupsBy(columnRef(*column)))
          refuse("UNRESOLVED_COLUMN.WITH_SUGGESTION"_class);
      }
    }
    for (const SortKey& key : order_) {
      if (resultsRead(key.expr).aggregates) refuse("UNSUPPORTED_EXPR_FOR_OPERATOR"_class);
    }
  }

  bool isInput(ColumnId id) const { return std::ranges::count(source_.columns, id, &Column::id) > 0; }

  // Whether `id` is computed by this SELECT.
  bool isResult(ColumnId id) const { return aggregation_.isCall(id) || isLate(id) || itemOf(id); }

  // Whether `id` is computed after HAVING.
  bool isLate(ColumnId id) const {
    return std::ranges::count(windows_, id, &Call::id) > 0 ||
           std::ranges::any_of(generators_,
                               [&](const Generator& generator) { return generator.row.id == id; });
  }

  ResultsRead resultsRead(const ExprPtr& expr) const {
    ResultsRead read;
    for (const ColumnId id : freeColumns(expr)) {
      read.aggregates |= aggregation_.isCall(id);
      read.items |= itemOf(id) != nullptr;
      read.later |= isLate(id);
    }
    return read;
  }

  bool readsWindow(const ExprPtr& expr) const {
    return std::ranges::any_of(freeColumns(expr),
                               [&](ColumnId id) { return std::ranges::count(windows_, id, &Call::id) > 0; });
  }

  const SelectItem* itemOf(ColumnId id) const {
    const auto item =
        std::ranges::lower_bound(items_, id, {}, [](const SelectItem& item) { return item.column.id; });
    return item != items_.end() && item->column.id == id ? &*item : nullptr;
  }

  // After DISTINCT only the items are left to sort by.
  void orderByItems() {
    for (SortKey& key : order_) {
      key.expr = replaceNodes(key.expr, [&](const ExprPtr& node) -> ExprPtr {
        if (node->kind == Expr::Kind::kLiteral) return node;
        const auto item =
            std::ranges::find_if(items_, [&](const SelectItem& item) { return sameExpr(item.expr, node); });
        return item == items_.end() ? nullptr : columnRef(item->column);
      });
      for (const ColumnId id : freeColumns(key.expr)) {
        if (itemOf(id) || !(isResult(id) || isInput(id))) continue;
        sql::failAt("UNRESOLVED_COLUMN.WITH_SUGGESTION"_class, query_.orderBy[0].expr->position,
                    "With DISTINCT, ORDER BY can only use what the select list has");
      }
    }
  }

  void aggregate() {
    const auto rewrite = [&](ExprPtr& expr) { expr = aggregation_.rewrite(expr, query_.position); };
    std::optional<ErrorClass> ifUngrouped;
    if (groupsByAll_ && aggregation_.keys().empty()) ifUngrouped = "UNRESOLVED_ALL_IN_GROUP_BY"_class;
    for (size_t i = 0; i < items_.size(); ++i)
      items_[i].expr = aggregation_.rewrite(items_[i].expr, written_[i].position, ifUngrouped);
    for (Call& call : windows_) forEachExpr(call, rewrite);
    for (Generator& generator : generators_) rewrite(generator.rows);
    // To Spark, the clauses after the aggregation have no such column.
    constexpr ErrorClass kUnknown = "UNRESOLVED_COLUMN.WITH_SUGGESTION"_class;
    for (SortKey& key : order_)
      key.expr = aggregation_.rewrite(key.expr, query_.orderBy[0].expr->position, kUnknown);
    // Spark 3.5 grouped by the correlated columns of an EXISTS or IN subquery, so that no match gave no row.
    const bool needsRows = environment_.functions().modes.legacyCountInExists && environment_.inPredicate &&
                           !freeColumns(*plan_).empty();
    plan_ = aggregation_.apply(plan_, needsRows);
    if (!having_) return;
    having_ = aggregation_.rewrite(having_, select_.having->position, kUnknown);
    if (std::ranges::any_of(computeItemsOf({having_}), [&](ColumnId id) { return isLate(id); })) {
      sql::failAt(ErrorCode::kAnalysis, select_.having->position,
                  "HAVING cannot use a window or a generator");
    }
    plan_ = filter(plan_, having_);
  }

  // Adds to the plan the items that `exprs` name, each once. Gives all the columns that this takes.
  std::set<ColumnId> computeItemsOf(const std::vector<ExprPtr>& exprs) {
    std::set<ColumnId> needed;
    for (const ExprPtr& expr : exprs) needed.merge(freeColumns(expr));
    for (auto item = items_.rbegin(); item != items_.rend(); ++item) {
      if (needed.contains(item->column.id)) needed.merge(freeColumns(item->expr));
    }
    for (SelectItem& item : items_) {
      if (!needed.contains(item.column.id) || item.expr->column == item.column.id) continue;
      plan_ = extend(plan_, {item.column}, {item.expr});
      item.expr = columnRef(item.column);
    }
    return needed;
  }

  // One window call may become several, which must all see the same random values.
  void computeRandomValues(ExprPtr& expr) {
    expr = replaceNodes(expr, [&](const ExprPtr& node) -> ExprPtr {
      if (node->deterministic) return node->kind == Expr::Kind::kLambda ? node : nullptr;
      const Column column{newColumnId(), "", node->type};
      plan_ = extend(plan_, {column}, {node});
      return columnRef(column);
    });
  }

  void applyWindows() {
    for (Call& call : windows_) forEachExpr(call, [&](ExprPtr& expr) { computeRandomValues(expr); });
    auto next = windows_.begin();
    while (next != windows_.end()) {
      Plan step{.kind = Plan::Kind::kWindow, .output = plan_->output, .inputs = {plan_}};
      for (; next != windows_.end(); ++next) {
        std::set<ColumnId> read;
        forEachExpr(*next, [&](ExprPtr& expr) { read.merge(freeColumns(expr)); });
        if (std::ranges::any_of(step.calls, [&](const Call& call) { return read.contains(call.id); })) break;
        step.calls.push_back(*next);
        step.output.push_back({next->id, "", next->expr->type});
      }
      plan_ = withBatchWindows(std::move(step));
    }
    windows_.clear();
  }

  // With `joinKeys`, those that USING has hidden pass as items too.
  std::vector<ScopeColumn> outputColumns(bool qualified, bool joinKeys) {
    std::vector<ScopeColumn> columns;
    for (const SelectItem& item : items_) {
      const ScopeColumn* source = qualified ? written_[columns.size()].source : nullptr;
      columns.push_back({item.column, source ? source->qualifier : sql::Name{}});
    }
    for (const ScopeColumn& key : source_.columns) {
      const auto isKey = [&](const Written& item) { return item.source == &key; };
      if (!joinKeys || !key.joinKey || std::ranges::any_of(written_, isKey)) continue;
      columns.push_back(key);
      columns.back().id = newColumnId();
      items_.push_back({columns.back(), columnRef(key)});
    }
    return columns;
  }

  void finish(const std::vector<ScopeColumn>& result) {
    std::vector<SelectItem> extras;
    for (SortKey& key : order_) {
      if (select_.distinct || (key.expr->kind == Expr::Kind::kColumn && itemOf(key.expr->column))) continue;
      extras.push_back({{newColumnId(), "", key.expr->type}, key.expr});
      key.expr = columnRef(extras.back().column);
    }
    std::vector<ExprPtr> exprs;
    const auto collect = [&] {
      exprs.clear();
      for (const auto* list : {&items_, &extras}) {
        for (const SelectItem& item : *list) exprs.push_back(item.expr);
      }
    };
    collect();
    computeItemsOf(exprs);
    collect();

    std::vector<Column> output(result.begin(), result.end());
    for (const Column& column : output) {
      if (select_.distinct) requireDistinguishable(column.type, "made DISTINCT", query_.position);
    }
    std::vector<Column> columns = output;
    for (const SelectItem& extra : extras) columns.push_back(extra.column);
    plan_ = project(plan_, std::move(columns), std::move(exprs));
    if (select_.distinct) plan_ = withoutNegativeZeros(distinct(plan_), output.size());
    plan_ = sort(plan_, order_);
    if (!extras.empty()) plan_ = keep(plan_, std::move(output));
  }

  // Of an item.
  struct Written {
    sql::Position position;
    const ScopeColumn* source = nullptr;  // if it only passes that on
  };

  const sql::Select& select_;
  const sql::Query& query_;
  const Environment& environment_;
  const Source source_;
  PlanPtr plan_;
  Aggregation aggregation_;
  std::vector<SelectItem> items_;  // with rising ids
  std::vector<Written> written_;
  bool groupsByAll_ = false;
  std::set<std::pair<ColumnId, std::string>> plainColumns_;
  std::vector<Generator> generators_;
  std::vector<Call> windows_;
  ExprPtr having_;
  std::vector<SortKey> order_;
};

}  // namespace

Source resolveSelect(const sql::Select& select, const sql::Query& query, const Environment& environment,
                     bool piped) {
  return SelectAnalysis(select, query, environment).run(piped);
}

}  // namespace sandur::dialect
