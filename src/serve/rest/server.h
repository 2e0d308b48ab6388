#pragma once

#include <memory>

#include "session/access/serving.h"

// A server of Iceberg's REST catalog protocol (open-api/rest-catalog-open-api.yaml in Iceberg's sources),
// through which other engines commit to a lakehouse. Follow a request inwards: server.cc is HTTP and
// admission, service.h routes, and operations.h has one function for each operation. A commit is read by
// commit_request.h and, since the client is not trusted to have written it well, judged by commit_checks.h.
namespace sandur::rest {

// Serves an Iceberg REST catalog over HTTP. Port 0 takes a free one. The listener's end waits for the
// requests under way. Throws kIo when it cannot listen.
std::unique_ptr<session::Listener> serve(session::Serving serving, int port);

}  // namespace sandur::rest
