#include <algorithm>
#include <span>

#include "base/error.h"
#include "dialect/functions/casts.h"
#include "dialect/operations.h"
#include "session/dml/assignments.h"
#include "session/dml/dml.h"
#include "session/dml/row_change.h"

// DELETE, UPDATE and MERGE, each as the edits of a RowChange.
namespace sandur::session {
namespace {

using When = sql::MergeClause::When;
using Action = sql::MergeClause::Action;

// Makes the tables of a statement's leading WITH clause stand before views and tables of the same name.
class LeadingTables final : public dialect::TableResolver {
 public:
  LeadingTables(StatementContext& context, const std::vector<sql::CommonTable>& tables)
      : context_(context), tables_(tables) {}

  dialect::AnalysisContext analysis() {
    dialect::AnalysisContext analysis = context_.analysis();
    analysis.tables = this;
    return analysis;
  }

  dialect::ResolvedTable resolve(const dialect::TableRequest& request) override {
    const sql::Name& name = request.ref.name;
    const auto named = [&](const sql::CommonTable& table) {
      return name.size() == 1 && equalsIgnoreCase(table.name, name[0]);
    };
    if (std::ranges::none_of(tables_, named)) return context_.resolver().resolve(request);
    sql::Query query = *sql::selectAll(sql::makeRelation({.node = request.ref}));
    query.with = tables_;
    return {dialect::analyze(query, context_.analysis()), name};
  }

 private:
  StatementContext& context_;
  const std::vector<sql::CommonTable>& tables_;
};

std::vector<dialect::ExprPtr> currentRow(const RowChange& change) {
  std::vector<dialect::ExprPtr> row;
  while (row.size() < change.schema().fields.size())
    row.push_back(dialect::columnRef(change.source().columns[row.size()]));
  return row;
}

using dialect::testOf;

dialect::ExprPtr clauseNumber(int64_t number) {
  return dialect::literal(Value::ofInt(number), Type::of(TypeKind::kInt));
}

// The field at this path of `fields`, within its parents alone.
std::optional<Field> fieldAlone(const std::vector<Field>& fields, std::span<const std::string> path) {
  const Field* found = findField(fields, path.front());
  if (found == nullptr || path.size() == 1) return found != nullptr ? std::optional(*found) : std::nullopt;
  const auto inner =
      found->type.is(TypeKind::kStruct) ? fieldAlone(found->type.fields, path.subspan(1)) : std::nullopt;
  return inner ? std::optional(Field{.name = found->name, .type = Type::structOf({*inner})}) : std::nullopt;
}

// As in Delta: with a star all of the source's columns, and else those that are assigned under their names.
SchemaMerge columnsBroughtBy(const sql::Merge& merge, const dialect::Source& source) {
  std::vector<Field> given;
  for (const dialect::ScopeColumn& column : source.columns) {
    if (!column.hidden) given.push_back({.name = column.name, .type = column.type});
  }
  if (std::ranges::any_of(merge.clauses, &sql::MergeClause::star)) return {given};
  const std::string& target = merge.target.alias.empty() ? merge.target.table.back() : merge.target.alias;
  SchemaMerge assigned;
  for (const sql::MergeClause& clause : merge.clauses) {
    for (const sql::Assignment& assignment : clause.assignments) {
      const std::span<const std::string> path = assignment.column;
      const bool qualified = path.size() > 1 && equalsIgnoreCase(path.front(), target);
      if (auto field = fieldAlone(given, path.subspan(qualified ? 1 : 0)))
        assigned.columns.push_back(std::move(*field));
    }
  }
  return assigned;
}

bool lacksFields(const Type& given, const Type& own) {
  return given.is(TypeKind::kStruct) && own.is(TypeKind::kStruct) &&
         std::ranges::any_of(own.fields, [&](const Field& field) {
           const Field* found = findField(given.fields, field.name);
           return found == nullptr || lacksFields(found->type, field.type);
         });
}

// UPDATE SET * leaves a nested field that the source lacks as it is, like a column.
void assignGivenFields(const AssignedValue& whole, std::vector<AssignedValue>& values) {
  const Type& given = whole.value->type;
  const Type& own = whole.path.back()->type;
  if (!lacksFields(given, own)) return values.push_back(whole);
  for (size_t i = 0; i < given.fields.size(); ++i) {
    AssignedValue part{whole.path, dialect::structField(whole.value, i)};
    part.path.push_back(findField(own.fields, given.fields[i].name));
    assignGivenFields(part, values);
  }
}

// Joins target and source, numbers each joined row with the first clause that applies, and acts on that.
class MergePlanner {
 public:
  // With schema evolution, `former` is the schema before it.
  MergePlanner(const sql::Merge& merge, const RowChange& change, dialect::AnalysisContext analysis,
               dialect::Source source, const Schema* former)
      : merge_(merge),
        change_(change),
        analysis_(std::move(analysis)),
        source_(std::move(source)),
        evolves_(former != nullptr),
        both_(change.source().columns) {
    // The name of a new column means the source's.
    for (size_t i = change.schema().fields.size(); evolves_ && i-- > 0;) {
      if (former->find(change.schema().fields[i].id) == nullptr) both_.erase(both_.begin() + i);
    }
    both_.insert(both_.end(), source_.columns.begin(), source_.columns.end());
  }

