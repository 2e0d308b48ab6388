#include "base/error.h"
#include "formats/iceberg/commit/refs.h"
#include "formats/iceberg/commit/restore.h"
#include "formats/iceberg/commit/transaction.h"
#include "session/context.h"
#include "session/procedures.h"
#include "session/writable_table.h"
#include "table/value_text.h"

namespace sandur::session {
namespace {

using iceberg::TableMetadata;
using BranchMove = std::function<iceberg::Updates(const iceberg::Table&)>;

// Commits the move, and returns the branch's snapshot before and after.
Value::Items commitBranchMove(Context& context, const Arguments& arguments, std::string_view branch,
                              const BranchMove& move) {
  const auto headIn = [&](const TableMetadata& metadata) {
    const iceberg::Snapshot* head = metadata.snapshotOfRef(branch);
    return head != nullptr ? Value::ofInt(head->id) : Value{};
  };
  const TableName name = arguments.table(context);
  iceberg::Transaction transaction(name.catalog, name.id, writableTable(context, name));
  Value before;
  transaction.apply([&](const iceberg::Table& table, std::vector<std::string>& /*written*/) {
    before = headIn(*table.metadata);
    return move(table);
  });
  const iceberg::Table table = transaction.commit();
  context.committed(table);
  return {before, headIn(*table.metadata)};
}

Rows moveMainBranch(Context& context, const Arguments& arguments, const BranchMove& move) {
  return {{optionalField("previous_snapshot_id", "bigint"), requiredField("current_snapshot_id", "bigint")},
          {commitBranchMove(context, arguments, iceberg::kMainBranch, move)}};
}

// Java refuses such a rollback, and sets such a snapshot under the new schema, where its rows read as NULL.
bool needsItsDefinition(const iceberg::Table& table, const iceberg::Snapshot* snapshot) {
  return snapshot != nullptr && iceberg::isAcrossReplacement(*table.metadata, *snapshot);
}

Rows callRollbackToSnapshot(Context& context, const Arguments& arguments) {
  return moveMainBranch(context, arguments, [&](const iceberg::Table& table) {
    const iceberg::Snapshot& snapshot =
        iceberg::requireSnapshot(*table.metadata, *arguments.integer("snapshot_id"));
    return needsItsDefinition(table, &snapshot) ? iceberg::restoreSnapshot(table, snapshot)
                                                : iceberg::rollBackTo(*table.metadata, snapshot.id);
  });
}

Rows callRollbackToTimestamp(Context& context, const Arguments& arguments) {
  const int64_t millis = floorDiv(*arguments.integer("timestamp"), 1000);
  return moveMainBranch(context, arguments, [&](const iceberg::Table& table) {
    const iceberg::Snapshot* snapshot = table.metadata->snapshotAsOf(millis - 1);
    return needsItsDefinition(table, snapshot) ? iceberg::restoreSnapshot(table, *snapshot)
                                               : iceberg::rollBackToTime(*table.metadata, millis);
  });
}

Rows callSetCurrentSnapshot(Context& context, const Arguments& arguments) {
  const std::optional<int64_t> snapshotId = arguments.integer("snapshot_id");
  const std::optional<std::string> ref = arguments.text("ref");
  if (snapshotId.has_value() == ref.has_value()) {
    fail(ErrorCode::kInvalidArgument, "set_current_snapshot needs either snapshot_id or ref, and not both");
  }
  return moveMainBranch(context, arguments, [&](const iceberg::Table& table) {
    const TableMetadata& metadata = *table.metadata;
    const iceberg::Snapshot& snapshot = iceberg::requireSnapshot(
        metadata, ref ? iceberg::requireRef(metadata, *ref).snapshotId : *snapshotId);
    return needsItsDefinition(table, &snapshot) ? iceberg::restoreSnapshot(table, snapshot)
                                                : iceberg::setCurrentSnapshot(metadata, snapshot.id);
  });
}

Rows callFastForward(Context& context, const Arguments& arguments) {
  const std::string branch = *arguments.text("branch");
  Value::Items row = commitBranchMove(context, arguments, branch, [&](const iceberg::Table& table) {
    const TableMetadata& metadata = *table.metadata;
    const iceberg::Snapshot* to = metadata.snapshotOfRef(*arguments.text("to"));
    if (to != nullptr && branch == iceberg::kMainBranch) iceberg::requireCurrentColumns(metadata, *to);
    return iceberg::fastForward(metadata, branch, *arguments.text("to"));
  });
  row.insert(row.begin(), Value::ofString(branch));
  return {{requiredField("branch_updated", "string"), optionalField("previous_ref", "bigint"),
           requiredField("updated_ref", "bigint")},
          {std::move(row)}};
}

Rows callCherrypickSnapshot(Context& context, const Arguments& arguments) {
  const int64_t source = *arguments.integer("snapshot_id");
  const TableName name = arguments.table(context);
  iceberg::Transaction transaction(name.catalog, name.id, writableTable(context, name));
  transaction.apply([&](const iceberg::Table& table, std::vector<std::string>& written) {
    iceberg::requireCurrentColumns(*table.metadata, iceberg::requireSnapshot(*table.metadata, source));
    return iceberg::cherryPick(table, source, written);
  });
  const iceberg::Table table = transaction.commit();
  context.committed(table);
  return {{requiredField("source_snapshot_id", "bigint"), requiredField("current_snapshot_id", "bigint")},
          {{Value::ofInt(source), Value::ofInt(table.metadata->currentSnapshot()->id)}}};
}

Rows callAncestorsOf(Context& context, const Arguments& arguments) {
  const std::shared_ptr<const TableMetadata> metadata = arguments.table(context).load().metadata;
  Rows result{{optionalField("snapshot_id", "bigint"), optionalField("timestamp", "bigint")}};
  std::optional<int64_t> start = arguments.integer("snapshot_id");
  if (!start) start = metadata->currentSnapshotId();
  if (!start) return result;
  for (const iceberg::Snapshot* each : metadata->ancestry(iceberg::requireSnapshot(*metadata, *start).id)) {
    result.rows.push_back({Value::ofInt(each->id), Value::ofInt(each->timestampMillis)});
  }
  return result;
}

}  // namespace

std::vector<Procedure> snapshotProcedures() {
  const Field table = requiredField("table", "string");
  return {
      {"rollback_to_snapshot", {table, requiredField("snapshot_id", "bigint")}, callRollbackToSnapshot},
      {"rollback_to_timestamp", {table, requiredField("timestamp", "timestamp")}, callRollbackToTimestamp},
      {"set_current_snapshot",
       {table, optionalField("snapshot_id", "bigint"), optionalField("ref", "string")},
       callSetCurrentSnapshot},
      {"fast_forward",
       {table, requiredField("branch", "string"), requiredField("to", "string")},
       callFastForward},
      {"cherrypick_snapshot", {table, requiredField("snapshot_id", "bigint")}, callCherrypickSnapshot},
      {"ancestors_of", {table, optionalField("snapshot_id", "bigint")}, callAncestorsOf},
  };
}

}  // namespace sandur::session
