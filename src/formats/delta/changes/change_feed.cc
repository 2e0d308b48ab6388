#include "formats/delta/changes/change_feed.h"

#include <algorithm>

#include "base/error.h"
#include "formats/delta/changes/feed_range.h"
#include "formats/delta/changes/feed_scan.h"
#include "formats/delta/write/properties.h"

namespace sandur::delta {
namespace {

void requireFeedIn(const FeedDefinition& definition, const std::string& name) {
  if (keepsChangeFeed(definition.metadata)) return;
  if (std::ranges::count(definition.protocol.writerFeatures, "sandurReadOnly") > 0) {
    fail(ErrorCode::kAnalysis,
         "{} is a shortcut, whose log records no changes. Read them from the Iceberg table that it shows.",
         name);
  }
  fail(ErrorCode::kAnalysis, "DELTA_MISSING_CHANGE_DATA"_class,
       "{} did not record its changes in version {}. Only versions in which the table property "
       "delta.enableChangeDataFeed is true can be read; ALTER TABLE ... SET TBLPROPERTIES sets it for later "
       "ones.",
       name, definition.version);
}

// A table with column mapping is read with the columns of the range's end, and any other with its latest.
FeedDefinition definitionToRead(const std::vector<FeedDefinition>& inRange, const FeedDefinition& latest,
                                const Properties& settings, const std::string& name) {
  const std::string mode = propertyOr(
      settings, std::string(kFeedSettings) + "defaultSchemaModeForColumnMappingTable", "endVersion");
  const auto isMapped = [&](const FeedDefinition& each) {
    return each.schema(name).mapping != ColumnMapping::kNone;
  };
  const bool mapped = isMapped(inRange.front()) || isMapped(inRange.back()) || isMapped(latest);
  return mapped && equalsIgnoreCase(mode, "endVersion") ? inRange.back() : latest;
}

void requireOneSchema(const std::vector<FeedDefinition>& inRange, const FeedDefinition& read,
                      const Properties& settings, const std::string& name) {
  const std::string setting =
      std::string(kFeedSettings) + "unsafeBatchReadOnIncompatibleSchemaChanges.enabled";
  if (booleanProperty(settings, setting, false)) return;
  for (auto each = inRange.rbegin(); each != inRange.rend(); ++each) {
    const std::optional<std::string> obstacle = feedObstacle(*each, read, name);
    if (!obstacle) continue;
    fail(
        ErrorCode::kAnalysis,
        "The changes of {} from version {} cannot be read with the columns of version {}: {}. Choose a range "
        "that starts {} that change.",
        name, each->version, read.version, *obstacle,
        read.schema(name).mapping == ColumnMapping::kNone ? "at or after" : "at or after, or ends before,");
  }
}

}  // namespace

ChangeFeed readChanges(const OpenTable& table, const ChangeRange& range) {
  const Log& log = table.log();
  const TableServices& services = table.services();
  const std::string& name = table.name();
  if (range.kind != ChangeRange::Kind::kFeed) {
    fail(
        ErrorCode::kUnsupported,
        "{} is a Delta table, which has no snapshots. Read its changes with table_changes or readChangeFeed.",
        name);
  }
  const FeedDefinition current = FeedDefinition::of(table.outline());
  const auto versions = resolveFeedRange(log, services.settings, name, current.version, range);
  if (!versions) return {{{readFeedFiles(table, current, {})}}};

  std::vector<FeedDefinition> definitions{
      versions->first == current.version ? current : FeedDefinition::of(table.at(versions->first).outline())};
  requireFeedIn(definitions.front(), name);
  FeedFiles gathered(log);
  log.readCommits(versions->first, versions->last, [&](int64_t version, Commit commit) {
    services.checkInterrupt();
    if (version > versions->first && (commit.protocol || commit.metadata)) {
      FeedDefinition next{version, commit.protocol.value_or(definitions.back().protocol),
                          commit.metadata.value_or(definitions.back().metadata)};
      requireReadable(next.protocol, name);
      requireFeedIn(next, name);
      definitions.push_back(std::move(next));
    }
    const bool stamped = commit.info && commit.info->inCommitTimestamp;
    const int64_t millis = stamped ? *commit.info->inCommitTimestamp : versions->fileTimes.at(version);
    gathered.add(version, millis, std::move(commit), definitions.back().metadata);
  });
  const FeedDefinition read = definitionToRead(definitions, current, services.settings, name);
  requireOneSchema(definitions, read, services.settings, name);

  std::vector<FeedFile> dataFiles;
  std::vector<FeedFile> cdcFiles;
  for (FeedFile& file : gathered.finish())
    (file.change.empty() ? cdcFiles : dataFiles).push_back(std::move(file));
  ChangeFeed feed;
  feed.parts.push_back({readFeedFiles(table, read, std::move(dataFiles))});
  if (!cdcFiles.empty()) feed.parts.push_back({readFeedFiles(table, read, std::move(cdcFiles))});
  return feed;
}

}  // namespace sandur::delta
