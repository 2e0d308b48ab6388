#include "lakehouse/import_rounding.h"

#include "base/error.h"
#include "engine/dialect/functions/casts.h"

namespace sandur::lakehouse {
namespace {

bool mayRound(const Type& from, const Type& to) {
  if (to.is(TypeKind::kDate)) return from.is(TypeKind::kTimestampTz) || from.is(TypeKind::kTimestampNtz);
  if (!to.isIntegral() && !to.is(TypeKind::kDecimal)) return false;
  return from.isFloating() || (from.is(TypeKind::kDecimal) && from.scale > (to.isIntegral() ? 0 : to.scale));
}

// `value` is null inside an array or a map, where only the types are compared.
void addChecks(const dialect::FunctionContext& functions, const std::string& name,
               const dialect::ExprPtr& value, const Type& from, const Type& to, dialect::PlanPtr& rows) {
  if (from.isNested() && from.is(to.kind)) {
    const bool isStruct = from.is(TypeKind::kStruct);
    for (size_t i = 0; i < from.fields.size(); ++i) {
      const Field& part = from.fields[i];
      const Field* target = isStruct ? findField(to.fields, part.name) : &to.fields[i];
      if (target == nullptr) continue;
      addChecks(functions, isStruct ? name + "." + sql::quoteIdentifier(part.name) : name,
                isStruct && value ? dialect::structField(value, i) : nullptr, part.type, target->type, rows);
    }
  }
  if (!mayRound(from, to)) return;
  const std::string remedy =
      fmt::format(" does not fit the type {} of the column {} exactly. To round it, use INSERT ... SELECT",
                  sqlTypeName(to), name);
  if (!value) fail(ErrorCode::kBadValue, "A {}{}", sqlTypeName(from), remedy);
  const auto back = dialect::castTo(functions, dialect::castTo(functions, value, to), from);
  const auto text = dialect::literal(Value::ofString(remedy), Type::of(TypeKind::kString));
  rows = dialect::filter(
      rows,
      dialect::native("CASE WHEN $1 <> $2 THEN error('The value ' || $3 || $4) ELSE true END",
                      {value, back, dialect::toText(functions, value), text}, Type::of(TypeKind::kBoolean)));
}

}  // namespace

dialect::PlanPtr refuseRounding(Context& context, dialect::PlanPtr rows, const std::vector<Field>& columns) {
  const dialect::FunctionContext functions = context.analysis().functions;
  const std::vector<dialect::Column> given = rows->output;
  for (const dialect::Column& column : given) {
    const Field* target = column.hidden ? nullptr : findField(columns, column.name);
    if (target == nullptr) continue;
    addChecks(functions, sql::quoteIdentifier(target->name), dialect::columnRef(column), column.type,
              target->type, rows);
  }
  return rows;
}

}  // namespace sandur::lakehouse
