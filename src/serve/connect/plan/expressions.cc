#include "serve/connect/plan/expressions.h"

#include <algorithm>

#include "dialect/analyze/scope.h"
#include "serve/connect/plan/calls.h"
#include "serve/connect/plan/field_updates.h"
#include "serve/connect/plan/literals.h"
#include "serve/connect/plan/partitions.h"
#include "serve/connect/plan/planner.h"
#include "serve/connect/plan/types.h"
#include "serve/connect/python/function.h"
#include "sql/parser.h"

namespace sandur::connect {
namespace {

using Expression = proto::Expression;
using Kind = sql::Expr::Kind;

// df["*"] as sandur.spark() makes PySpark 3 send it, whose own star has no plan id.
bool isStarOfFrame(const Expression& expr) {
  return expr.unresolved_attribute().has_plan_id() &&
         expr.unresolved_attribute().unparsed_identifier() == "*";
}

bool comparesWithItself(const Expression::UnresolvedFunction& call) {
  if ((call.function_name() != "==" && call.function_name() != "<=>") || call.arguments_size() != 2)
    return false;
  const auto& left = call.arguments(0).unresolved_attribute();
  const auto& right = call.arguments(1).unresolved_attribute();
  return left.has_plan_id() && right.has_plan_id() && left.plan_id() == right.plan_id() &&
         left.unparsed_identifier() == right.unparsed_identifier();
}

bool isPartitionTransform(const std::string& name) {
  return name == "years" || name == "months" || name == "days" || name == "hours" || name == "bucket";
}

// Unlike in SQL, a lambda's parameter hides no column: PySpark calls it x_1 or so, and so may a table.
std::string parameterName(const Expression::UnresolvedNamedLambdaVariable& variable) {
  return "lambda " + join({variable.name_parts().begin(), variable.name_parts().end()}, ".");
}

// Values such as `function` gives to its lambda, from the arguments before that. There must be one.
std::vector<sql::ExprPtr> lambdaInputs(const std::string& function, const std::vector<sql::ExprPtr>& args) {
  const auto element = [](const sql::ExprPtr& list) {
    return sql::newExpr(Kind::kSubscript, {}, {list, intLiteral(0)});
  };
  const sql::ExprPtr& first = args[0];
  const sql::ExprPtr& second = args[args.size() > 1 ? 1 : 0];
  if (function == "aggregate" || function == "reduce") return {second, element(first)};
  if (function == "zip_with" || function == "array_sort") return {element(first), element(second)};
  if (!function.starts_with("map_") && !function.starts_with("transform_"))
    return {element(first), intLiteral(0)};
  return {element(sql::makeCall("map_keys", {first})), element(sql::makeCall("map_values", {first})),
          element(sql::makeCall("map_values", {second}))};
}

}  // namespace

sql::Name attributeName(std::string_view text) {
  sql::Name name(1);
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (quoted && text.substr(i).starts_with("``")) {
      name.back() += text[i++];
    } else if (text[i] == '`') {
      quoted = !quoted;
    } else if (text[i] == '.' && !quoted) {
      name.emplace_back();
    } else {
      name.back() += text[i];
    }
  }
  if (quoted)
    fail("INVALID_ATTRIBUTE_NAME_SYNTAX"_class, "The column name {} lacks a closing back quote", text);
  return name;
}

Translator::Translator(const Planner& planner, const Frame* frame, bool withDropped)
    : context_(planner.context), frame_(frame), withDropped_(withDropped), planner_(&planner) {}

std::vector<const Frame::Origin*> Translator::originsOf(int64_t planId) const {
  std::vector<const Frame::Origin*> nearest;
  for (const Frame::Origin& origin : frame_->origins) {
    if (origin.planId != planId || (!nearest.empty() && origin.depth > nearest[0]->depth)) continue;
    if (!nearest.empty() && origin.depth < nearest[0]->depth) nearest.clear();
    nearest.push_back(&origin);
  }
  return nearest;
}

