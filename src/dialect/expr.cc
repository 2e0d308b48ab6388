#include "dialect/expr.h"

#include <atomic>

namespace sandur::dialect {
namespace {

ExprPtr sharedExpr(Expr expr) { return std::make_shared<const Expr>(std::move(expr)); }

}  // namespace

ColumnId newColumnId() {
  static std::atomic<ColumnId> last{0};
  return ++last;
}

ExprPtr literal(Value value, Type type) {
  return sharedExpr({.kind = Expr::Kind::kLiteral, .type = std::move(type), .value = std::move(value)});
}

ExprPtr columnRef(ColumnId column, Type type) {
  return sharedExpr({.kind = Expr::Kind::kColumn, .type = std::move(type), .column = column});
}

ExprPtr makeStruct(std::vector<ExprPtr> fields, Type type) {
  return sharedExpr({.kind = Expr::Kind::kStruct, .type = std::move(type), .args = std::move(fields)});
}

ExprPtr structField(ExprPtr input, size_t index) {
  return sharedExpr({.kind = Expr::Kind::kField,
                     .type = input->type.fields.at(index).type,
                     .args = {input},
                     .index = index});
}

ExprPtr plainCast(ExprPtr input, Type type) {
  return sharedExpr({.kind = Expr::Kind::kCast, .type = std::move(type), .args = {std::move(input)}});
}

ExprPtr lambda(std::vector<ColumnId> parameters, ExprPtr body) {
  return sharedExpr(
      {.kind = Expr::Kind::kLambda, .type = body->type, .args = {body}, .parameters = std::move(parameters)});
}

}  // namespace sandur::dialect
