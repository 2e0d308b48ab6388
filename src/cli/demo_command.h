#pragma once

#include "sandur/session.h"

namespace sandur::cli {

// Runs the walkthrough, and saves a report in a new temporary folder. If the options name no lakehouse,
// that is made there too. Returns the exit status.
int runDemo(SessionOptions options);

}  // namespace sandur::cli
