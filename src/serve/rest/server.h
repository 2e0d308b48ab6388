#pragma once

#include <memory>

#include "session/serving.h"

namespace sandur::rest {

// Serves an Iceberg REST catalog over HTTP. Port 0 takes a free one. The listener's end waits for the
// requests under way. Throws kIo when it cannot listen.
std::unique_ptr<session::Listener> serve(session::Serving serving, int port);

}  // namespace sandur::rest
