#pragma once

#include <string>
#include <vector>

namespace sandur::session {
class SessionState;
}

namespace sandur::cli {

struct Completion {
  std::string typed;               // the start of a word, which ends at the cursor
  std::vector<std::string> words;  // what it may become, sorted
};

// For a statement with the cursor between `before` and `after`.
Completion complete(session::SessionState& state, const std::string& before, const std::string& after);

}  // namespace sandur::cli
