#include "formats/iceberg/commit/restore.h"

#include "base/error.h"
#include "formats/iceberg/commit/refs.h"
#include "formats/iceberg/commit/transaction.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "session/dml/dml.h"
#include "session/procedures.h"
#include "session/resolver.h"
#include "session/time_travel.h"

namespace sandur::session {
namespace {

using FileSizes = std::map<std::string, int64_t>;

FileSizes dataFilesOf(const iceberg::Table& table, const iceberg::Snapshot* snapshot) {
  if (snapshot == nullptr) return {};
  FileSizes sizes;
  for (const auto& task :
       iceberg::IcebergScan(table, snapshot, table.metadata->schemaOf(*snapshot), nullptr).tasks())
    sizes.emplace(task.data.file.path, task.data.file.sizeInBytes);
  return sizes;
}

// The number and the bytes of the files that `others` lacks.
std::pair<Value, Value> totalsBeyond(const FileSizes& files, const FileSizes& others) {
  int64_t count = 0;
  int64_t bytes = 0;
  for (const auto& [path, size] : files) {
    if (others.contains(path)) continue;
    ++count;
    bytes += size;
  }
  return {Value::ofInt(count), Value::ofInt(bytes)};
}

Value::Items countsOfRestoring(const iceberg::Table& table, const iceberg::Snapshot& snapshot) {
  const FileSizes after = dataFilesOf(table, &snapshot);
  const auto [files, bytes] = totalsBeyond(after, {});
  try {
    const FileSizes before = dataFilesOf(table, table.metadata->currentSnapshot());
    const auto [removed, removedBytes] = totalsBeyond(before, after);
    const auto [restored, restoredBytes] = totalsBeyond(after, before);
    return {bytes, files, removed, restored, removedBytes, restoredBytes};
  } catch (const Error& error) {
    // Damage to the current snapshot is a reason to restore.
    if (error.code() != ErrorCode::kCorrupt) throw;
    return {bytes, files, {}, {}, {}, {}};
  }
}

}  // namespace

Rows run(Context& context, const sql::Restore& statement) {
  dialect::TableRequest request{statement.table};
  if (statement.table.version) request.version = statement.table.version->value;
  if (statement.table.timestamp) {
    const Value time = context.constantAs(*statement.table.timestamp, Type::of(TypeKind::kTimestampTz));
    if (time.isNull())
      fail(ErrorCode::kAnalysis, "TIMESTAMP AS OF needs a time, such as '2024-01-31 09:00:00'");
    request.timestampMicros = time.asInt();
  }
  const WriteTarget target = context.resolver().target(statement.table.name);
  if (target.branch != iceberg::kMainBranch) {
    fail(
        ErrorCode::kUnsupported,
        "RESTORE of the branch {} is not supported, since all branches share one schema. Use ALTER TABLE ... "
        "REPLACE BRANCH",
        target.branch);
  }
  const int64_t snapshotId = snapshotAsOf(*target.table.metadata, target.name.toString(), request).id;

  Rows result;
  for (const char* name : {"table_size_after_restore", "num_of_files_after_restore", "num_removed_files",
                           "num_restored_files", "removed_files_size", "restored_files_size"})
    result.columns.push_back(optionalField(name, "bigint"));
  iceberg::Transaction transaction(target.name.catalog, target.name.id, target.table);
  transaction.apply([&](const iceberg::Table& table, std::vector<std::string>& /*written*/) {
    const iceberg::Snapshot& snapshot = iceberg::requireSnapshot(*table.metadata, snapshotId);
    result.rows = {countsOfRestoring(table, snapshot)};
    return iceberg::restoreSnapshot(table, snapshot);
  });
  context.committed(transaction.commit());
  return result;
}

}  // namespace sandur::session
