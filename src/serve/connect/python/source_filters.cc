#include <algorithm>
#include <array>

#include "dialect/functions/casts.h"
#include "dialect/operations.h"
#include "dialect/walk.h"
#include "serve/connect/python/data_sources.h"

// DataSourceReader.pushFilters. A condition that has no form there is simply not offered.
namespace sandur::connect {
namespace {

struct SourceComparison {
  std::string_view call;
  std::string_view filter;
  std::string_view mirrored;  // with the column on the right; empty if it has no such form
};

constexpr auto kSourceComparisons = std::to_array<SourceComparison>({
    {"=", "EqualTo", "EqualTo"},
    {"<=>", "EqualNullSafe", "EqualNullSafe"},
    {"<", "LessThan", "GreaterThan"},
    {"<=", "LessThanOrEqual", "GreaterThanOrEqual"},
    {">", "GreaterThan", "LessThan"},
    {">=", "GreaterThanOrEqual", "LessThanOrEqual"},
    {"in", "In"},
    {"isnull", "IsNull"},
    {"isnotnull", "IsNotNull"},
    {"startswith", "StringStartsWith"},
    {"endswith", "StringEndsWith"},
    {"contains", "StringContains"},
});

bool isCallOfName(const sql::Expr& expr, std::string_view name) {
  return expr.kind == sql::Expr::Kind::kCall && expr.name.size() == 1 && expr.name[0] == name;
}

// a LIKE 'text%' and the like, as the call that means the same.
sql::ExprPtr withoutLike(const sql::ExprPtr& test) {
  if (!isCallOfName(*test, "like") || test->args.size() != 2) return test;
  const sql::Expr& pattern = *test->args[1];
  if (pattern.kind != sql::Expr::Kind::kLiteral || !pattern.type.is(TypeKind::kString) ||
      pattern.value.isNull())
    return test;
  std::string_view text = pattern.value.asString();
  const bool anyStart = text.starts_with('%');
  text.remove_prefix(anyStart ? 1 : 0);
  const bool anyEnd = text.ends_with('%');
  text.remove_suffix(anyEnd ? 1 : 0);
  if (text.find_first_of("%_\\") != std::string_view::npos) return test;
  return sql::makeCall(anyStart ? (anyEnd ? "contains" : "endswith") : (anyEnd ? "startswith" : "="),
                       {test->args[0], sql::makeLiteral(Value::ofString(std::string(text)), pattern.type)});
}

class SourceFilters {
 public:
  SourceFilters(session::StatementContext& context, const Frame& input)
      : analysis_(context.analysis()), scope_(scopeOf(input, true)) {}

  void addParts(const sql::ExprPtr& condition, std::vector<SourceReader::Condition>& parts) const {
    if (!isCallOfName(*condition, "and")) {
      parts.push_back({dialect::analyzeCondition(*condition, scope_, analysis_), filterOf(condition, false)});
      return;
    }
    for (const sql::ExprPtr& part : condition->args) addParts(part, parts);
  }

 private:
  nlohmann::json filterOf(const sql::ExprPtr& written, bool negated) const {
    const sql::ExprPtr test = withoutLike(written);
    if (isCallOfName(*test, "not")) return filterOf(test->args[0], !negated);
    if (test->kind == sql::Expr::Kind::kName)
      return filterOn(*test, "EqualTo", {sql::makeLiteral(Value::ofBool(true), Type::of(TypeKind::kBoolean))},
                      negated);
    for (const auto& [call, filter, mirrored] : kSourceComparisons) {
      if (!isCallOfName(*test, call)) continue;
      if (test->args[0]->kind == sql::Expr::Kind::kName)
        return filterOn(*test->args[0], filter, {test->args.begin() + 1, test->args.end()}, negated);
      if (!mirrored.empty() && test->args[1]->kind == sql::Expr::Kind::kName)
        return filterOn(*test->args[1], mirrored, {test->args[0]}, negated);
    }
    return nullptr;
  }

  nlohmann::json filterOn(const sql::Expr& name, std::string_view filter,
                          const std::vector<sql::ExprPtr>& operands, bool negated) const {
    const dialect::ExprPtr column = dialect::analyzeExpression(name, scope_, analysis_);
    const sql::Name path = pathOf(name.name, column);
    if (path.empty() || (filter.starts_with("String") && !column->type.is(TypeKind::kString))) return nullptr;
    nlohmann::json values = nlohmann::json::array();
    for (const sql::ExprPtr& operand : operands) {
      const std::optional<Value> value = constantAs(*operand, column->type);
      if (!value) return nullptr;
      values.push_back(valueForWorker(*value));
    }
    return {{"name", filter},
            {"path", path},
            {"type", typeForWorker(column->type)},
            {"values", values},
            {"negated", negated}};
  }

