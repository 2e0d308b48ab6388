#pragma once

#include "dialect/functions/definition.h"
#include "dialect/functions/values/accumulator.h"

namespace sandur::dialect {

// The aggregate that an Accumulator computes from the call's first argument, as the call's result type.
ExprPtr accumulate(const FunctionCall& call, Accumulation what, int64_t parameter = 0);

}  // namespace sandur::dialect
