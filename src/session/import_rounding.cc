#include "session/import_rounding.h"

#include "dialect/functions/casts.h"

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

dialect::PlanPtr refuseRounding(Context& context, dialect::PlanPtr rows, const std::vector<Field>& columns) {
  const dialect::FunctionContext functions = context.analysis().functions;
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
    rows = dialect::filter(
        rows,
        dialect::native(
            "CASE WHEN $1 IS DISTINCT FROM $2 THEN error('The value ' || left($3, 200) || $4) ELSE true END",
            {value, back, dialect::toText(functions, value),
             dialect::literal(Value::ofString(problem), Type::of(TypeKind::kString))},
            Type::of(TypeKind::kBoolean)));
  }
  return rows;
}

dialect::PlanPtr inMicroseconds(Context& context, const dialect::PlanPtr& rows) {
  const dialect::FunctionContext functions = context.analysis().functions;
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
