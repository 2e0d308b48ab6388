#pragma once

#include <functional>

#include "serve/connect/plan/planner.h"

namespace sandur::connect {

// Runs a relation or a command, and gives each response as it is ready.
void executePlan(const Planner& planner, const proto::ExecutePlanRequest& request,
                 const std::function<void(proto::ExecutePlanResponse)>& respond);

void analyzePlan(const Planner& planner, const proto::AnalyzePlanRequest& request,
                 proto::AnalyzePlanResponse& response);

}  // namespace sandur::connect
