#pragma once

#include <vector>

#include "session/commands/procedures.h"

namespace sandur::session {

// create_shortcut, sync_shortcut and drop_shortcut.
std::vector<Procedure> shortcutProcedures();

}  // namespace sandur::session
