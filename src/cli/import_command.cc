#include "cli/import_command.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <future>
#include <indicators/progress_bar.hpp>

#include "cli/interrupts.h"
#include "lakehouse/context.h"

namespace sandur::cli {
namespace {

void showProgress(const Session& session, const std::future<void>& job, const std::atomic<bool>& checked) {
  namespace option = indicators::option;
  indicators::ProgressBar bar(option::BarWidth{40}, option::ShowPercentage{true}, option::Stream{std::cerr});
  do {
    bar.set_option(option::PrefixText{checked ? "Loading  " : "Checking "});
    // The commit comes after the last row, so the bar never fills before the job ends.
    bar.set_progress(static_cast<size_t>(std::clamp(session.progress() * 100, 0.0, 99.0)));
  } while (job.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready);
  std::cerr << "\r\x1B[K";
}

}  // namespace

int runImport(Session& session, lakehouse::Import request) {
  for (auto& file : request.files) {
    if (file.find("://") == std::string::npos) file = std::filesystem::current_path() / file;
  }
  const Interrupts interrupts(session);
  const bool terminal = isatty(STDERR_FILENO) != 0;
  std::atomic<bool> checked = false;
  auto job = std::async(terminal ? std::launch::async : std::launch::deferred, [&] {
    lakehouse::importFiles(session.state().context, request, [&] { checked = true; });
  });
  if (terminal) showProgress(session, job, checked);
  job.get();
  return 0;
}

}  // namespace sandur::cli
