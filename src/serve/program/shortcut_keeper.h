#pragma once

#include <thread>

#include "sandur/session.h"

namespace sandur::server {

// While it lives, keeps all shortcuts of the lakehouse current with what others commit in the folder.
// Failures become notices.
class ShortcutKeeper {
 public:
  explicit ShortcutKeeper(SessionOptions options);

 private:
  void keep(const std::stop_token& stop);

  Session session_;
  std::jthread thread_;
};

}  // namespace sandur::server
