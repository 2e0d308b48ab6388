#include <algorithm>
#include <cmath>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "session/names/resolver.h"
#include "session/upkeep/cleanup.h"
#include "session/upkeep/spelling.h"
#include "session/upkeep/upkeep.h"
#include "shortcut/shortcuts.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

constexpr std::string_view kRetentionCheckSetting = "spark.databricks.delta.retentionDurationCheck.enabled";
constexpr int64_t kMillisInHour = 3'600'000;

// Delta rounds to whole hours.
std::optional<int64_t> retainedMillisOf(const sql::Vacuum& statement) {
  if (!statement.retainHours) return std::nullopt;
  if (std::isnan(*statement.retainHours) || *statement.retainHours < 0)
    fail(ErrorCode::kInvalidArgument, "DELTA_VACUUM_RETENTION_PERIOD_NEGATIVE"_class,
         "The hours to retain cannot be {}", *statement.retainHours);
  constexpr double kMostHours = 1e9;
  return std::llround(std::min(*statement.retainHours, kMostHours)) * kMillisInHour;
}

void requireSafeRetention(const Table& table, const VacuumRecord& record, const Retention& retention) {
  if (!record.checksRetention || record.retainedMillis.value_or(INT64_MAX) >= retention.ofVersions) return;
  fail(ErrorCode::kInvalidArgument, "DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT"_class,
       "Are you sure you would like to vacuum {} with a retention period below its {} hours? That can delete "
       "the files of a write that is under way, or that a query is reading. If there is none, SET {} = false",
       table.name(), (retention.ofVersions - 1) / kMillisInHour + 1, kRetentionCheckSetting);
}

// Those of partitions that are gone.
void removeEmptiedFolders(SessionState& session, const std::string& table,
                          const std::vector<std::string>& files) {
  std::set<std::string> folders;
  for (const std::string& file : files) {
    const size_t slash = file.find('/', table.size() + 1);
    if (storage::isWithin(table, file) && slash != std::string::npos) folders.insert(file.substr(0, slash));
  }
  for (const std::string& folder : folders) session.store->pruneFolder(folder);
}

}  // namespace

Rows run(StatementContext& context, const sql::Vacuum& statement) {
  SessionState& session = context.session;
  const TablePtr table = statement.dryRun ? context.resolver().table(statement.table)
                                          : context.resolver().targetOfUpkeep(statement.table).table;
  const std::unique_ptr<Upkeep> upkeep = table->upkeep();
  const Retention retention = upkeep->retention();
  VacuumRecord record{.retainedMillis = retainedMillisOf(statement),
                      .checksRetention = booleanProperty(session.settings, kRetentionCheckSetting, true)};
  requireSafeRetention(*table, record, retention);
  const int64_t now = nowMillis();
  const int64_t age = std::max<int64_t>(record.retainedMillis.value_or(retention.ofVersions), 0);
  const bool insists = record.retainedMillis && !record.checksRetention;

  // A shortcut cannot show a version that has expired.
  for (const auto& shortcuts : session.shortcutsFor(*table)) shortcuts.catchUp(*table);
  const Expiry expiry = upkeep->expire({.olderThanMillis = now - age, .dryRun = statement.dryRun});
  std::set<std::string> unneeded;
  for (UnneededFile& file : expiry.files()) {
    if (file.isOwn) unneeded.insert(std::move(file.location));
  }
  if (!statement.lite) {
    const OrphanSearch search{now - (insists ? age : std::max(age, retention.leastOfOrphans))};
    for (std::string& file : upkeep->findOrphans(search)) unneeded.insert(std::move(file));
  }
  const SharedFiles shared(session, statement.dryRun ? *table : *expiry.table);
  std::ranges::copy_if(unneeded, std::back_inserter(record.files),
                       [&](const std::string& file) { return !shared.contains(file); });

  Rows result{{optionalField("path", "string")}};
  if (statement.dryRun) {
    for (const std::string& file : record.files) result.rows.push_back({shownLocation(file)});
    return result;
  }
  upkeep->recordVacuum(record, [&] {
    deleteFiles(session, record.files);
    removeEmptiedFolders(session, table->folder(), record.files);
  });
  for (const auto& shortcuts : session.shortcutsFor(*table)) shortcuts.removeExpiredFiles(*expiry.table);
  result.rows.push_back({shownLocation(table->folder())});
  return result;
}

}  // namespace sandur::session
