#include "session/commands/shortcut_watch.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

constexpr std::chrono::milliseconds kLocalPoll{200};
constexpr std::chrono::milliseconds kRemotePoll{5000};
constexpr int kPollsBeforeRetry = 25;

}  // namespace

ShortcutOutcome ShortcutWatch::poll() {
  ShortcutOutcome news;
  shortcut::Directory::Folders folders;
  try {
    folders = chooseShortcuts(session_, names_, news);
  } catch (const Error& error) {
    news.failures.emplace_back(error.what());
  }
  if (std::exchange(lookupFailures_, news.failures) == news.failures) news.failures.clear();
  std::erase_if(watched_, [&](const auto& entry) { return !folders.contains(entry.first); });

  for (const auto& [name, folder] : folders) {
    Watched& watched = watched_[name];
    const auto now = std::chrono::steady_clock::now();
    if (!hasChanged(name, folder, watched) && (watched.failure.empty() || now < watched.retryAt)) continue;

    ShortcutOutcome outcome = syncNamedShortcuts(session_, {name});
    const std::string failure = join(outcome.failures, "\n");
    if (!failure.empty() && failure != watched.failure) news.failures.push_back(failure);
    watched.failure = failure;
    watched.retryAt = now + kPollsBeforeRetry * interval();
    for (Value::Items& row : outcome.rows.rows) {
      if (row.at(kNewVersionsColumn).asInt() == 0) continue;
      news.rows.columns = outcome.rows.columns;
      news.rows.rows.push_back(std::move(row));
    }
  }
  return news;
}

std::chrono::milliseconds ShortcutWatch::interval() const {
  const bool local = storage::isLocal(session_.root) && std::ranges::all_of(watched_, [](const auto& entry) {
                       return entry.second.source.isLocal();
                     });
  return local ? kLocalPoll : kRemotePoll;
}

// A source that cannot be read counts as one state, which the sync then puts into words.
bool ShortcutWatch::hasChanged(const std::string& name, const std::string& folder, Watched& watched) {
  try {
    const shortcut::Shortcuts shortcuts = session_.shortcuts();
    return watched.source.hasChanged(shortcuts.services, shortcuts.directory.open(name, folder));
  } catch (const Error&) {
    return watched.source.hasBecomeUnreadable() || watched.failure.empty();
  }
}

}  // namespace sandur::session
