#include "serve/program/shortcut_keeper.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "session/commands/shortcut_watch.h"

namespace sandur::server {

ShortcutKeeper::ShortcutKeeper(SessionOptions options)
    : session_(std::move(options)), thread_([this](const std::stop_token& stop) { keep(stop); }) {}

// A server is idle most of the time, and object stores charge for each request. So the pause grows while
// nothing changes.
void ShortcutKeeper::keep(const std::stop_token& stop) {
  constexpr int kLongestPause = 6;  // in intervals of the watch
  const std::stop_callback interrupt(stop, [this] { session_.interrupt(); });
  session::SessionState& state = session_.state();
  session::ShortcutWatch watch(state, {});
  std::mutex mutex;
  std::unique_lock lock(mutex);
  for (int pause = 0; !stop.stop_requested();) {
    pause = std::min(pause + 1, kLongestPause);
    try {
      const session::ShortcutOutcome news = watch.poll();
      for (const std::string& failure : news.failures) state.notice(failure);
      if (!news.rows.rows.empty()) pause = 1;
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) state.notice(error.what());
    }
    std::condition_variable_any().wait_for(lock, stop, pause * watch.interval(), [] { return false; });
  }
}

}  // namespace sandur::server
