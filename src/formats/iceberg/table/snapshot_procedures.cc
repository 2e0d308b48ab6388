#include "base/error.h"
#include "formats/iceberg/commit/refs.h"
#include "formats/iceberg/commit/restore.h"
#include "formats/iceberg/table/open_table.h"

// The "Snapshot management" procedures of Iceberg's docs/spark-procedures.md.
namespace sandur::iceberg {
namespace {

using BranchMove = std::function<Updates(const Table&)>;

Field optionalField(std::string name, TypeKind kind) {
  return {.name = std::move(name), .type = Type::of(kind)};
}
Field requiredField(std::string name, TypeKind kind) {
  return {.name = std::move(name), .type = Type::of(kind), .required = true};
}

// Commits the move, and returns the branch's snapshot before and after.
Value::Items commitBranchMove(const sandur::Table& target, std::string_view branch, const BranchMove& move) {
  const auto headIn = [&](const TableMetadata& metadata) {
    const Snapshot* head = metadata.snapshotOfRef(branch);
    return head != nullptr ? Value::ofInt(head->id) : Value{};
  };
  Transaction transaction = openTableOf(target).beginTransaction();
  Value before;
  transaction.apply([&](const Table& table, std::vector<std::string>& /*written*/) {
    before = headIn(*table.metadata);
    return move(table);
  });
  const Table table = openTableOf(target).commit(transaction);
  return {before, headIn(*table.metadata)};
}

Rows moveMainBranch(const sandur::Table& target, const BranchMove& move) {
  return {{optionalField("previous_snapshot_id", TypeKind::kLong),
           requiredField("current_snapshot_id", TypeKind::kLong)},
          {commitBranchMove(target, kMainBranch, move)}};
}

// Java refuses such a rollback, and sets such a snapshot under the new schema, where its rows read as NULL.
bool needsItsDefinition(const Table& table, const Snapshot* snapshot) {
  return snapshot != nullptr && isAcrossReplacement(*table.metadata, *snapshot);
}

Rows callRollbackToSnapshot(const sandur::Table& target, const Arguments& arguments) {
  return moveMainBranch(target, [&](const Table& table) {
    const Snapshot& snapshot = requireSnapshot(*table.metadata, *arguments.integer("snapshot_id"));
    return needsItsDefinition(table, &snapshot) ? restoreSnapshot(table, snapshot)
                                                : rollBackTo(*table.metadata, snapshot.id);
  });
}

Rows callRollbackToTimestamp(const sandur::Table& target, const Arguments& arguments) {
  const int64_t millis = *arguments.millis("timestamp");
  return moveMainBranch(target, [&](const Table& table) {
    const Snapshot* snapshot = table.metadata->snapshotAsOf(millis - 1);
    return needsItsDefinition(table, snapshot) ? restoreSnapshot(table, *snapshot)
                                               : rollBackToTime(*table.metadata, millis);
  });
}

Rows callSetCurrentSnapshot(const sandur::Table& target, const Arguments& arguments) {
  const std::optional<int64_t> snapshotId = arguments.integer("snapshot_id");
  const std::optional<std::string> ref = arguments.text("ref");
  if (snapshotId.has_value() == ref.has_value()) {
    fail(ErrorCode::kInvalidArgument, "set_current_snapshot needs either snapshot_id or ref, and not both");
  }
  return moveMainBranch(target, [&](const Table& table) {
    const TableMetadata& metadata = *table.metadata;
    const Snapshot& snapshot =
        requireSnapshot(metadata, ref ? requireRef(metadata, *ref).snapshotId : *snapshotId);
    return needsItsDefinition(table, &snapshot) ? restoreSnapshot(table, snapshot)
                                                : setCurrentSnapshot(metadata, snapshot.id);
  });
}

Rows callFastForward(const sandur::Table& target, const Arguments& arguments) {
  const std::string branch = *arguments.text("branch");
  Value::Items row = commitBranchMove(target, branch, [&](const Table& table) {
    const TableMetadata& metadata = *table.metadata;
    const Snapshot* to = metadata.snapshotOfRef(*arguments.text("to"));
    if (to != nullptr && branch == kMainBranch) requireCurrentColumns(metadata, *to);
    return fastForward(metadata, branch, *arguments.text("to"));
  });
  row.insert(row.begin(), Value::ofString(branch));
  return {{requiredField("branch_updated", TypeKind::kString), optionalField("previous_ref", TypeKind::kLong),
           requiredField("updated_ref", TypeKind::kLong)},
          {std::move(row)}};
}

Rows callCherrypickSnapshot(const sandur::Table& target, const Arguments& arguments) {
  const int64_t source = *arguments.integer("snapshot_id");
  Transaction transaction = openTableOf(target).beginTransaction();
  transaction.apply([&](const Table& table, std::vector<std::string>& written) {
    requireCurrentColumns(*table.metadata, requireSnapshot(*table.metadata, source));
    return cherryPick(table, source, written);
  });
  const Table table = openTableOf(target).commit(transaction);
  return {{requiredField("source_snapshot_id", TypeKind::kLong),
           requiredField("current_snapshot_id", TypeKind::kLong)},
          {{Value::ofInt(source), Value::ofInt(table.metadata->currentSnapshot()->id)}}};
}

Rows callAncestorsOf(const sandur::Table& target, const Arguments& arguments) {
  const std::shared_ptr<const TableMetadata> metadata = stateOf(target).metadata;
  Rows result{{optionalField("snapshot_id", TypeKind::kLong), optionalField("timestamp", TypeKind::kLong)}};
  std::optional<int64_t> start = arguments.integer("snapshot_id");
  if (!start) start = metadata->currentSnapshotId();
  if (!start) return result;
  for (const Snapshot* each : metadata->ancestry(requireSnapshot(*metadata, *start).id)) {
    result.rows.push_back({Value::ofInt(each->id), Value::ofInt(each->timestampMillis)});
  }
  return result;
}

}  // namespace

std::vector<TableProcedure> snapshotProcedures() {
  return {
      {"rollback_to_snapshot", {requiredField("snapshot_id", TypeKind::kLong)}, callRollbackToSnapshot},
      {"rollback_to_timestamp",
       {requiredField("timestamp", TypeKind::kTimestampTz)},
       callRollbackToTimestamp},
      {"set_current_snapshot",
       {optionalField("snapshot_id", TypeKind::kLong), optionalField("ref", TypeKind::kString)},
       callSetCurrentSnapshot},
      {"fast_forward",
       {requiredField("branch", TypeKind::kString), requiredField("to", TypeKind::kString)},
       callFastForward},
      {"cherrypick_snapshot", {requiredField("snapshot_id", TypeKind::kLong)}, callCherrypickSnapshot},
      {"ancestors_of", {optionalField("snapshot_id", TypeKind::kLong)}, callAncestorsOf},
  };
}

}  // namespace sandur::iceberg