const dialect::ScopeColumn* Translator::inScope(dialect::ColumnId id) const {
  for (const Columns* columns : {&frame_->columns, &frame_->dropped}) {
    const auto found = std::ranges::find(*columns, id, &dialect::Column::id);
    if (found != columns->end() && (withDropped_ || columns == &frame_->columns || found->joinKey))
      return &*found;
  }
  return nullptr;
}

Columns Translator::candidates(const Expression::UnresolvedAttribute& attribute) const {
  const sql::Name name = attributeName(attribute.unparsed_identifier());
  if (!attribute.has_plan_id()) {
    const auto* column = dialect::findColumn(frame_->columns, name, {});
    return column == nullptr ? Columns{} : Columns{*column};
  }
  Columns found;
  for (const Frame::Origin* origin : originsOf(attribute.plan_id())) {
    const auto* column = dialect::findColumn(*origin->columns, name, {});
    if (const auto* current = column == nullptr ? nullptr : inScope(column->id)) found.push_back(*current);
  }
  return found;
}

sql::ExprPtr Translator::attribute(const Expression::UnresolvedAttribute& attribute) const {
  sql::Name name = attributeName(attribute.unparsed_identifier());
  if (frame_ == nullptr || !attribute.has_plan_id()) return sql::makeName(std::move(name));
  if (attribute.is_metadata_column()) return metadataColumn(std::move(name));
  const auto origins = originsOf(attribute.plan_id());
  if (origins.empty() && planner_ != nullptr && !planner_->state.statement.outerFrames.empty())
    return Translator(context_, planner_->state.statement.outerFrames.back(), true).attribute(attribute);
  sql::ExprPtr found;
  bool named = false;
  for (const Frame::Origin* origin : origins) {
    for (auto end = name.end(); end != name.begin(); --end) {
      const auto* column = dialect::findColumn(*origin->columns, {name.begin(), end}, {});
      if (column == nullptr) continue;
      named = true;
      const auto* current = inScope(column->id);
      if (current != nullptr && found) {
        fail("AMBIGUOUS_COLUMN_REFERENCE"_class,
             "The column {} is ambiguous, since its DataFrame is on both sides of a join; give each side an "
             "alias",
             attribute.unparsed_identifier());
      }
      if (current != nullptr) {
        dialect::ScopeColumn spelled = *current;
        if (equalsIgnoreCase(spelled.name, end[-1])) spelled.name = end[-1];
        found = reference(spelled, {end, name.end()});
        if (end != name.end() || spelled.name != end[-1]) found = sql::makeAlias(found, name.back());
      }
      break;
    }
  }
  if (found) return found;
  if (!origins.empty() && !named) return sql::makeName(std::move(name));
  fail(origins.empty() ? "CANNOT_RESOLVE_DATAFRAME_COLUMN"_class
                       : "MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT"_class,
       "The column {} belongs to another DataFrame, or was replaced or left out since",
       attribute.unparsed_identifier());
}

sql::ExprPtr Translator::metadataColumn(sql::Name name) const {
  for (const dialect::ScopeColumn& column : frame_->columns) {
    if (column.hidden && equalsIgnoreCase(column.name, name[0]))
      return reference(column, {name.begin() + 1, name.end()});
  }
  if (dialect::findColumn(frame_->columns, {name[0]}, {}) == nullptr) return sql::makeName(std::move(name));
  fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION"_class,
       "{} is an ordinary column; rename it to reach a metadata column of that name", name[0]);
}

std::vector<sql::ExprPtr> Translator::star(const Expression::UnresolvedStar& star) const {
  if (star.has_unparsed_target()) {
    sql::Name name = attributeName(star.unparsed_target());
    name.pop_back();
    return {sql::makeStar(std::move(name))};
  }
  return star.has_plan_id() ? columnsOf(star.plan_id()) : std::vector{sql::makeStar()};
}

