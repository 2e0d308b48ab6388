#pragma once

#include "serve/connect/protocol.h"
#include "session/context.h"

namespace sandur::connect {

// spark.conf
void configure(session::Context& context, const proto::ConfigRequest::Operation& operation,
               proto::ConfigResponse& response);

}  // namespace sandur::connect
