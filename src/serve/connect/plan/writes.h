#pragma once

#include "serve/connect/plan/planner.h"

namespace sandur::connect {

// df.write
void write(const Planner& planner, const proto::WriteOperation& operation);
// df.writeTo
void write(const Planner& planner, const proto::WriteOperationV2& operation);

}  // namespace sandur::connect
