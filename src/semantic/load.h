#pragma once

#include <string>

#include "semantic/model.h"
#include "session/session_state.h"

namespace sandur::semantic {

// Parses a model file's text and checks it against the latest versions of its tables. Errors begin with
// "FILE, line N: ".
Model loadModel(session::SessionState& session, const std::string& text, const std::string& file);

}  // namespace sandur::semantic