  RowChange::Edits plan() const {
    const dialect::Column present{dialect::newColumnId(), "present", Type::of(TypeKind::kBoolean)};
    const auto marked =
        dialect::extend(source_.plan, {present}, {dialect::literal(Value::ofBool(true), present.type)});
    const bool keepSource = has(When::kNotMatched);
    const auto kind = has(When::kNotMatchedBySource)
                          ? (keepSource ? dialect::JoinKind::kFull : dialect::JoinKind::kLeft)
                          : (keepSource ? dialect::JoinKind::kRight : dialect::JoinKind::kInner);
    const auto joined = dialect::joinPlans(kind, change_.source().plan, marked,
                                           dialect::analyzeCondition(*merge_.on, both_, analysis_));
    const std::map<When, dialect::ExprPtr> states{
        {When::kMatched,
         testOf(dialect::Op::kAnd, {testOf(dialect::Op::kIsNotNull, {change_.position()}),
                                    testOf(dialect::Op::kIsNotNull, {dialect::columnRef(present)})})},
        {When::kNotMatched, testOf(dialect::Op::kIsNull, {change_.position()})},
        {When::kNotMatchedBySource, testOf(dialect::Op::kIsNull, {dialect::columnRef(present)})}};

    const dialect::Column chosen{dialect::newColumnId(), "clause", Type::of(TypeKind::kInt)};
    const auto never = dialect::literal(Value::ofBool(false), present.type);
    RowChange::Edits edits{
        .removes = never, .matchesOnce = mustMatchOnce() ? states.at(When::kMatched) : never, .adds = never};
    dialect::ExprPtr number = clauseNumber(0);
    for (size_t i = merge_.clauses.size(); i > 0; --i) {
      const sql::MergeClause& clause = merge_.clauses[i - 1];
      dialect::ExprPtr applies = states.at(clause.when);
      if (clause.condition)
        applies = dialect::caseWhen(
            applies, dialect::analyzeCondition(*clause.condition, scopeOf(clause), analysis_), never);
      number = dialect::caseWhen(applies, clauseNumber(i), number);
      addClause(clause, testOf(dialect::Op::kEqual, {dialect::columnRef(chosen), clauseNumber(i)}), edits);
    }
    edits.rows =
        dialect::filter(dialect::extend(joined, {chosen}, {number}),
                        testOf(dialect::Op::kOr,
                               {testOf(dialect::Op::kGreater, {dialect::columnRef(chosen), clauseNumber(0)}),
                                edits.matchesOnce}));
    return edits;
  }

 private:
  bool has(When when) const {
    return std::ranges::find(merge_.clauses, when, &sql::MergeClause::when) != merge_.clauses.end();
  }

  // Spark lets a row match twice only where the outcome cannot depend on which match counts.
  bool mustMatchOnce() const {
    return std::ranges::any_of(merge_.clauses, [](const sql::MergeClause& clause) {
      return clause.when == When::kMatched && (clause.condition || clause.action != Action::kDelete);
    });
  }

