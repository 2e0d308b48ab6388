#pragma once

#include "serve/connect/protocol.h"
#include "session/statement_context.h"

namespace sandur::connect {

// spark.conf
void changeSettings(session::StatementContext& context, const proto::ConfigRequest::Operation& operation);
void readSettings(const Properties& shown, const proto::ConfigRequest::Operation& operation,
                  proto::ConfigResponse& response);

}  // namespace sandur::connect