std::vector<sql::ExprPtr> Translator::columnsOf(int64_t planId) const {
  if (frame_ == nullptr) return {sql::makeStar()};
  const auto origins = originsOf(planId);
  if (origins.size() != 1)
    fail(origins.empty() ? "CANNOT_RESOLVE_DATAFRAME_COLUMN"_class : "AMBIGUOUS_COLUMN_REFERENCE"_class,
         "df['*'] needs df exactly once among the inputs; give it an alias");
  std::vector<sql::ExprPtr> items;
  for (const dialect::ScopeColumn& column : *origins[0]->columns) {
    if (column.hidden) continue;
    const auto* current = inScope(column.id);
    if (current == nullptr)
      fail(ErrorCode::kAnalysis, "The column {} of df['*'] was replaced or left out since", column.name);
    items.push_back(current->name == column.name ? reference(*current)
                                                 : sql::makeAlias(reference(*current), column.name));
  }
  return items;
}

std::vector<sql::ExprPtr> Translator::matching(const Expression::UnresolvedRegex& regex) const {
  const std::string& text = regex.col_name();
  if (frame_ == nullptr || text.size() < 2 || !text.starts_with('`') || !text.ends_with('`'))
    return {sql::makeName(attributeName(text))};
  const auto pattern = textLiteral(fmt::format("(?i)^(?:{})$", text.substr(1, text.size() - 2)));
  std::vector<sql::ExprPtr> items;
  for (const dialect::ScopeColumn& column : frame_->visible()) {
    if (context_.constant(*sql::makeCall("rlike", {textLiteral(column.name), pattern}))->value.asBool())
      items.push_back(item(column));
  }
  return items;
}

sql::FrameBound Translator::bound(const Expression::Window::WindowFrame::FrameBoundary& boundary,
                                  bool upper) const {
  using enum sql::FrameBound::Kind;
  if (boundary.has_unbounded()) return {upper ? kUnboundedFollowing : kUnboundedPreceding};
  if (!boundary.has_value()) return {kCurrentRow};
  const int64_t offset = context_.constantAs(*translate(boundary.value()), Type::of(TypeKind::kLong)).asInt();
  return offset < 0 ? sql::FrameBound{kPreceding, intLiteral(-offset)}
                    : sql::FrameBound{kFollowing, intLiteral(offset)};
}

sql::ExprPtr Translator::window(const Expression::Window& window) const {
  auto over = std::make_shared<sql::Window>();
  over->partitionBy = translate(window.partition_spec());
  for (const auto& order : window.order_spec()) over->orderBy.push_back(sortItem(order));
  if (window.has_frame_spec()) {
    const auto& frame = window.frame_spec();
    over->frame = {frame.frame_type() == Expression::Window::WindowFrame::FRAME_TYPE_RANGE,
                   bound(frame.lower(), false), bound(frame.upper(), true)};
  }
  auto call = std::make_shared<sql::Expr>(*translate(window.window_function()));
  if (call->kind != Kind::kCall)
    fail("UNSUPPORTED_EXPR_FOR_WINDOW"_class, "over() needs an aggregate or a window function");
  call->window = std::move(over);
  return call;
}

