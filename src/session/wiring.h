#pragma once

#include <memory>
#include <vector>

#include "session/session_state.h"

namespace sandur::session {

// The table formats that a session has. This is the one place outside them that names them.
std::vector<std::unique_ptr<TableFormat>> makeFormats(SessionState& session);

}  // namespace sandur::session
