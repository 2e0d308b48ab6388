#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "cli/serve_command.h"

namespace sandur::cli {

int runServe(SessionOptions /*session*/, const ServeOptions& /*options*/, char** argv) {
  const std::string server =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("sandur-server");
  execv(server.c_str(), argv);
  fail(ErrorCode::kIo, "cannot start {}: {}; `make` builds it", server, std::strerror(errno));
}

}  // namespace sandur::cli
