#include <algorithm>
#include <set>

#include "dialect/analyze/scope.h"
#include "dialect/functions/casts.h"
#include "serve/connect/plan/literals.h"
#include "serve/connect/plan/nullability.h"
#include "serve/connect/plan/planner.h"
#include "serve/connect/plan/types.h"

// Steps that choose, compute or rename columns.
namespace sandur::connect {
namespace {

bool holdsBareStar(const proto::Expression& expr) {
  if (expr.has_alias()) return holdsBareStar(expr.alias().expr());
  if (expr.has_cast()) return holdsBareStar(expr.cast().expr());
  if (expr.has_unresolved_star()) return !expr.unresolved_star().has_unparsed_target();
  const auto& call = expr.unresolved_function();
  return call.function_name() != "count" && std::ranges::any_of(call.arguments(), holdsBareStar);
}

// The input of a step that may pass on its columns, or null.
const proto::Relation* passedOn(const proto::Relation& node) {
  switch (node.rel_type_case()) {
    case proto::Relation::kProject: return &node.project().input();
    case proto::Relation::kFilter: return &node.filter().input();
    case proto::Relation::kSort: return &node.sort().input();
    case proto::Relation::kLimit: return &node.limit().input();
    case proto::Relation::kOffset: return &node.offset().input();
    case proto::Relation::kDeduplicate: return &node.deduplicate().input();
    case proto::Relation::kWithColumns: return &node.with_columns().input();
    case proto::Relation::kWithColumnsRenamed: return &node.with_columns_renamed().input();
    case proto::Relation::kDrop: return &node.drop().input();
    case proto::Relation::kFillNa: return &node.fill_na().input();
    case proto::Relation::kDropNa: return &node.drop_na().input();
    case proto::Relation::kReplace: return &node.replace().input();
    case proto::Relation::kHint: return &node.hint().input();
    case proto::Relation::kRepartition: return &node.repartition().input();
    case proto::Relation::kRepartitionByExpression: return &node.repartition_by_expression().input();
    default: return nullptr;
  }
}

// Whether it still has every column of a DataFrame that went into a join, and others. If not, a df["*"] would
// be an error or the same as *.
bool holdsSideOfJoin(const proto::Relation& relation, const Frame& frame) {
  int depth = 0;
  const proto::Relation* node = &relation;
  for (; node != nullptr && !node->has_join(); node = passedOn(*node)) ++depth;
  if (node == nullptr || node->join().join_type() == proto::Join::JOIN_TYPE_LEFT_SEMI ||
      node->join().join_type() == proto::Join::JOIN_TYPE_LEFT_ANTI)
    return false;
  const auto isHeld = [&](const dialect::ScopeColumn& column) {
    const auto isItsKey = [&](const dialect::ScopeColumn& other) {
      return other.joinKey && other.id == column.id;
    };
    return column.hidden || std::ranges::count(frame.columns, column.id, &dialect::Column::id) > 0 ||
           std::ranges::any_of(frame.dropped, isItsKey);
  };
  const Columns visible = frame.visible();
  return std::ranges::any_of(frame.origins, [&](const Frame::Origin& origin) {
    const auto isOwn = [&](const dialect::ScopeColumn& column) {
      return std::ranges::count(*origin.columns, column.id, &dialect::Column::id) > 0;
    };
    return origin.depth > depth && std::ranges::all_of(*origin.columns, isHeld) &&
           !std::ranges::all_of(visible, isOwn);
  });
}

void requirePlainStar(const Planner& planner, const proto::Expression& expr, const proto::Relation& relation,
                      const Frame& input) {
  if (!planner.state.statement.starsAreAmbiguous || !holdsBareStar(expr) || !holdsSideOfJoin(relation, input))
    return;
  fail(ErrorCode::kAnalysis,
       R"(After a join, * is ambiguous: PySpark 3 sends df["*"] just as it sends "*". For both sides, write )"
       R"(F.expr("*"). For one, write *[df[name] for name in df.columns], or join df.alias("a") and select )"
       R"("a.*". PySpark 4 and sandur.spark() take either star)");
}

// Spark refuses any column that may be NULL for a field that may not. Of a computed column Sandur cannot
// always tell, so there the rows decide.
dialect::ExprPtr valueAs(const dialect::FunctionContext& functions, const Frame& input, const Field& field) {
  const dialect::ScopeColumn column = input.column(field.name);
  if (field.required && !input.neverNull.contains(column.id) &&
      nullabilityOf(*input.plan, column.id) == Nullability::kDeclared)
    fail("NULLABLE_COLUMN_OR_FIELD"_class, "The column {} may be NULL, which the schema forbids", field.name);
  try {
    return dialect::storeAssign(functions, dialect::columnRef(column), field, true);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kAnalysis) throw;
    fail("INVALID_COLUMN_OR_FIELD_DATA_TYPE"_class,
         "The column {} is {}, which to() does not turn into {}; cast it", field.name,
         sqlTypeName(column.type), sqlTypeName(field.type));
  }
}

}  // namespace

void applyMetadata(const proto::Expression::Alias& alias, Frame& frame) {
  // As in withColumn("a", column.alias("a", metadata=...)).
  const proto::Expression::Alias* noted = &alias;
  while (!noted->has_metadata() && noted->expr().has_alias()) noted = &noted->expr().alias();
  if (!noted->has_metadata() || alias.name_size() != 1) return;
  for (dialect::ScopeColumn& column : frame.columns) {
    if (column.name == alias.name(0)) readNotes(noted->metadata(), column.doc, column.metadata);
  }
}