sql::ExprPtr Translator::call(const Expression::UnresolvedFunction& call) const {
  if (frame_ != nullptr && isPartitionId(call)) return partitionIdOf(*frame_);
  // As in classic Spark, df.key == df.key in the join of df with itself compares the two sides.
  if (frame_ != nullptr && !frame_->plan && comparesWithItself(call)) {
    const Columns sides = candidates(call.arguments(0).unresolved_attribute());
    if (sides.size() == 2) return callOf(call.function_name(), {reference(sides[0]), reference(sides[1])});
  }
  std::vector<sql::ExprPtr> args;
  const bool counts = call.function_name() == "count" && !call.is_distinct() && call.arguments().size() == 1;
  for (const Expression& arg : call.arguments()) {
    if (counts && (isStarOfFrame(arg) || arg.unresolved_star().has_plan_id())) {
      args.push_back(sql::makeStar());
    } else if (arg.has_lambda_function() && !args.empty()) {
      args.push_back(lambda(arg.lambda_function(), lambdaInputs(toLower(call.function_name()), args)));
    } else {
      std::ranges::move(expand(arg), std::back_inserter(args));
    }
  }
  if (auto own = callOfRegistered(context_.session, call.function_name(), args); own && !call.is_distinct())
    return own;
  if (frame_ != nullptr && isPartitionTransform(call.function_name())) {
    fail("PARTITION_TRANSFORM_EXPRESSION_NOT_IN_PARTITIONED_BY"_class, "{}() can only stand in partitionedBy",
         call.function_name());
  }
  // Under ANSI, not even NULL is among no values.
  if (call.function_name() == "in" && args.size() == 1 &&
      !sql::Modes::of(context_.session.settings).nullInEmptyListIsNull())
    args[0] = sql::makeCall("isnull", {args[0]});
  return callOf(call.function_name(), std::move(args), call.is_distinct());
}

sql::ExprPtr Translator::cast(const Expression::Cast& cast) const {
  const sql::Modes modes = sql::Modes::of(context_.session.settings);
  if (cast.eval_mode() ==
      (modes.ansi ? Expression::Cast::EVAL_MODE_LEGACY : Expression::Cast::EVAL_MODE_ANSI))
    fail(ErrorCode::kUnsupported, "A cast against the session's spark.sql.ansi.enabled is not supported");
  auto result =
      sql::newExpr(cast.eval_mode() == Expression::Cast::EVAL_MODE_TRY ? Kind::kTryCast : Kind::kCast, {},
                   {translate(cast.expr())});
  result->type = cast.has_type() ? typeOf(cast.type()) : parseSchema(cast.type_str(), modes);
  if (!result->type.userType) return result;
  if (const Type own = analyzedType(result->args[0]);
      !own.is(TypeKind::kNull) && userClassOf(own) != userClassOf(result->type)) {
    fail("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION"_class, "Only a value of the type {} can be cast to it",
         userClassOf(result->type));
  }
  return result;
}

sql::ExprPtr Translator::lambda(const Expression::LambdaFunction& lambda,
                                const std::vector<sql::ExprPtr>& standIns) const {
  Translator inside = *this;
  sql::Name parameters;
  for (const auto& parameter : lambda.arguments()) {
    const size_t index = parameters.size();
    parameters.push_back(parameterName(parameter));
    if (index < standIns.size()) inside.standIns_[{parameters.back()}] = withStandIns(standIns[index]);
  }
  return sql::newExpr(Kind::kLambda, {}, {inside.translate(lambda.function())}, std::move(parameters));
}

sql::ExprPtr Translator::withStandIns(const sql::ExprPtr& expr) const {
  if (standIns_.empty()) return expr;
  if (expr->kind == Kind::kName && standIns_.contains(expr->name)) return standIns_.at(expr->name);
  auto copy = std::make_shared<sql::Expr>(*expr);
  for (sql::ExprPtr& arg : copy->args) arg = withStandIns(arg);
  return copy;
}

Type Translator::analyzedType(const sql::ExprPtr& expr) const {
  const Columns scope = frame_ != nullptr ? scopeOf(*frame_, withDropped_) : Columns{};
  return dialect::analyzeExpression(*withStandIns(expr), scope, context_.analysis())->type;
}

sql::ExprPtr Translator::alias(const Expression::Alias& alias) const {
  if (alias.name().empty()) fail(ErrorCode::kInvalidArgument, "an alias needs a name");
  sql::ExprPtr value = translate(alias.expr());
  if (value->kind == Kind::kAlias) value = value->args[0];
  return sql::newExpr(Kind::kAlias, {}, {std::move(value)}, {alias.name().begin(), alias.name().end()});
}

