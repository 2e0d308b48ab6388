#pragma once

#include "serve/connect/protocol.h"
#include "sql/ast.h"

namespace sandur::connect {

sql::ExprPtr literalOf(const proto::Expression::Literal& literal);

sql::ExprPtr textLiteral(std::string text);
sql::ExprPtr intLiteral(int64_t number);
sql::ExprPtr doubleLiteral(double number);
sql::ExprPtr nullLiteral(Type type = {});

}  // namespace sandur::connect
