#pragma once

#include "sandur/session.h"
#include "session/commands/import.h"

namespace sandur::cli {

// Relative paths in the request start at the current folder. Returns the exit status.
int runImport(Session& session, session::Import request);

}  // namespace sandur::cli
