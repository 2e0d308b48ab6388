#pragma once

#include <memory>

#include "session/serving.h"

namespace sandur::connect {

// Speaks Spark Connect. Port 0 takes a free one. The listener's end cancels queries and waits for commands.
std::unique_ptr<session::Listener> serve(session::Serving serving, int port);

}  // namespace sandur::connect
