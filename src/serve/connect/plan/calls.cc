#include "serve/connect/plan/calls.h"

#include "serve/connect/plan/literals.h"
#include "serve/connect/plan/types.h"

namespace sandur::connect {
namespace {

using Kind = sql::Expr::Kind;

bool isLiteral(const sql::ExprPtr& expr, TypeKind kind) {
  return expr->kind == Kind::kLiteral && expr->type.is(kind) && !expr->value.isNull();
}

// Where a function takes IGNORE NULLS as one more argument.
bool endsInIgnoreNulls(const std::string& name, const std::vector<sql::ExprPtr>& args) {
  const size_t count = name == "nth_value" ? 3 : name == "lag" || name == "lead" ? 4 : 0;
  return count > 0 && args.size() == count && isLiteral(args.back(), TypeKind::kBoolean);
}

}  // namespace

sql::ExprPtr callOf(std::string_view function, std::vector<sql::ExprPtr> args, bool distinct) {
  std::string name = toLower(function);
  if (name == "!=") return sql::makeCall("not", {sql::makeCall("=", std::move(args))});
  if (name == "when" && args.size() >= 2) return sql::newExpr(Kind::kCase, {}, std::move(args));
  if (name == "==") name = "=";
  if (name == "!") name = "not";
  if (name == "dateadd" && args.size() == 2) name = "date_add";
  if (name == "-" && args.size() == 1) name = "negative";
  if (name == "mean" || name == "average") name = "avg";
  if (name == "in" && args.size() == 1) {
    return callOf("when", {sql::makeCall("isnotnull", std::move(args)),
                           sql::makeLiteral(Value::ofBool(false), Type::of(TypeKind::kBoolean))});
  }
  if (name == "count" && !distinct && args.size() == 1 && args[0]->kind == Kind::kStar &&
      args[0]->name.empty())
    args[0] = intLiteral(1);
  if (name == "from_json" && args.size() >= 2 && isLiteral(args[1], TypeKind::kString)) {
    args[1] = textLiteral(ddlOf(parseSchema(args[1]->value.asString())));
  }
  auto call = sql::newExpr(Kind::kCall, {}, std::move(args), {name});
  call->distinct = distinct;
  if (endsInIgnoreNulls(name, call->args)) {
    call->ignoreNulls = call->args.back()->value.asBool();
    call->args.pop_back();
  }
  return call;
}

sql::ExprPtr withFieldsOf(const Type& wanted, const sql::ExprPtr& value, const Type& type, int depth) {
  if (wanted.kind != type.kind || !type.isNested() || ddlOf(wanted) == ddlOf(type)) return value;
  if (!type.is(TypeKind::kStruct)) {
    const std::string name = fmt::format("item {}", depth);
    const bool isMap = type.is(TypeKind::kMap);
    const auto item =
        withFieldsOf(wanted.fields.back().type, sql::makeName({name}), type.fields.back().type, depth + 1);
    const auto lambda =
        sql::newExpr(Kind::kLambda, {}, {item}, isMap ? sql::Name{name + " key", name} : sql::Name{name});
    return sql::makeCall(isMap ? "transform_values" : "transform", {value, lambda});
  }
  std::vector<sql::ExprPtr> members;
  for (const Field& field : wanted.fields) {
    const Field* own = findField(type.fields, field.name);
    members.push_back(textLiteral(field.name));
    members.push_back(own == nullptr
                          ? nullLiteral(field.type)
                          : withFieldsOf(field.type, sql::newExpr(Kind::kField, {}, {value}, {own->name}),
                                         own->type, depth));
  }
  return callOf("when",
                {sql::makeCall("isnotnull", {value}), sql::makeCall("named_struct", std::move(members))});
}

sql::ExprPtr chain(const std::string& function, const std::vector<sql::ExprPtr>& parts) {
  if (parts.size() == 1) return parts[0];
  const auto middle = parts.begin() + std::ssize(parts) / 2;
  return sql::makeCall(function,
                       {chain(function, {parts.begin(), middle}), chain(function, {middle, parts.end()})});
}

}  // namespace sandur::connect
