#pragma once

#include "sandur/session.h"

namespace sandur::cli {

// While one exists, Ctrl-C cancels the session's statement instead of ending the process. A second Ctrl-C
// before clear() does end it. Only one may exist at a time.
class Interrupts {
 public:
  explicit Interrupts(Session& session);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  // Whether there was a Ctrl-C since the last call.
  static bool clear();
};

}  // namespace sandur::cli
