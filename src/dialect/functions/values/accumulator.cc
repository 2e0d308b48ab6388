#include "dialect/functions/values/accumulator.h"

#include "dialect/functions/values/hll_sketch.h"
#include "dialect/functions/values/kll_sketch.h"
#include "dialect/functions/values/theta_sketch.h"
#include "dialect/functions/values/variant_schema.h"

namespace sandur::dialect {

int64_t accumulationRequest(Accumulation what, int64_t parameter) {
  return parameter << 8 | static_cast<int64_t>(what);
}

std::unique_ptr<Accumulator> startAccumulator(int64_t request) {
  const auto parameter = static_cast<int>(request >> 8);
  switch (static_cast<Accumulation>(request & 0xFF)) {
    case Accumulation::kHll: return startHll(parameter);
    case Accumulation::kHllUnion: return startHllUnion(parameter != 0);
    case Accumulation::kTheta: return startTheta(parameter);
    case Accumulation::kThetaUnion: return startThetaUnion(parameter);
    case Accumulation::kThetaIntersection: return startThetaIntersection();
    case Accumulation::kKllBigint: return startKll(TypeKind::kLong, parameter);
    case Accumulation::kKllFloat: return startKll(TypeKind::kFloat, parameter);
    case Accumulation::kKllDouble: return startKll(TypeKind::kDouble, parameter);
    case Accumulation::kVariantSchema: break;
  }
  return startVariantSchema();
}

}  // namespace sandur::dialect
