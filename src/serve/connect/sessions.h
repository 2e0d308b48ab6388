#pragma once

#include <mutex>
#include <set>

#include "serve/connect/client_session.h"
#include "serve/connect/status.h"
#include "session/views/global_views.h"

namespace sandur::connect {

// The sessions of a server. Thread-safe.
class Sessions {
 public:
  Sessions(SessionOptions options, bool allowsPython)
      : options_(std::move(options)), allowsPython_(allowsPython) {}

  // The session of this id, new if it has not been seen.
  std::shared_ptr<ClientSession> open(const std::string& id);
  // Throws for a session that has not been seen.
  std::shared_ptr<ClientSession> existing(const std::string& id);
  void close(const std::string& id);
  // Lets go of what clients have left behind.
  void sweep();
  // Cancels queries, waits for commands, and takes no more work.
  void drain();

  ErrorReports errors;

 private:
  std::shared_ptr<ClientSession> known(const std::string& id);

  const SessionOptions options_;
  const std::shared_ptr<session::GlobalViews> globalViews_ = std::make_shared<session::GlobalViews>();
  const bool allowsPython_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<ClientSession>> open_;
  std::set<std::string> closed_;
  bool draining_ = false;
};

}  // namespace sandur::connect