  const std::vector<dialect::ScopeColumn>& scopeOf(const sql::MergeClause& clause) const {
    if (clause.when == When::kMatched) return both_;
    return clause.when == When::kNotMatched ? source_.columns : change_.source().columns;
  }

  std::vector<dialect::ExprPtr> newRow(const sql::MergeClause& clause) const {
    const Schema& schema = change_.schema();
    std::vector<AssignedValue> values =
        analyzeAssignments(clause.assignments, schema, change_.source().columns, scopeOf(clause), analysis_);
    std::vector<dialect::ExprPtr> otherwise = currentRow(change_);
    for (size_t i = 0; i < schema.fields.size(); ++i) {
      const Field& field = schema.fields[i];
      if (clause.action == Action::kInsert) otherwise[i] = defaultValueOf(field);
      const auto isNamesake = [&](const auto& column) { return equalsIgnoreCase(column.name, field.name); };
      if (!clause.star || (evolves_ && std::ranges::none_of(source_.columns, isNamesake))) continue;
      AssignedValue value{{&field},
                          dialect::analyzeExpression(*sql::makeName({field.name}, clause.position),
                                                     source_.columns, analysis_)};
      if (evolves_ && clause.action == Action::kUpdate) {
        assignGivenFields(value, values);
      } else {
        values.push_back(std::move(value));
      }
    }
    for (AssignedValue& value : values) {
      if (evolves_)
        value.value = dialect::withMissingFields(value.value, engine::asSparkShows(value.path.back()->type));
    }
    return assignedRow(schema, values, otherwise, analysis_.functions);
  }

  void addClause(const sql::MergeClause& clause, const dialect::ExprPtr& isChosen,
                 RowChange::Edits& edits) const {
    if (clause.action != Action::kInsert) edits.removes = testOf(dialect::Op::kOr, {isChosen, edits.removes});
    if (clause.action == Action::kDelete) return;
    edits.adds = testOf(dialect::Op::kOr, {isChosen, edits.adds});
    const std::vector<dialect::ExprPtr> row = newRow(clause);
    edits.values.resize(row.size());
    for (size_t i = 0; i < row.size(); ++i) {
      edits.values[i] = dialect::caseWhen(
          isChosen, row[i], edits.values[i] ? edits.values[i] : dialect::literal({}, row[i]->type));
    }
  }

  const sql::Merge& merge_;
  const RowChange& change_;
  dialect::AnalysisContext analysis_;
  dialect::Source source_;
  bool evolves_;
  std::vector<dialect::ScopeColumn> both_;
};

}  // namespace

Rows run(StatementContext& context, const sql::Delete& statement) {
  RowChange change(context, statement.target, WriteKind::kDelete);
  LeadingTables tables(context, statement.target.with);
  change.removeWhere(statement.where.get(), tables.analysis());
  change.write().commit();
  return {};
}

Rows run(StatementContext& context, const sql::Update& statement) {
  RowChange change(context, statement.target, WriteKind::kUpdate);
  LeadingTables tables(context, statement.target.with);
  const dialect::AnalysisContext analysis = tables.analysis();
  const auto& [all, columns] = change.source();
  const auto values = analyzeAssignments(statement.assignments, change.schema(), columns, columns, analysis);
  change.edit({.rows = statement.where ? dialect::filter(all, dialect::analyzeCondition(*statement.where,
                                                                                        columns, analysis))
                                       : all,
               .values = assignedRow(change.schema(), values, currentRow(change), analysis.functions)});
  change.write().commit();
  return {};
}

Rows run(StatementContext& context, const sql::Merge& statement) {
  const TablePtr before = context.resolver().target(statement.target.table).table;
  LeadingTables tables(context, statement.target.with);
  dialect::Source source = dialect::analyzeRelation(*statement.source, tables.analysis());
  const bool evolves = statement.mergeSchema || mergesSchemaInMerge(context.session.settings);
  RowChange change(context, statement.target, WriteKind::kMerge,
                   evolves ? columnsBroughtBy(statement, source) : SchemaMerge{});
  change.edit(MergePlanner(statement, change, tables.analysis(), std::move(source),
                           evolves ? &before->schema() : nullptr)
                  .plan());
  change.write().commit();
  return {};
}

}  // namespace sandur::session
