#include "serve/connect/plan/field_updates.h"

#include "base/error.h"
#include "serve/connect/plan/literals.h"

namespace sandur::connect {
namespace {

using Kind = sql::Expr::Kind;

// A struct as if(isNull, NULL, named_struct(members)).
struct StructParts {
  sql::ExprPtr isNull;
  std::vector<std::pair<std::string, sql::ExprPtr>> members;
};

bool isPlainCall(const sql::Expr& expr, const std::string& function) {
  return expr.kind == Kind::kCall && expr.name == sql::Name{function} && !expr.window;
}

// An earlier update is taken apart again. Read field by field, it would be repeated once for each, and a
// chain of updates would grow exponentially.
std::optional<StructParts> partsOfUpdate(const sql::Expr& expr) {
  if (!isPlainCall(expr, "if") || expr.args.size() != 3) return std::nullopt;
  const sql::Expr& null = *expr.args[1];
  const sql::Expr& built = *expr.args[2];
  if (null.kind != Kind::kLiteral || !null.type.is(TypeKind::kNull) || !isPlainCall(built, "named_struct"))
    return std::nullopt;
  StructParts parts{.isNull = expr.args[0]};
  for (size_t i = 0; i < built.args.size(); i += 2) {
    const sql::Expr& name = *built.args[i];
    const bool isText =
        name.kind == Kind::kLiteral && name.type.is(TypeKind::kString) && !name.value.isNull();
    if (!isText || i + 1 == built.args.size()) return std::nullopt;
    parts.members.emplace_back(name.value.asString(), built.args[i + 1]);
  }
  return parts;
}

StructParts partsOfValue(const sql::ExprPtr& value, const Type& type) {
  if (!type.is(TypeKind::kStruct))
    fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE"_class, "withField and dropFields need a struct, not {}",
         sqlTypeName(type));
  StructParts parts{.isNull = sql::makeCall("isnull", {value})};
  for (const Field& field : type.fields)
    parts.members.emplace_back(field.name, sql::newExpr(Kind::kField, {}, {value}, {field.name}));
  return parts;
}

}  // namespace

sql::ExprPtr updateField(const sql::ExprPtr& input, const sql::Name& path, const sql::ExprPtr& value,
                         const std::function<Type(const sql::ExprPtr&)>& typeOf) {
  std::optional<StructParts> parts = partsOfUpdate(*input);
  if (!parts) parts = partsOfValue(input, typeOf(input));
  std::vector<sql::ExprPtr> members;
  bool found = false;
  for (auto& [name, member] : parts->members) {
    const bool chosen = equalsIgnoreCase(name, path[0]);
    found |= chosen;
    if (chosen)
      member = path.size() == 1 ? value : updateField(member, {path.begin() + 1, path.end()}, value, typeOf);
    if (member) members.insert(members.end(), {textLiteral(chosen ? path[0] : name), member});
  }
  if (!found && path.size() > 1)
    fail(ErrorCode::kAnalysis, "FIELD_NOT_FOUND"_class, "The struct has no field {}", path[0]);
  if (!found && value) members.insert(members.end(), {textLiteral(path[0]), value});
  if (members.empty())
    fail("DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS"_class, "dropFields cannot drop all fields of a struct");
  return sql::makeCall("if",
                       {parts->isNull, nullLiteral(), sql::makeCall("named_struct", std::move(members))});
}

}  // namespace sandur::connect
