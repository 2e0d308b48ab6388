#include "session/names/copied_rows.h"

#include "dialect/functions/casts.h"
#include "dialect/functions/functions.h"
#include "dialect/functions/types.h"
#include "table/write.h"

namespace sandur::session {

dialect::ExprPtr exactKeyOf(const dialect::FunctionContext& functions, const dialect::ExprPtr& value) {
  // The bytes of equal variants may differ, and the JSON of a date is that of a string.
  if (value->type.is(TypeKind::kVariant)) {
    return dialect::callFunction(functions, "array",
                                 {dialect::toJsonText(functions, value),
                                  dialect::callFunction(functions, "schema_of_variant", {value})});
  }
  for (const TypeKind kind : {TypeKind::kFloat, TypeKind::kDouble, TypeKind::kVariant}) {
    if (dialect::holdsKind(value->type, kind)) return dialect::toJsonText(functions, value);
  }
  return value;
}

dialect::PlanPtr withoutCopiedRows(const dialect::FunctionContext& functions, const dialect::PlanPtr& changes,
                                   size_t kindColumn) {
  const auto call = [&](std::string_view name, std::vector<dialect::ExprPtr> args) {
    return dialect::callFunction(functions, name, std::move(args));
  };
  const dialect::ExprPtr kind = dialect::columnRef(changes->output[kindColumn]);
  const dialect::ExprPtr isDelete = call(
      "=", {call("lower", {kind}), dialect::literal(Value::ofString(std::string(kDeleted)), kind->type)});

  // Equal rows are numbered, the deletes first.
  dialect::Window equalRows{
      .order = {{kind}}, .rows = true, .end = {dialect::FrameBound::Kind::kUnboundedFollowing}};
  for (size_t i = 0; i < changes->output.size(); ++i) {
    if (i != kindColumn)
      equalRows.partition.push_back(exactKeyOf(functions, dialect::columnRef(changes->output[i])));
  }
  dialect::Plan counted{.kind = dialect::Plan::Kind::kWindow, .output = changes->output, .inputs = {changes}};
  const auto over = [&](const dialect::ExprPtr& expr) {
    counted.calls.push_back({.id = dialect::newColumnId(), .expr = expr, .window = equalRows});
    counted.output.push_back({counted.calls.back().id, "", expr->type});
    return dialect::columnRef(counted.output.back());
  };
  const dialect::ExprPtr number =
      over(dialect::resolveFunction(functions, "row_number", {}, {.overWindow = true}));
  const dialect::ExprPtr deletes = over(call("count_if", {isDelete}));
  const dialect::ExprPtr inserts = over(call("count_if", {call("not", {isDelete})}));
  const dialect::ExprPtr isSurplus = call("or", {call("<=", {number, call("-", {deletes, inserts})}),
                                                 call(">", {number, call("+", {deletes, deletes})})});
  return dialect::keep(dialect::filter(std::make_shared<const dialect::Plan>(std::move(counted)), isSurplus),
                       changes->output);
}

}  // namespace sandur::session
