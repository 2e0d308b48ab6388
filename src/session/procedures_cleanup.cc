#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "base/parallel.h"
#include "formats/iceberg/commit/cleanup.h"
#include "formats/iceberg/commit/expiry.h"
#include "formats/iceberg/commit/properties.h"
#include "formats/iceberg/commit/transaction.h"
#include "session/context.h"
#include "session/procedures.h"
#include "session/shortcuts.h"
#include "session/writable_table.h"
#include "storage/location.h"
#include "table/value_text.h"

namespace sandur::session {
namespace {

constexpr int64_t kDayMillis = 86'400'000;

std::optional<int64_t> olderThanMillis(const Arguments& arguments) {
  const std::optional<int64_t> micros = arguments.integer("older_than");
  return micros ? std::optional(floorDiv(*micros, 1000)) : std::nullopt;
}

size_t deletingThreads(const Arguments& arguments) {
  const int64_t threads = arguments.integer("max_concurrent_deletes").value_or(8);
  if (threads < 1)
    fail(ErrorCode::kInvalidArgument, "max_concurrent_deletes must be at least 1, not {}", threads);
  return std::min<int64_t>(threads, 64);
}

void deleteFiles(Context& context, const std::vector<std::string>& files, size_t threads) {
  const auto remove = [&](size_t i) {
    context.engine.checkInterrupt();
    context.store->remove(files[i]);
  };
  parallelFor(files.size(), remove, threads);
}

// The number of files deleted, for each FileRole.
Value::Items deleteExpiredFiles(Context& context, const iceberg::Table& before, const iceberg::Table& after,
                                size_t threads, bool importedToo) {
  Value::Items counts(static_cast<size_t>(iceberg::FileRole::kStatistics) + 1, Value::ofInt(0));
  if (before.metadata->snapshots.size() == after.metadata->snapshots.size()) return counts;
  try {
    const std::set<std::string> spared = catchUpShortcuts(context, after);
    std::vector<std::string> files;
    std::vector<std::string> foreign;
    Value::Items deleted = counts;
    for (const auto& [file, role] : iceberg::filesLeftByExpiry(before, after)) {
      if (spared.contains(file)) continue;
      if (!importedToo && !iceberg::isOwnFile(after, file)) {
        foreign.push_back(file);
        continue;
      }
      files.push_back(file);
      ++std::get<int64_t>(deleted[static_cast<size_t>(role)].data);
    }
    deleteFiles(context, files, threads);
    counts = std::move(deleted);
    if (!foreign.empty()) {
      context.notice(fmt::format(
          "Files that the table no longer needs, but did not write, were left alone: {}, such as {}.",
          foreign.size(), foreign.front()));
    }
    removeExpiredShortcutFiles(context, after);
  } catch (const Error& error) {
    // The commit stands, so the statement has not failed.
    context.notice(fmt::format(
        "The snapshots have expired, but not all of their files were deleted: {}. system.remove_orphan_files "
        "deletes the rest",
        error.what()));
  }
  return counts;
}

Rows callExpireSnapshots(Context& context, const Arguments& arguments) {
  if (arguments.flag("clean_expired_metadata") == true) {
    fail(ErrorCode::kUnsupported, "clean_expired_metadata is not supported. Leave it out");
  }
  iceberg::ExpiryRequest request{olderThanMillis(arguments), arguments.integer("retain_last")};
  for (const Value& id : arguments.items("snapshot_ids")) request.snapshotIds.push_back(id.asInt());
  const size_t threads = deletingThreads(arguments);

  const TableName name = arguments.table(context);
  iceberg::Transaction transaction(name.catalog, name.id, writableTable(context, name));
  iceberg::Table before;
  transaction.apply([&](const iceberg::Table& table, std::vector<std::string>& /*written*/) {
    iceberg::requireOwnFiles(*table.metadata, "expire snapshots");
    before = table;
    return iceberg::expireSnapshots(*table.metadata, request, nowMillis());
  });
  catchUpShortcuts(context, name.load());
  iceberg::Table after = transaction.commit();
  after.aliased = before.aliased;

  const bool importedToo = arguments.flag("delete_imported_files") == true;
  Rows result{.rows = {deleteExpiredFiles(context, before, after, threads, importedToo)}};
  for (const char* kind : {"data_files", "position_delete_files", "equality_delete_files", "manifest_files",
                           "manifest_lists", "statistics_files"}) {
    result.columns.push_back(optionalField(fmt::format("deleted_{}_count", kind), "bigint"));
  }
  return result;
}

Rows removeOrphanFiles(Context& context, const Arguments& arguments, bool ownFilesOnly) {
  if (arguments.text("file_list_view") ||
      equalsIgnoreCase(arguments.text("prefix_mismatch_mode").value_or(""), "delete")) {
    fail(ErrorCode::kUnsupported, "file_list_view and prefix_mismatch_mode => 'DELETE' are not supported");
  }
  const int64_t olderThan = olderThanMillis(arguments).value_or(nowMillis() - 3 * kDayMillis);
  if (olderThan > nowMillis() - kDayMillis) {
    fail(ErrorCode::kInvalidArgument,
         "older_than must be at least 24 hours ago, since a younger file may belong to a write that is under "
         "way");
  }
  const size_t threads = deletingThreads(arguments);
  const TableName name = arguments.table(context);
  const bool dryRun = arguments.flag("dry_run") == true;
  const iceberg::Table table = dryRun ? name.load() : writableTable(context, name);
  iceberg::requireWritable(table);
  iceberg::requireOwnFiles(*table.metadata, "remove orphan files");

  const std::set<std::string> spared = catchUpShortcuts(context, table);
  const std::optional<std::string> location = arguments.text("location");
  std::vector<std::string> orphans =
      iceberg::findOrphanFiles(table, location ? context.locate(*location) : table.folder, olderThan);
  if (const auto data = table.dataFolder();
      data && !location && iceberg::isDataFolderInTables(table.folder, *data)) {
    for (std::string& file : iceberg::findOrphanFiles(table, *data, olderThan)) {
      if (iceberg::isOwnFile(table, file)) orphans.push_back(std::move(file));
    }
  }
  // What add_files took in, and expiry left alone, looks like any orphan.
  if (!location && table.metadata->properties.contains(iceberg::kNameMappingProperty)) ownFilesOnly = true;
  std::erase_if(orphans, [&](const std::string& file) {
    return spared.contains(file) || (ownFilesOnly && !iceberg::isOwnFile(table, file));
  });
  if (!dryRun) deleteFiles(context, orphans, threads);
  Rows result{{requiredField("orphan_file_location", "string")}};
  for (std::string& file : orphans) result.rows.push_back({Value::ofString(std::move(file))});
  return result;
}

Rows callRemoveOrphanFiles(Context& context, const Arguments& arguments) {
  return removeOrphanFiles(context, arguments, false);
}

}  // namespace

Rows removeOwnOrphanFiles(Context& context, const Arguments& arguments) {
  return removeOrphanFiles(context, arguments, true);
}

// Parameters that only tune how Spark works, such as stream_results, are taken and have no effect.
std::vector<Procedure> cleanupProcedures() {
  const Field table = requiredField("table", "string");
  const Field olderThan = optionalField("older_than", "timestamp");
  const Field threads = optionalField("max_concurrent_deletes", "int");
  const Field stream = optionalField("stream_results", "boolean");
  return {
      {"expire_snapshots",
       {table, olderThan, optionalField("retain_last", "int"), threads, stream,
        optionalField("snapshot_ids", "array<bigint>"), optionalField("clean_expired_metadata", "boolean"),
        optionalField("delete_imported_files", "boolean")},
       callExpireSnapshots},
      {"remove_orphan_files",
       {table, olderThan, optionalField("location", "string"), optionalField("dry_run", "boolean"), threads,
        optionalField("file_list_view", "string"), optionalField("equal_schemes", "map<string,string>"),
        optionalField("equal_authorities", "map<string,string>"),
        optionalField("prefix_mismatch_mode", "string"), optionalField("prefix_listing", "boolean"), stream},
       callRemoveOrphanFiles},
  };
}

}  // namespace sandur::session
