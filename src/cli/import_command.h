#pragma once

#include "lakehouse/import.h"
#include "sandur/session.h"

namespace sandur::cli {

// Relative paths in the request start at the current folder. Returns the exit status.
int runImport(Session& session, lakehouse::Import request);

}  // namespace sandur::cli
