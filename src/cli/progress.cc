#include "cli/progress.h"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <indicators/progress_bar.hpp>
#include <iostream>

namespace sandur::cli {
namespace {

using namespace std::chrono_literals;

std::mutex screen;
bool barIsShown = false;

}  // namespace

Progress::Progress(const Session& session, const char* label) : label_(label) {
  if (isatty(STDERR_FILENO) == 0) return;
  painter_ = std::jthread([this, &session](const std::stop_token& stop) { show(session, stop); });
}

Progress::~Progress() {
  painter_ = {};
  pause();
}

std::unique_lock<std::mutex> Progress::pause() {
  std::unique_lock lock(screen);
  if (std::exchange(barIsShown, false)) std::cerr << "\r\x1B[K";
  return lock;
}

void Progress::show(const Session& session, const std::stop_token& stop) const {
  // Ctrl-C must reach the thread that it is to wake.
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  namespace option = indicators::option;
  indicators::ProgressBar bar(option::BarWidth{30}, option::Stream{std::cerr});
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any alarm;
  std::unique_lock lock(screen);
  for (auto wait = 500ms; !alarm.wait_for(lock, stop, wait, [&] { return stop.stop_requested(); });
       wait = 100ms) {
    const double share = share_ >= 0 ? share_.load() : session.progress();
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    bar.set_option(option::PrefixText{std::string(label_) + " "});
    bar.set_option(option::ShowPercentage{share >= 0});
    bar.set_option(option::PostfixText{std::to_string(seconds) + " s"});
    // The commit comes after the last row, so the bar never fills before the job ends.
    bar.set_progress(static_cast<size_t>(std::clamp(share * 100, 0.0, 99.0)));
    barIsShown = true;
  }
}

}  // namespace sandur::cli