sql::SortItem Translator::sortItem(const Expression::SortOrder& order) const {
  return {translate(order.child()), order.direction() == Expression::SortOrder::SORT_DIRECTION_DESCENDING,
          order.null_ordering() != Expression::SortOrder::SORT_NULLS_LAST};
}

std::vector<sql::ExprPtr> Translator::expand(const Expression& expr) const {
  if (expr.has_unresolved_star()) return star(expr.unresolved_star());
  if (isStarOfFrame(expr)) return columnsOf(expr.unresolved_attribute().plan_id());
  if (expr.has_unresolved_regex()) return matching(expr.unresolved_regex());
  return {translate(expr)};
}

std::vector<sql::ExprPtr> Translator::translate(const Expressions& exprs) const {
  std::vector<sql::ExprPtr> all;
  for (const Expression& expr : exprs) std::ranges::move(expand(expr), std::back_inserter(all));
  return all;
}

sql::ExprPtr Translator::translate(const Expression& expr) const {
  const bool marks = planner_ != nullptr && planner_->state.statement.placesErrors;
  return marks ? planner_->state.callSites.marked(unmarked(expr), expr) : unmarked(expr);
}

sql::ExprPtr Translator::unmarked(const Expression& expr) const {
  switch (expr.expr_type_case()) {
    case Expression::kLiteral: return literalOf(expr.literal());
    case Expression::kUnresolvedAttribute: return attribute(expr.unresolved_attribute());
    case Expression::kExpressionString:
      return sql::parseExpression(expr.expression_string().expression(),
                                  sql::Modes::of(context_.session.settings), context_.bindings());
    case Expression::kAlias: return alias(expr.alias());
    case Expression::kWindow: return window(expr.window());
    case Expression::kUnresolvedStar: fail("INVALID_USAGE_OF_STAR_OR_REGEX"_class, "* is not allowed here");
    case Expression::kUnresolvedFunction: return call(expr.unresolved_function());
    case Expression::kCallFunction: {
      auto call = sql::newExpr(Kind::kCall, {}, translate(expr.call_function().arguments()));
      call->name = sql::parseName(toLower(expr.call_function().function_name()));
      const sql::ExprPtr own = callOfRegistered(context_.session, join(call->name, "."), call->args);
      return own ? own : call;
    }
    case Expression::kCommonInlineUserDefinedFunction: {
      const auto& function = expr.common_inline_user_defined_function();
      return callOfFunction(pythonFunction(context_.session, function), translate(function.arguments()));
    }
    case Expression::kNamedArgumentExpression: {
      const auto& named = expr.named_argument_expression();
      return sql::newExpr(Kind::kNamedArgument, {}, {translate(named.value())}, {named.key()});
    }
    case Expression::kCast: return cast(expr.cast());
    case Expression::kSubqueryExpression:
      if (planner_ == nullptr) failUnsupported(expr, expr.expr_type_case());
      return subqueryOf(*planner_, expr.subquery_expression(), frame_,
                        translate(expr.subquery_expression().in_subquery_values()));
    case Expression::kUnresolvedExtractValue: {
      const auto& extract = expr.unresolved_extract_value();
      return sql::newExpr(Kind::kSubscript, {},
                          {translate(extract.child()), translate(extract.extraction())});
    }
    case Expression::kUpdateFields: {
      const auto& update = expr.update_fields();
      return updateField(translate(update.struct_expression()), sql::parseName(update.field_name()),
                         update.has_value_expression() ? translate(update.value_expression()) : nullptr,
                         [this](const sql::ExprPtr& part) { return analyzedType(part); });
    }
    case Expression::kLambdaFunction: return lambda(expr.lambda_function(), {});
    case Expression::kUnresolvedNamedLambdaVariable:
      return sql::makeName({parameterName(expr.unresolved_named_lambda_variable())});
    default: failUnsupported(expr, expr.expr_type_case());
  }
}

}  // namespace sandur::connect
