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

// The index of `value` in a sorted array, or else -1 less the index at which it would go.
sql::ExprPtr binarySearch(const sql::ExprPtr& array, const sql::ExprPtr& value) {
  const sql::Name item{"searched item"};
  const auto isLess =
      sql::newExpr(Kind::kLambda, {}, {sql::makeCall("<", {sql::makeName(item), value})}, item);
  const auto index = sql::makeCall("array_size", {sql::makeCall("filter", {array, isLess})});
  return callOf("when", {sql::makeCall("<=>", {sql::makeCall("get", {array, index}), value}), index,
                         sql::makeCall("isnotnull", {value}), sql::makeCall("-", {intLiteral(-1), index})});
}

// The functions that PySpark itself uses, as in plots, and that SQL does not have. Null for any other.
sql::ExprPtr internalCall(const std::string& name, const std::vector<sql::ExprPtr>& args) {
  if ((name == "distributed_id" || name == "distributed_sequence_id") && args.empty())
    return sql::makeCall("monotonically_increasing_id", {});
  if (name == "array_binary_search" && args.size() == 2) return binarySearch(args[0], args[1]);
  if (name != "collect_top_k" || args.size() != 3) return nullptr;
  const auto sorted = sql::makeCall("sort_array", {sql::makeCall("collect_list", {args[0]}), args[2]});
  return sql::makeCall("slice", {sorted, intLiteral(1), args[1]});
}

}  // namespace

sql::ExprPtr tryCast(sql::ExprPtr value, Type type) {
  auto cast = sql::newExpr(Kind::kTryCast, {}, {std::move(value)});
  cast->type = std::move(type);
  return cast;
}

sql::ExprPtr callOf(std::string_view function, std::vector<sql::ExprPtr> args, bool distinct) {
  std::string name = toLower(function);
  if (sql::ExprPtr call = internalCall(name, args)) return call;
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
  if ((name == "from_json" || name == "from_xml") && args.size() >= 2 &&
      isLiteral(args[1], TypeKind::kString)) {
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