Frame planStep(const Planner& planner, const proto::Project& project) {
  const Frame input = project.has_input() ? planner.plan(project.input()) : frameOf(dialect::oneRow());
  for (const auto& expr : project.expressions()) requirePlainStar(planner, expr, project.input(), input);
  Frame frame = select(planner.context, input, Translator(planner, &input).translate(project.expressions()));
  for (const auto& expr : project.expressions()) applyMetadata(expr.alias(), frame);
  return frame;
}

Frame planStep(const Planner& planner, const proto::WithColumns& with) {
  return withColumns(planner, with, planner.plan(with.input()));
}

Frame withColumns(const Planner& planner, const proto::WithColumns& with, const Frame& input) {
  const Columns columns = input.visible();
  std::vector<sql::ExprPtr> items;
  for (const auto& column : columns) items.push_back(item(column));
  std::set<std::string> names;
  for (const auto& alias : with.aliases()) {
    requirePlainStar(planner, alias.expr(), with.input(), input);
    const sql::ExprPtr value = Translator(planner, &input).alias(alias);
    if (!names.insert(toLower(value->name[0])).second)
      fail(ErrorCode::kAnalysis, "COLUMN_ALREADY_EXISTS"_class, "The column {} is given twice",
           value->name[0]);
    bool replaces = false;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (!equalsIgnoreCase(columns[i].name, value->name[0])) continue;
      items[i] = value;
      replaces = true;
    }
    if (!replaces) items.push_back(value);
  }
  const bool onlyAdds = items.size() == columns.size() + names.size() && !columns.empty();
  if (onlyAdds) {  // one star is far quicker than one for each column
    items.erase(items.begin() + 1, items.begin() + std::ssize(columns));
    items[0] = sql::makeStar();
  }
  Frame frame = select(planner.context, input, std::move(items));
  for (const auto& alias : with.aliases()) applyMetadata(alias, frame);
  return frame;
}

Frame planStep(const Planner& planner, const proto::WithColumnsRenamed& rename) {
  const Frame input = planner.plan(rename.input());
  std::vector<std::string> names;
  for (const auto& column : input.visible()) {
    std::string& name = names.emplace_back(column.name);
    // Clients before 4.0 send no order, so their renames all apply at once.
    for (const auto& [from, to] : rename.rename_columns_map()) {
      if (equalsIgnoreCase(column.name, from)) name = to;
    }
    for (const auto& step : rename.renames()) {
      if (equalsIgnoreCase(name, step.col_name())) name = step.new_col_name();
    }
  }
  return renamed(planner.context, input, names);
}

Frame planStep(const Planner& planner, const proto::ToDF& rename) {
  return renamed(planner.context, planner.plan(rename.input()),
                 {rename.column_names().begin(), rename.column_names().end()});
}

Frame planStep(const Planner& planner, const proto::ToSchema& to) {
  const Frame input = planner.plan(to.input());
  const dialect::FunctionContext functions = planner.context.analysis().functions;
  std::vector<dialect::NamedExpr> columns;
  const Type schema = typeOf(to.schema());
  for (const Field& field : schema.fields) {
    const bool missing = !field.required && dialect::findColumn(input.columns, {field.name}, {}) == nullptr;
    columns.push_back(
        {field.name, missing ? dialect::literal({}, field.type) : valueAs(functions, input, field)});
  }
  Frame frame = frameOf(dialect::project(input.plan, std::move(columns)));
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    const Field& field = schema.fields[i];
    frame.columns[i].type = field.type;
    const auto* source = dialect::findColumn(input.columns, {field.name}, {});
    if (source != nullptr && input.neverNull.contains(source->id))
      frame.neverNull.insert(frame.columns[i].id);
    if (!field.doc.empty()) frame.columns[i].doc = field.doc;
    if (!field.metadata.empty()) frame.columns[i].metadata = field.metadata;
  }
  return frame;
}

Frame planStep(const Planner& planner, const proto::Drop& drop) {
  const Frame input = planner.plan(drop.input());
  std::set<dialect::ColumnId> gone;
  for (const proto::Expression& expr : drop.columns()) {
    if (!expr.has_unresolved_attribute()) continue;
    const Columns found = Translator(planner, &input).candidates(expr.unresolved_attribute());
    if (found.size() > 1)
      fail("AMBIGUOUS_COLUMN_REFERENCE"_class,
           "The column {} is ambiguous; give each side of the join an alias", found[0].name);
    if (!found.empty()) gone.insert(found[0].id);
  }
  std::vector<sql::ExprPtr> items;
  for (const auto& column : input.visible()) {
    const auto isNamed = [&](const std::string& name) { return equalsIgnoreCase(name, column.name); };
    if (!gone.contains(column.id) && std::ranges::none_of(drop.column_names(), isNamed))
      items.push_back(item(column));
  }
  return select(planner.context, input, std::move(items));
}

Frame planStep(const Planner& planner, const proto::SubqueryAlias& alias) {
  Frame frame = planner.plan(alias.input());
  frame.columns = frame.visible();
  frame.dropped.clear();
  for (auto& column : frame.columns) {
    column.qualifier.assign(alias.qualifier().begin(), alias.qualifier().end());
    column.qualifier.push_back(alias.alias());
  }
  return frame;
}

}  // namespace sandur::connect
