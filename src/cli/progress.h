#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "sandur/session.h"

namespace sandur::cli {

// While one exists, a job that takes over half a second shows a bar on standard error, if that is a terminal.
class Progress {
 public:
  // A label is a literal.
  Progress(const Session& session, const char* label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void relabel(const char* label) { label_ = label; }
  // For a job of several queries: the bar then shows the whole job, and not the running query.
  void advance(size_t done, size_t all) { share_ = static_cast<double>(done) / static_cast<double>(all); }

  // Wipes the bar, and keeps it away while the lock is held. Hold it to write to the terminal.
  static std::unique_lock<std::mutex> pause();

 private:
  void show(const Session& session, const std::stop_token& stop) const;

  std::atomic<const char*> label_;
  std::atomic<double> share_ = -1;
  std::jthread painter_;
};

}  // namespace sandur::cli
