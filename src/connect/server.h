#pragma once

#include <memory>

#include "lakehouse/serving.h"

namespace sandur::connect {

// Speaks Spark Connect. Port 0 takes a free one. The listener's end cancels queries and waits for commands.
std::unique_ptr<lakehouse::Listener> serve(lakehouse::Serving serving, int port);

}  // namespace sandur::connect
