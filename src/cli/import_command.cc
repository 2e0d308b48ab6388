#include "cli/import_command.h"

#include <filesystem>

#include "cli/interrupts.h"
#include "cli/progress.h"
#include "session/session_state.h"

namespace sandur::cli {

int runImport(Session& session, session::Import request) {
  for (auto& file : request.files) {
    if (file.find("://") == std::string::npos) file = std::filesystem::current_path() / file;
  }
  const Interrupts interrupts(session);
  Progress progress(session, "Checking");
  session::importFiles(session.state(), request, [&] { progress.relabel("Loading"); });
  return 0;
}

}  // namespace sandur::cli
