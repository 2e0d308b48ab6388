#pragma once

#include <string>
#include <vector>

#include "semantic/steps.h"
#include "session/session_state.h"

namespace sandur::semantic {

// The text of a first model of the named Delta tables, or of all for no names. It reads every table.
std::string draftModel(session::SessionState& session, const std::vector<std::string>& tables,
                       const OnStep& onStep);

}  // namespace sandur::semantic
