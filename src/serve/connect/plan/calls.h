#pragma once

#include <string_view>
#include <vector>

#include "sql/ast.h"

namespace sandur::connect {

// A call as PySpark spells it, in SQL's terms: the two differ for a few operators and functions.
sql::ExprPtr callOf(std::string_view function, std::vector<sql::ExprPtr> args, bool distinct = false);

sql::ExprPtr tryCast(sql::ExprPtr value, Type type);

// Joins the parts with a binary operator, as a balanced tree. There must be at least one.
sql::ExprPtr chain(const std::string& function, const std::vector<sql::ExprPtr>& parts);

// `value`, of `type`, with the fields of its structs chosen by name and ordered as in `wanted`. A missing one
// is NULL, and the others keep their types.
sql::ExprPtr withFieldsOf(const Type& wanted, const sql::ExprPtr& value, const Type& type, int depth = 0);

}  // namespace sandur::connect
