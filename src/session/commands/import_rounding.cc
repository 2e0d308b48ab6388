#include "session/commands/import_rounding.h"

#include "dialect/functions/casts.h"
#include "dialect/functions/functions.h"
#include "dialect/operations.h"

namespace sandur::session {
namespace {

bool mayRound(const Type& from, const Type& to) {
  if (to.is(TypeKind::kDate)) return from.is(TypeKind::kTimestampTz) || from.is(TypeKind::kTimestampNtz);
  if (!to.isIntegral() && !to.is(TypeKind::kDecimal)) return false;
  return from.isFloating() || (from.is(TypeKind::kDecimal) && from.scale > (to.isIntegral() ? 0 : to.scale));
}

// `from`, with the type of `to` at each place where that may round.
Type roundedType(Type from, const Type& to) {
  if (mayRound(from, to)) return to;
  if (!from.is(to.kind)) return from;
  for (size_t i = 0; i < from.fields.size(); ++i) {
    Field& part = from.fields[i];
    const Field* target = from.is(TypeKind::kStruct) ? findField(to.fields, part.name) : &to.fields[i];
    if (target != nullptr) part.type = roundedType(std::move(part.type), target->type);
  }
  return from;
}

Type withMicroseconds(Type type) {
  if (type.is(TypeKind::kTimestampNtzNs)) return Type::of(TypeKind::kTimestampNtz);
  if (type.is(TypeKind::kTimestampTzNs)) return Type::of(TypeKind::kTimestampTz);
  for (Field& field : type.fields) field.type = withMicroseconds(std::move(field.type));
  return type;
}

}  // namespace

dialect::PlanPtr refuseRounding(SessionState& session, dialect::PlanPtr rows,
                                const std::vector<Field>& columns) {
  const dialect::FunctionContext functions = dialect::withAnsi(session.functions(), false);
  const std::vector<dialect::Column> given = rows->output;
  for (const dialect::Column& column : given) {
    const Field* target = column.hidden ? nullptr : findField(columns, column.name);
    if (target == nullptr) continue;
    const Type rounded = roundedType(column.type, target->type);
    if (rounded == column.type) continue;
    const auto value = dialect::columnRef(column);
    const auto back = dialect::castTo(functions, dialect::castTo(functions, value, rounded), column.type);
    const std::string problem =
        fmt::format(" does not fit the type {} of the column {} exactly. To round it, use INSERT ... SELECT",
                    sqlTypeName(target->type), sql::quoteIdentifier(target->name));
    const auto call = [&](std::string_view name, std::vector<dialect::ExprPtr> args) {
      return dialect::callFunction(functions, name, std::move(args));
    };
    const auto text = [](std::string words) {
      return dialect::literal(Value::ofString(std::move(words)), Type::of(TypeKind::kString));
    };
    const auto shown = call("left", {dialect::toText(functions, value), dialect::wholeNumber(200)});
    const auto refusal = call("_refuse", {text(std::string("CAST_OVERFLOW_IN_TABLE_INSERT"_class.name)),
                                          call("concat", {text("The value "), shown, text(problem)})});
    rows = dialect::filter(rows,
                           call("if", {dialect::testOf(dialect::Op::kDistinct, {value, back}), refusal,
                                       dialect::literal(Value::ofBool(true), Type::of(TypeKind::kBoolean))}));
  }
  return rows;
}

dialect::PlanPtr inMicroseconds(SessionState& session, const dialect::PlanPtr& rows) {
  const dialect::FunctionContext functions = session.functions();
  std::vector<dialect::NamedExpr> columns;
  for (const dialect::Column& column : rows->output) {
    if (column.hidden) continue;
    const Field target{.name = column.name, .type = withMicroseconds(column.type)};
    const auto value = dialect::columnRef(column);
    columns.push_back(
        {column.name, target.type == column.type ? value : dialect::storeAssign(functions, value, target)});
  }
  return dialect::project(rows, std::move(columns));
}

}  // namespace sandur::session
