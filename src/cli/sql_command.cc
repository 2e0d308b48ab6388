#include "cli/sql_command.h"

#include <unistd.h>

#include "base/error.h"
#include "cli/cluster_session.h"
#include "cli/completion.h"
#include "cli/input.h"
#include "cli/interrupts.h"
#include "cli/line_editor.h"
#include "cli/progress.h"
#include "session/session_state.h"
#include "sql/parser.h"

namespace sandur::cli {
namespace {

using ScriptRunner = std::function<void(std::string_view)>;

void runScript(Session& session, std::string_view text, Format format) {
  const Progress progress(session, "Running");
  session.script(text, [format](Result& result) {
    print(result, format);
    // The statement ended before it saw the Ctrl-C, which must still stop those after it.
    if (Interrupts::clear())
      fail(ErrorCode::kCancelled, "Cancelled after the running statement had finished");
  });
}

bool asksToLeave(std::string_view line) {
  const std::string word = toLower(trim(line.substr(0, line.find(';'))));
  return word == "exit" || word == "quit";
}

void runShell(Session& session, const ScriptRunner& run) {
  printNotice("Sandur " SANDUR_VERSION ". End a statement with ';'. Ctrl-C cancels it, and Ctrl-D leaves.");
  const Interrupts interrupts(session);
  std::string pending;
  LineEditor editor([&](const std::string& before, const std::string& after) {
    return complete(session.state(), pending + before, after);
  });
  while (true) {
    const auto line = editor.read(pending.empty() ? "sandur> " : "   ...> ");
    if (!line) printNotice("");
    if (Interrupts::clear()) {
      pending.clear();
      continue;
    }
    if (!line || (pending.empty() && asksToLeave(*line))) return;
    pending += *line;
    if (!sql::isComplete(pending)) continue;
    if (!trim(pending).empty()) editor.remember(std::string(trim(pending)));
    try {
      run(pending);
    } catch (const Error& error) {
      printError(error.what());
    }
    Interrupts::clear();
    pending.clear();
  }
}

}  // namespace

int runSql(Session& session, const SqlOptions& options, Format format) {
  const bool shell = !options.text && !options.file && isatty(STDIN_FILENO) != 0;
  const std::string text =
      shell || options.text ? options.text.value_or("") : readTextFile(options.file.value_or("-"));
  std::optional<ClusterSession> cluster;
  if (!options.master.empty()) cluster.emplace(session, options.master, options.settings);
  const ScriptRunner run = [&](std::string_view script) {
    if (cluster) {
      cluster->script(script, format);
    } else {
      runScript(session, script, format);
    }
  };
  if (shell) {
    runShell(session, run);
    return 0;
  }
  const Interrupts interrupts(session);
  try {
    run(text);
  } catch (const Error& error) {
    printError(options.file ? fmt::format("{}: {}", *options.file, error.what()) : error.what());
    return 1;
  }
  return 0;
}

}  // namespace sandur::cli
