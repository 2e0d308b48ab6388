#pragma once

#include "connect/protocol.h"
#include "lakehouse/context.h"

namespace sandur::connect {

// spark.conf
void configure(lakehouse::Context& context, const proto::ConfigRequest::Operation& operation,
               proto::ConfigResponse& response);

}  // namespace sandur::connect