  // The column, and the fields of structs below it. Empty for any other name.
  sql::Name pathOf(const sql::Name& name, const dialect::ExprPtr& value) const {
    const std::set<dialect::ColumnId> read = dialect::freeColumns(value);
    const auto column = std::ranges::find(scope_, read.empty() ? 0 : *read.begin(), &dialect::Column::id);
    if (column == scope_.end()) return {};
    if (value->kind == dialect::Expr::Kind::kColumn) return {column->name};
    auto part = std::ranges::find_if(name, std::bind_front(equalsIgnoreCase, column->name));
    if (part == name.end()) return {};
    sql::Name path{column->name};
    for (const Type* type = &column->type; ++part != name.end();) {
      const Field* field = type->is(TypeKind::kStruct) ? findField(type->fields, *part) : nullptr;
      if (field == nullptr) return {};
      path.push_back(field->name);
      type = &field->type;
    }
    return path.size() > 1 ? path : sql::Name{};
  }

  // Only a value that is not NULL, and that the column's type holds exactly.
  std::optional<Value> constantAs(const sql::Expr& operand, const Type& type) const {
    const dialect::FunctionContext context = dialect::withAnsi(analysis_.functions, false);
    const dialect::ExprPtr given = dialect::analyzeExpression(operand, scope_, analysis_);
    const Type& own = given->type;
    const bool isTime =
        type.is(TypeKind::kDate) || type.is(TypeKind::kTimestampTz) || type.is(TypeKind::kTimestampNtz);
    const bool isPlain = isTime || type.isNumeric() || type.is(TypeKind::kBoolean) ||
                         type.is(TypeKind::kBinary) || type == Type::of(TypeKind::kString);
    const bool isTimeText = isTime && own.is(TypeKind::kString);
    if (!isPlain || (own != type && !isTimeText && !(own.isNumeric() && type.isNumeric())))
      return std::nullopt;
    const std::optional<Value> value = dialect::constantValue(context, given);
    if (!value || value->isNull()) return std::nullopt;
    const dialect::ExprPtr cast = dialect::castTo(context, dialect::literal(*value, own), type);
    const std::optional<Value> result = dialect::constantValue(context, cast);
    const bool isExact =
        isTimeText || dialect::constantValue(context, dialect::castTo(context, cast, own)) == value;
    return isExact && result && !result->isNull() ? result : std::nullopt;
  }

  dialect::AnalysisContext analysis_;
  Columns scope_;
};

// Those of the conditions, in their order, and then those that Spark infers from them.
nlohmann::json offeredFilters(const std::vector<SourceReader::Condition>& conditions) {
  nlohmann::json filters = nlohmann::json::array();
  for (const SourceReader::Condition& condition : conditions) {
    if (!condition.filter.is_null()) filters.push_back(condition.filter);
  }
  for (nlohmann::json filter : nlohmann::json(filters)) {
    const std::string name = filter["name"];
    if (name == "IsNull" || name == "IsNotNull" || name == "EqualNullSafe" || name == "In") continue;
    filter.update({{"name", "IsNotNull"}, {"values", nlohmann::json::array()}, {"negated", false}});
    if (std::ranges::count(filters, filter) == 0) filters.push_back(filter);
  }
  return filters;
}

}  // namespace

std::optional<Frame> whereInPython(session::StatementContext& context, const Frame& input,
                                   const sql::ExprPtr& condition) {
  session::SessionState& session = context.session;
  if (!input.plan || !booleanProperty(session.settings, "spark.sql.python.filterPushdown.enabled", false))
    return std::nullopt;
  const bool isFiltered = input.plan->kind == dialect::Plan::Kind::kFilter;
  const dialect::Plan& read = isFiltered ? *input.plan->inputs[0] : *input.plan;
  const auto* before =
      read.batch ? dynamic_cast<const SourceReader*>(read.batch->members[0].function.get()) : nullptr;
  if (before == nullptr || (isFiltered && input.plan->condition != before->left)) return std::nullopt;

  auto reader = std::make_shared<SourceReader>(*before);
  SourceFilters(context, input).addParts(condition, reader->conditions);
  const auto isSteady = [](const SourceReader::Condition& part) {
    return dialect::isDeterministic(part.holds) && !dialect::hasSubquery(part.holds);
  };
  if (!std::ranges::all_of(reader->conditions, isSteady)) return std::nullopt;
  nlohmann::json question = reader->source.facts;
  question["filters"] = offeredFilters(reader->conditions);
  nlohmann::json answer;
  if (!question["filters"].empty()) {
    Questioner questioner = questionerOfSource(workersOf(session), reader->name);
    answer = askIn(session, questioner, "push_filters", std::move(question));
    reader->source.facts["reader"] = answer["reader"];
  }
  std::vector<dialect::ExprPtr> left;
  size_t offered = 0;
  for (const SourceReader::Condition& part : reader->conditions) {
    if (part.filter.is_null() || answer["left"][offered++].get<bool>()) left.push_back(part.holds);
  }
  reader->left = left.empty() ? nullptr : dialect::testOf(dialect::Op::kAnd, std::move(left));
  Frame frame = input;
  frame.plan = rowsOfReader(reader, session.functions(), read.output);
  if (reader->left) frame.plan = dialect::filter(frame.plan, reader->left);
  return frame;
}

}  // namespace sandur::connect
