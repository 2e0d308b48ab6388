#include "dialect/analyze/within_group.h"

#include "dialect/analyze/expressions.h"
#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

[[noreturn]] void refuseOrdered(const sql::Expr& call, ErrorClass errorClass, std::string_view reason) {
  sql::failAt(errorClass, call.position, fmt::format("{}() {}", call.name.back(), reason));
}

Argument flagArgument(bool value) { return {literal(Value::ofBool(value), Type::of(TypeKind::kBoolean))}; }

void requireWholePartition(const sql::Expr& call) {
  using enum sql::FrameBound::Kind;
  if (!call.window) return;
  const std::optional<sql::Frame>& frame = call.window->frame;
  const bool whole =
      !frame || (frame->start.kind == kUnboundedPreceding && frame->end.kind == kUnboundedFollowing);
  if (whole && call.window->orderBy.empty()) return;
  refuseOrdered(call, "INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC"_class,
                "takes a window without ORDER BY or a frame");
}

// The one key of a function that aggregates just that.
ExprPtr onlyOrderingKey(const sql::Expr& call, const Scope& scope) {
  if (call.withinGroup.empty())
    refuseOrdered(call, "INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING"_class,
                  "needs WITHIN GROUP (ORDER BY ...)");
  if (call.withinGroup.size() > 1)
    refuseOrdered(call, "INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS"_class,
                  "takes one key in WITHIN GROUP");
  return resolveExpr(*call.withinGroup[0].expr, scope);
}

void addListaggKeys(const sql::Expr& call, const Scope& scope, std::vector<Argument>& arguments) {
  if (arguments.empty() || arguments.size() > 2)
    refuseOrdered(call, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION"_class, "takes a value, and perhaps a separator");
  requireWholePartition(call);
  arguments.resize(2, {literal({}, {})});
  for (const sql::SortItem& item : call.withinGroup) {
    const ExprPtr key = resolveExpr(*item.expr, scope);
    if (call.distinct &&
        (call.withinGroup.size() > 1 || !arguments[0].value || !sameExpr(key, arguments[0].value))) {
      refuseOrdered(call, "INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT"_class,
                    "with DISTINCT can be ordered only by its value");
    }
    arguments.insert(arguments.end(),
                     {Argument{key}, flagArgument(item.descending), flagArgument(item.nullsFirst)});
  }
}

}  // namespace

void applyWithinGroup(const sql::Expr& call, const Scope& scope, std::string& function,
                      std::vector<Argument>& arguments) {
  const bool isPercentile = function == "percentile_cont" || function == "percentile_disc";
  if (isPercentile && arguments.size() != 1)
    refuseOrdered(call, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION"_class,
                  "takes a percentage, and the values in WITHIN GROUP");
  if (call.distinct && (isPercentile || function == "mode"))
    refuseOrdered(call, "INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED"_class, "takes no DISTINCT");
  if (isPercentile) {
    arguments.insert(arguments.begin(), Argument{onlyOrderingKey(call, scope)});
    arguments.push_back(flagArgument(call.withinGroup[0].descending));
  } else if (function == "mode" && arguments.empty()) {
    arguments.push_back({onlyOrderingKey(call, scope)});
    arguments.push_back(flagArgument(call.withinGroup[0].descending));
    function = "_ordered_mode";
  } else if (!call.withinGroup.empty()) {
    if (function == "mode")
      refuseOrdered(call, "INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS"_class,
                    "takes an argument or WITHIN GROUP, but not both");
    if (function != "listagg" && function != "string_agg")
      refuseOrdered(call, "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX"_class,
                    "takes no WITHIN GROUP");
    addListaggKeys(call, scope, arguments);
    function = "_ordered_listagg";
  }
  if (isPercentile || function == "median") requireWholePartition(call);
}

}  // namespace sandur::dialect
