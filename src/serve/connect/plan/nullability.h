#pragma once

#include "serve/connect/plan/frame.h"

namespace sandur::connect {

// Whether Spark's schema says that the expression, which has been analyzed over `scope`, is not nullable.
// False where that is not known.
bool isNeverNull(const sql::Expr& expr, const Columns& scope, const std::set<dialect::ColumnId>& neverNull);

enum class Nullability : uint8_t { kUnknown, kNeverNull, kDeclared };

// What Spark's schema says of one of the plan's columns. kDeclared: its source says that it may be NULL.
Nullability nullabilityOf(const dialect::Plan& plan, dialect::ColumnId column);

}  // namespace sandur::connect
