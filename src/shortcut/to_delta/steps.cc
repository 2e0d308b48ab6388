#include "shortcut/to_delta/steps.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace sandur::shortcut {
namespace {

// Each snapshot that the main branch has been at, in order. Schemas are not filled in.
std::vector<Step> visitsOfMain(const iceberg::TableMetadata& metadata) {
  std::unordered_map<int64_t, const iceberg::Snapshot*> byId;
  for (const iceberg::Snapshot& snapshot : metadata.snapshots) byId[snapshot.id] = &snapshot;
  const auto find = [&](std::optional<int64_t> id) {
    const auto found = id ? byId.find(*id) : byId.end();
    return found == byId.end() ? nullptr : found->second;
  };

  std::vector<iceberg::SnapshotLogEntry> log = metadata.snapshotLog;
  const iceberg::Snapshot* current = metadata.currentSnapshot();
  if (current != nullptr && (log.empty() || log.back().snapshotId != current->id)) {
    log.push_back({current->timestampMillis, current->id});
  }

  std::vector<Step> visits;
  std::unordered_set<int64_t> seen;
  for (const auto& [millis, id] : log) {
    const iceberg::Snapshot* snapshot = find(id);
    if (snapshot == nullptr) continue;
    if (seen.contains(id)) {
      visits.push_back({Step::Kind::kRollback, {id, millis}, snapshot, millis});
      continue;
    }
    const auto first = std::ssize(visits);
    for (int64_t distance = 0; snapshot != nullptr && seen.insert(snapshot->id).second; ++distance) {
      // Ancestors that reached the branch together with a snapshot were never current before it.
      const bool beforeLog = first == 0 && distance > 0;
      const int64_t arrived = beforeLog ? std::min(snapshot->timestampMillis, millis) : millis;
      visits.push_back({Step::Kind::kSnapshot,
                        {snapshot->id, arrived},
                        snapshot,
                        beforeLog ? arrived : millis - distance});
      snapshot = find(snapshot->parentId);
    }
    std::reverse(visits.begin() + first, visits.end());
  }
  return visits;
}

void dropVisitsThrough(std::vector<Step>& visits, const Position& from) {
  const auto reached = std::find_if(visits.rbegin(), visits.rend(), [&](const Step& visit) {
    return visit.position.snapshotId == from.snapshotId && visit.position.logMillis == from.logMillis;
  });
  if (reached != visits.rend()) {
    visits.erase(visits.begin(), reached.base());
    return;
  }
  // Expiry has taken that entry from the log. Clocks may be wrong, so the last visit always stays.
  if (visits.empty()) return;
  const Step last = visits.back();
  visits.pop_back();
  std::erase_if(visits, [&](const Step& visit) { return visit.position.logMillis <= from.logMillis; });
  visits.push_back(last);
}

}  // namespace

std::vector<Step> stepsAfter(const iceberg::TableMetadata& metadata, const std::optional<Position>& from) {
  std::vector<Step> visits = visitsOfMain(metadata);
  const bool empty = metadata.currentSnapshot() == nullptr;
  if (from) dropVisitsThrough(visits, *from);
  if (from && !from->snapshotId && empty) {
    std::erase_if(visits, [&](const Step& visit) { return visit.position.logMillis <= from->logMillis; });
  }

  std::vector<Step> steps;
  std::optional<Position> at = from;
  for (Step& step : visits) {
    if (at && at->snapshotId == step.position.snapshotId) continue;
    // The log may have lost the first visit to a snapshot that the branch now returns to.
    if (at && at->snapshotId && step.snapshot->parentId != at->snapshotId &&
        step.snapshot->timestampMillis < std::min(at->logMillis, step.position.logMillis)) {
      step.kind = Step::Kind::kRollback;
    }
    // A rollback leaves the schema as it is.
    if (step.kind != Step::Kind::kRollback) {
      step.position.schemaId = metadata.schemaOf(*step.snapshot).id;
    } else if (&step == &visits.back() || metadata.findSchema(at->schemaId) == nullptr) {
      step.position.schemaId = metadata.currentSchemaId;
    } else {
      step.position.schemaId = at->schemaId;
    }
    at = step.position;
    steps.push_back(step);
  }

  if (!at || (empty && at->snapshotId)) {
    const int64_t millis = metadata.lastUpdatedMillis;
    steps.push_back(
        {Step::Kind::kSnapshot, {std::nullopt, millis, metadata.currentSchemaId}, nullptr, millis});
  } else if (at->schemaId != metadata.currentSchemaId) {
    steps.push_back(metadataStep(metadata, *at));
  }
  return steps;
}

Step metadataStep(const iceberg::TableMetadata& metadata, const Position& from) {
  return {Step::Kind::kMetadata,
          {from.snapshotId, from.logMillis, metadata.currentSchemaId},
          metadata.currentSnapshot(),
          metadata.lastUpdatedMillis};
}

}  // namespace sandur::shortcut
