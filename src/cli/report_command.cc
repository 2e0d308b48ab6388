#include "cli/report_command.h"

#include <filesystem>
#include <functional>
#include <optional>

#include "base/error.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "report/html/server.h"
#include "semantic/load.h"
#include "storage/location.h"

namespace sandur::cli {

int runReport(Session& session, const ReportOptions& options) {
  if (!options.serve && options.output.empty()) {
    fail(ErrorCode::kInvalidArgument, "give -o PAGE.html to save the report, or --serve for a live one");
  }
  if (std::error_code missing; std::filesystem::equivalent(options.model, options.output, missing)) {
    fail(ErrorCode::kInvalidArgument, "{} is the model itself; give -o another name", options.output);
  }
  session::SessionState& state = session.state();
  const std::string source = readTextFile(options.model);
  std::optional<Progress> progress(std::in_place, session, "Reading");
  report::Report report(session, semantic::loadModel(state, source, options.model));
  if (options.serve) {
    progress.reset();
    report::serve(report, options.port, [](const std::string& address) {
      printNotice("Serving the report. Press Ctrl-C to stop.");
      printText(address + "\n");
    });
    return 0;
  }
  const std::string page = report.savedPage(std::bind_front(&Progress::advance, &*progress));
  const std::string location = storage::resolve(std::filesystem::current_path().string(), options.output);
  if (storage::isLocal(location) && std::filesystem::exists(location) &&
      !std::filesystem::is_regular_file(location)) {
    fail(ErrorCode::kInvalidArgument, "{} is not a plain file; give -o a name such as report.html", location);
  }
  state.store->put(location, page);
  printNotice("Wrote " + location);
  return 0;
}

}  // namespace sandur::cli
