#pragma once

#include <functional>

#include "sql/ast.h"

namespace sandur::connect {

// Column.withField: the struct `input`, with `value` at `path`. A null `value` drops the field instead.
sql::ExprPtr updateField(const sql::ExprPtr& input, const sql::Name& path, const sql::ExprPtr& value,
                         const std::function<Type(const sql::ExprPtr&)>& typeOf);

}  // namespace sandur::connect
