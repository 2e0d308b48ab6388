#pragma once

#include <memory>

#include "lakehouse/serving.h"

namespace sandur::rest {

// An Iceberg REST catalog over HTTP. It serves from its construction on; its destructor takes no new
// requests, and waits for those under way.
class Server {
 public:
  // Port 0 takes a free one. Throws kIo when it cannot listen.
  Server(lakehouse::Serving serving, int port);
  ~Server();

  int port() const;

 private:
  class Running;
  std::unique_ptr<Running> running_;
};

}  // namespace sandur::rest
