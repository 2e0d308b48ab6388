#include "dialect/analyze/routines.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/analyze/expressions.h"
#include "dialect/analyze/named_arguments.h"
#include "dialect/analyze/queries.h"
#include "dialect/functions/casts.h"
#include "dialect/inlined_calls.h"
#include "dialect/operations.h"
#include "sql/parser.h"

namespace sandur::dialect {
namespace {

constexpr size_t kPartsOfVariable = 3;  // system.session.name

// A call that was built by hand means Spark's own function, if there is one.
const SqlFunction* sqlFunctionOf(const sql::Expr& call, const AnalysisContext& context, bool isKnown) {
  if (context.routines == nullptr || call.callee || (isKnown && call.position.line == 0)) return nullptr;
  return context.routines->function(call.name, isKnown);
}

// One for each parameter, or null where its default is meant.
std::vector<ExprPtr> givenArguments(const SqlFunction& function, const sql::Expr& call, const Scope& scope) {
  std::vector<NamedParameter> parameters;
  for (const auto& [field, defaultText] : function.parameters)
    parameters.push_back({field.name, !defaultText.empty()});
  std::vector<ExprPtr> values;
  const auto isNamed = [](const sql::ExprPtr& arg) { return arg->kind == sql::Expr::Kind::kNamedArgument; };
  if (std::ranges::any_of(call.args, isNamed)) {
    for (const sql::ExprPtr& arg : arrangeArguments(call, function.name, parameters))
      values.push_back(arg ? resolveExpr(*arg, scope) : nullptr);
    return values;
  }
  for (const sql::ExprPtr& arg : call.args) {
    if (arg->kind != sql::Expr::Kind::kStar) {
      values.push_back(resolveExpr(*arg, scope));
      continue;
    }
    for (const NamedExpr& column : expandStar(*arg, scope)) values.push_back(column.expr);
  }
  const size_t required = std::ranges::count(parameters, false, &NamedParameter::optional);
  if (values.size() < required || values.size() > parameters.size()) {
    const std::string least = required < parameters.size() ? fmt::format("{} to ", required) : "";
    sql::failAt("WRONG_NUM_ARGS.WITHOUT_SUGGESTION"_class, call.position,
                fmt::format("{}() takes {}{} arguments, but was given {}", function.name, least,
                            parameters.size(), values.size()));
  }
  values.resize(parameters.size());
  return values;
}

bool readsOrGivesRows(const sql::Expr& expr) {
  const bool isCall = expr.kind == sql::Expr::Kind::kCall && expr.name.size() == 1;
  if (isCall && functionKind(expr.name[0]).value_or(FunctionKind::kScalar) != FunctionKind::kScalar)
    return true;
  return std::ranges::any_of(expr.args, [](const sql::ExprPtr& arg) { return readsOrGivesRows(*arg); });
}

// The one item of a query that has nothing else, without its alias; else null.
const sql::Expr* soleItemOf(const sql::Query& query) {
  const auto* select = std::get_if<sql::Select>(&query.body);
  if (select == nullptr || select->items.size() != 1 || select->from || select->where || select->groupBy ||
      select->having || !query.with.empty() || query.limit || query.offset) {
    return nullptr;
  }
  const sql::Expr& item = *select->items[0];
  return item.kind == sql::Expr::Kind::kAlias ? item.args[0].get() : &item;
}

// The analysis of a function's body for one call.
class FunctionBody {
 public:
  FunctionBody(const SqlFunction& function, const AnalysisContext& context, int depth)
      : function_(function), environment_{.context = context, .depth = depth} {
    for (const auto& [field, defaultText] : function.parameters)
      parameters_.push_back({{newColumnId(), field.name, field.type}, {function.name}});
  }

  // With the defaults, and in the parameters' types.
  InlinedArguments arguments(std::vector<ExprPtr> given) const {
    InlinedArguments arguments;
    for (size_t i = 0; i < given.size(); ++i) {
      const ExprPtr value = given[i] ? given[i] : defaultOf(function_.parameters[i]);
      arguments.parameters.push_back(parameters_[i].id);
      arguments.values.push_back(castTo(environment_.functions(), value, parameters_[i].type));
    }
    return arguments;
  }

  ExprPtr value() const {
    const sql::Expr* body = soleItemOf(*function_.body);
    if (body == nullptr) fail(ErrorCode::kCorrupt, "The body is not one expression");
    // As in Spark, RETURN SELECT a is RETURN a.
    if (body->kind == sql::Expr::Kind::kScalarSubquery && soleItemOf(*body->query) != nullptr)
      body = soleItemOf(*body->query);
    if (readsOrGivesRows(*body)) {
      sql::failAt("USER_DEFINED_FUNCTIONS.CANNOT_CONTAIN_COMPLEX_FUNCTIONS"_class, body->position,
                  "In a function's body, an aggregate, a window or a generator needs a query around it");
    }
    const ExprPtr value = resolveExpr(*body, scope());
    return function_.result ? castTo(environment_.functions(), value, *function_.result) : value;
  }

  PlanPtr rows() const {
    const Scope around = scope();
    PlanPtr rows = resolveQuery(*function_.body, around.inner());
    if (!function_.result) return rows;
    const std::vector<Field>& fields = function_.result->fields;
    if (rows->output.size() != fields.size()) {
      fail("USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH"_class,
           "RETURNS TABLE has {} columns, but the query gives {}", fields.size(), rows->output.size());
    }
    std::vector<NamedExpr> columns;
    for (const Field& field : fields) {
      const ExprPtr column = columnRef(rows->output[columns.size()]);
      columns.push_back({field.name, castTo(environment_.functions(), column, field.type)});
    }
    return project(std::move(rows), std::move(columns));
  }

