#pragma once

#include "formats/files/services.h"
#include "session/session_state.h"

namespace sandur::session {

// With the settings as they are now. Valid for as long as `session` is.
files::Services fileServices(SessionState& session);

}  // namespace sandur::session
