#pragma once

#include <vector>

#include "lakehouse/procedures.h"

namespace sandur::lakehouse {

// create_shortcut, sync_shortcut and drop_shortcut.
std::vector<Procedure> shortcutProcedures();

}  // namespace sandur::lakehouse
