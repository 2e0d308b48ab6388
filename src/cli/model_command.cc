#include "cli/model_command.h"

#include <filesystem>
#include <functional>

#include "base/error.h"
#include "cli/input.h"
#include "cli/interrupts.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "report/pbip/project.h"
#include "semantic/init/init.h"
#include "semantic/load.h"
#include "storage/location.h"

namespace sandur::cli {
namespace {

std::string localPath(const std::string& path) {
  if (path.find("://") != std::string::npos)
    fail(ErrorCode::kInvalidArgument, "-o takes a local path, not {}", path);
  return storage::resolve(std::filesystem::current_path().string(), path);
}

[[noreturn]] void failExists(const std::string& path) {
  fail(ErrorCode::kAlreadyExists, "{} exists; choose another place with -o, or replace it with --force",
       path);
}

}  // namespace

int runModelInit(Session& session, const ModelOptions& options) {
  session::SessionState& state = session.state();
  const Interrupts interrupts(session);
  Progress progress(session, "Profiling");
  const auto draft = [&] {
    return semantic::draftModel(state, options.tables, std::bind_front(&Progress::advance, &progress));
  };
  if (options.output.empty()) {
    printText(draft());
    return 0;
  }
  const std::string path = localPath(options.output);
  if (!options.force && std::filesystem::exists(path)) failExists(options.output);
  const std::string text = draft();
  if (options.force) {
    state.store->put(path, text);
  } else if (state.store->putIfAbsent(path, text) != storage::PutOutcome::kCreated) {
    failExists(options.output);
  }
  printNotice(fmt::format("Wrote {0}. To see it: sandur report {0} --serve", options.output));
  return 0;
}

int runPowerBi(Session& session, const ModelOptions& options) {
  session::SessionState& state = session.state();
  const std::string folder = localPath(options.output);
  const std::string source = readTextFile(options.model);
  const Progress progress(session, "Exporting");
  const semantic::Model model = semantic::loadModel(state, source, options.model);
  const report::PowerBiProject project = report::makePowerBiProject(state, model);
  const std::string stem = storage::child(folder, project.name);
  for (const char* part : {".pbip", ".SemanticModel", ".Report"}) {
    if (!options.force && std::filesystem::exists(stem + part)) failExists(stem + part);
  }
  // Tables and visuals that the model no longer has must not stay behind.
  for (const char* part : {".SemanticModel/definition", ".Report/definition"})
    state.store->removeFolder(stem + part);
  for (const auto& [name, text] : project.files) {
    const std::string path = storage::child(folder, name);
    // It holds the id by which Fabric knows an item that was published.
    if (!name.ends_with("/.platform") || !state.store->stat(path)) state.store->put(path, text);
  }
  for (const std::string& warning : project.warnings) printNotice("Warning: " + warning);
  printNotice("Wrote " + stem + ".pbip");
  return 0;
}

}  // namespace sandur::cli