 private:
  Scope scope() const {
    return {.environment = environment_, .columns = parameters_, .clause = "a function's body"};
  }

  ExprPtr defaultOf(const sql::FunctionParameter& parameter) const {
    const sql::ExprPtr written = sql::parseExpression(parameter.defaultText, environment_.functions().modes);
    if (written->query) {
      fail("USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_EXPRESSION"_class,
           "The DEFAULT of {} cannot be a subquery", parameter.field.name);
    }
    return resolveExpr(*written, {.environment = environment_, .clause = "a DEFAULT"});
  }

  const SqlFunction& function_;
  Environment environment_;
  std::vector<ScopeColumn> parameters_;
};

void requireKindOfFunction(const SqlFunction& function, const sql::Expr& call, bool givesRows) {
  if (function.givesRows != givesRows) {
    sql::failAt(givesRows ? "NOT_A_TABLE_FUNCTION"_class : "NOT_A_SCALAR_FUNCTION"_class, call.position,
                fmt::format("{}() gives {} in FROM", function.name,
                            givesRows ? "a value, and cannot stand" : "rows, and must stand"));
  }
  if (call.window || call.filter || call.distinct || call.ignoreNulls || !call.withinGroup.empty()) {
    sql::failAt("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX"_class, call.position,
                fmt::format("{}() is not an aggregate, and takes none of their clauses", function.name));
  }
}

void requireNamedColumns(const sql::Query& body) {
  const auto* select = std::get_if<sql::Select>(&body.body);
  if (select == nullptr || !body.with.empty() || !body.orderBy.empty() || body.limit) return;
  for (const sql::ExprPtr& item : select->items) {
    using enum sql::Expr::Kind;
    if (item->kind == kAlias || item->kind == kName || item->kind == kStar) continue;
    sql::failAt("USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_MISSING_COLUMN_NAMES"_class, item->position,
                "This column needs a name: give it an alias, or list the columns after RETURNS TABLE");
  }
}

}  // namespace

ExprPtr tryVariable(const sql::Expr& name, const Scope& scope) {
  Routines* routines = scope.environment.context.routines;
  for (size_t parts = std::min(name.name.size(), kPartsOfVariable); routines != nullptr && parts > 0;
       --parts) {
    std::optional<FoundVariable> found;
    withPosition(name.position,
                 [&] { found = routines->variable({name.name.begin(), name.name.begin() + parts}); });
    if (!found) continue;
    ExprPtr value = found->value;
    std::string text = scope.notes ? fmt::format("variablereference({}={})", sql::formatName(found->fullName),
                                                 sql::literalSql(value->value, value->type))
                                   : "";
    // Beside a decimal, an integer literal would count with its own digits alone.
    if (value->type.isIntegral()) value = operation(Op::kIdentity, {value}, value->type);
    for (const std::string& field : std::span(name.name).subspan(parts)) {
      const ExprPtr key = literal(Value::ofString(field), Type::of(TypeKind::kString));
      withPosition(name.position, [&] { value = callFunction(scope.functions(), "[]", {value, key}); });
      text += "." + field;
    }
    if (scope.notes) (*scope.notes)[&name].text = std::move(text);
    return value;
  }
  return nullptr;
}

ExprPtr trySqlFunction(const sql::Expr& call, const Scope& scope, bool isKnown) {
  const AnalysisContext& context = scope.environment.context;
  const SqlFunction* function = sqlFunctionOf(call, context, isKnown);
  if (function == nullptr) return nullptr;
  requireKindOfFunction(*function, call, false);
  const std::vector<ExprPtr> given = givenArguments(*function, call, scope);
  if (scope.notes) (*scope.notes)[&call].function = function->fullName;
  ExprPtr result;
  withPosition(call.position, [&] {
    context.routines->enter(*function, [&](const AnalysisContext& inside) {
      const FunctionBody body(*function, inside, scope.environment.depth);
      result = inlinedValue(body.value(), body.arguments(given));
    });
  });
  return result;
}

std::optional<Source> trySqlTable(const sql::Expr& call, const Environment& environment, bool isKnown) {
  const SqlFunction* function = sqlFunctionOf(call, environment.context, isKnown);
  if (function == nullptr) return std::nullopt;
  requireKindOfFunction(*function, call, true);
  const std::vector<ExprPtr> given =
      givenArguments(*function, call, {.environment = environment, .clause = "FROM"});
  PlanPtr rows;
  withPosition(call.position, [&] {
    environment.context.routines->enter(*function, [&](const AnalysisContext& inside) {
      const FunctionBody body(*function, inside, environment.depth);
      rows = inlinedRows(body.rows(), body.arguments(given));
    });
  });
  return sourceOf(std::move(rows), {function->name});
}

Type checkSqlFunction(const SqlFunction& function, const AnalysisContext& context) {
  const FunctionBody body(function, context, 0);
  std::vector<ExprPtr> given;
  for (const auto& [field, defaultText] : function.parameters)
    given.push_back(defaultText.empty() ? literal({}, field.type) : nullptr);
  body.arguments(std::move(given));
  if (!function.givesRows) return body.value()->type;
  const PlanPtr rows = body.rows();
  if (function.result) return *function.result;
  requireNamedColumns(*function.body);
  return Type::structOf(outputFields(*rows));
}

}  // namespace sandur::dialect
