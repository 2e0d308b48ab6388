#include "formats/delta/changes/feed_range.h"

#include <algorithm>

#include "base/error.h"
#include "formats/delta/log_listing.h"
#include "table/value_text.h"

namespace sandur::delta {
namespace {

int64_t firstVersionFrom(const Log& log, int64_t millis) {
  try {
    return log.versionAt(millis - 1) + 1;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
  }
  const LogListing listing = listLog(*log.store(), log.folder());
  return listing.commits.empty() ? 0 : listing.commits.begin()->first;
}

// As in Spark, a file that is not younger than the one before it counts as a millisecond younger, and that
// is traced back for a hundred versions.
std::map<int64_t, int64_t> fileTimesFrom(const Log& log, int64_t version) {
  std::map<int64_t, int64_t> times =
      listLog(*log.store(), log.folder(), std::max<int64_t>(version - 100, 0)).commits;
  int64_t before = INT64_MIN;
  for (auto& entry : times) before = entry.second = std::max(entry.second, before + 1);
  return times;
}

}  // namespace

std::optional<FeedRange> resolveFeedRange(const Log& log, const Properties& settings, const std::string& name,
                                          int64_t latest, const ChangeRange& range) {
  const std::string setting = std::string(kFeedSettings) + "timestampOutOfRange.enabled";
  const bool mayPassLatest = booleanProperty(settings, setting, false);
  const std::optional<int64_t> from = range.first.millis;
  const std::optional<int64_t> until = range.last.millis;
  if (const std::optional<int64_t> millis = std::max(from, until); millis && !mayPassLatest) {
    const HistoryEntry newest = log.history(1).at(0);
    if (*millis > newest.timestampMillis) {
      fail(ErrorCode::kNotFound, "DELTA_TIMESTAMP_GREATER_THAN_COMMIT"_class,
           "{} is after the latest version of {}, which is {} from {}. Give an earlier time, or set {} to "
           "true.",
           formatMillis(*millis), name, newest.version, formatMillis(newest.timestampMillis), setting);
    }
  }

  const int64_t first = from ? firstVersionFrom(log, *from) : range.first.id.value_or(0);
  const int64_t last = until ? log.versionAt(*until) : range.last.id.value_or(latest);
  if (first > latest && mayPassLatest) return std::nullopt;
  if (first < 0 || first > latest) {
    fail(ErrorCode::kNotFound, "DELTA_CDC_START_VERSION_AFTER_LATEST"_class,
         "The changes of {} cannot start at version {}; its latest is {}.", name, first, latest);
  }
  if (from && until && *from <= *until && last == first - 1) return std::nullopt;  // between two commits
  if (last < first) {
    fail(ErrorCode::kInvalidArgument, "DELTA_INVALID_CDC_RANGE"_class,
         "The changes of {} cannot end at version {}, before their start at {}.", name, last, first);
  }

  FeedRange versions{first, std::min(last, latest), fileTimesFrom(log, first)};
  if (!versions.fileTimes.contains(first)) {
    fail(ErrorCode::kNotFound,
         "Version {} of {} was cleaned out of its log. Start at one that DESCRIBE HISTORY lists.", first,
         name);
  }
  return versions;
}

}  // namespace sandur::delta
