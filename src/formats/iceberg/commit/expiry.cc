#include "formats/iceberg/commit/expiry.h"

#include <algorithm>
#include <limits>
#include <set>

#include "base/error.h"

namespace sandur::iceberg {

Updates expireSnapshots(const TableMetadata& metadata, const ExpiryRequest& request, int64_t nowMillis) {
  constexpr int64_t kFiveDays = 432'000'000;
  const auto setting = [&](std::string_view name, int64_t fallback) {
    return integerProperty(metadata.properties, fmt::format("history.expire.{}", name), fallback);
  };
  const auto ago = [&](int64_t age) { return nowMillis - std::max<int64_t>(age, 0); };
  const int64_t olderThan = request.olderThanMillis.value_or(ago(setting("max-snapshot-age-ms", kFiveDays)));
  const int64_t retainLast = request.retainLast.value_or(setting("min-snapshots-to-keep", 1));
  const int64_t maxRefAge = setting("max-ref-age-ms", std::numeric_limits<int64_t>::max());
  if (request.retainLast && retainLast < 1) {
    fail(ErrorCode::kInvalidArgument, "retain_last must be at least 1, not {}", retainLast);
  }
  const std::set<int64_t> named(request.versionIds.begin(), request.versionIds.end());

  Updates updates;
  std::set<int64_t> retained;
  std::set<int64_t> onBranches;
  for (const auto& [name, ref] : metadata.refs) {
    const std::vector<const Snapshot*> ancestry = metadata.ancestry(ref.snapshotId);
    if (name != kMainBranch && (ancestry.empty() || ancestry.front()->timestampMillis <
                                                        ago(ref.maxRefAgeMillis.value_or(maxRefAge)))) {
      updates.emplace_back(update::RemoveRef{name});
      continue;
    }
    if (named.contains(ref.snapshotId)) {
      fail(ErrorCode::kAnalysis, "Snapshot {} cannot expire while {} refers to it", ref.snapshotId, name);
    }
    retained.insert(ref.snapshotId);
    if (!ref.isBranch) continue;
    const int64_t keptCount = ref.minSnapshotsToKeep ? *ref.minSnapshotsToKeep : retainLast;
    const int64_t keptSince = ref.maxSnapshotAgeMillis ? ago(*ref.maxSnapshotAgeMillis) : olderThan;
    bool keeping = true;
    for (int64_t i = 0; i < std::ssize(ancestry); ++i) {
      keeping = keeping && (i < keptCount || ancestry[i]->timestampMillis >= keptSince);
      (keeping ? retained : onBranches).insert(ancestry[i]->id);
    }
  }

  update::RemoveSnapshots expired;
  for (const Snapshot& snapshot : metadata.snapshots) {
    const bool youngAndLoose = !onBranches.contains(snapshot.id) && snapshot.timestampMillis >= olderThan;
    if (named.contains(snapshot.id) || !(retained.contains(snapshot.id) || youngAndLoose)) {
      expired.ids.push_back(snapshot.id);
    }
  }
  if (!expired.ids.empty()) updates.emplace_back(std::move(expired));
  return updates;
}

}  // namespace sandur::iceberg
