#pragma once

#include "dialect/functions/context.h"
#include "table/table.h"

namespace sandur::session {

// As dialect::storeAssign, under spark.sql.storeAssignmentPolicy. LEGACY converts as CAST does, as on a Delta
// table; Spark refuses it for Iceberg's. STRICT refuses a type that might lose a value.
dialect::ExprPtr assignByPolicy(const dialect::FunctionContext& functions, dialect::ExprPtr value,
                                const Field& target, bool byName, const WriteManners& manners);

// Whether Spark takes the cast for one that loses nothing.
bool canUpCast(const Type& from, const Type& to);

}  // namespace sandur::session
