#pragma once

#include <memory>

#include "lakehouse/serving.h"

namespace sandur::connect {

// Speaks Spark Connect from its construction on. Its destruction cancels queries and waits for commands.
class Server {
 public:
  // Port 0 takes any free one.
  Server(lakehouse::Serving serving, int port);
  ~Server();

  int port() const;

 private:
  class Running;
  std::unique_ptr<Running> running_;
};

}  // namespace sandur::connect
