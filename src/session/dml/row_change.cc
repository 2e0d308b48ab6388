#include "session/dml/row_change.h"

#include <mutex>
#include <utility>

#include "base/error.h"
#include "formats/iceberg/commit/snapshot_draft.h"
#include "formats/iceberg/scan/deletion_vector.h"
#include "session/dml/exact_predicate.h"
#include "session/dml/position_delete_writer.h"
#include "session/table_writer.h"

namespace sandur::session {
namespace {

// The columns that edits are kept in. A new row's values follow.
enum EditColumn : uint8_t {
  kEditFile,
  kEditPosition,
  kEditRemoves,
  kEditMatchesOnce,
  kEditAdds,
  kEditValues
};

dialect::ExprPtr orConstant(const dialect::ExprPtr& condition, bool otherwise) {
  return condition ? condition : dialect::literal(Value::ofBool(otherwise), Type::of(TypeKind::kBoolean));
}

// The stored edits for which the column `flag` holds, with the columns from `first` up to `end`.
dialect::PlanPtr editsWhere(const dialect::RelationPtr& edits, EditColumn flag, size_t first, size_t end) {
  const auto all = dialect::scan(edits);
  return dialect::keep(dialect::filter(all, dialect::columnRef(all->output[flag])),
                       {all->output.begin() + first, all->output.begin() + end});
}

bool mergesOnRead(const iceberg::TableMetadata& metadata, const std::string& command) {
  const std::string key = "write." + command + ".mode";
  const std::string mode = toLower(propertyOr(metadata.properties, key, "copy-on-write"));
  if (mode != "copy-on-write" && mode != "merge-on-read") {
    fail(ErrorCode::kInvalidArgument, "{} must be copy-on-write or merge-on-read, not '{}'", key, mode);
  }
  return mode == "merge-on-read" && metadata.formatVersion >= 2;
}

}  // namespace

// Notes which rows the engine looked for: a rival's commit that adds such rows is a conflict.
class RowChange::WatchedScan final : public TableScan {
 public:
  explicit WatchedScan(std::shared_ptr<const TableScan> scan) : scan_(std::move(scan)) {}

  std::string name() const override { return scan_->name(); }
  const Schema& schema() const override { return scan_->schema(); }
  const ColumnMatching& matching() const override { return scan_->matching(); }
  std::optional<int64_t> estimatedRows() const override { return scan_->estimatedRows(); }

  std::vector<ScanFile> files(const Predicate& filter) const override {
    const std::scoped_lock lock(mutex_);
    filters_.push_back(filter);
    return scan_->files(filter);
  }

  Predicate lookedFor() const { return Predicate::anyOf(filters_); }

 private:
  std::shared_ptr<const TableScan> scan_;
  mutable std::mutex mutex_;
  mutable std::vector<Predicate> filters_;
};

RowChange::RowChange(Context& context, const sql::Target& target, std::string command,
                     const SchemaMerge& merge)
    : context_(context),
      command_(std::move(command)),
      target_(context.resolver().target(target.table)),
      transaction_(target_.name.catalog, target_.name.id, target_.table),
      lineage_(target_.table.metadata->formatVersion >= 3) {
  mergeSchema(transaction_, merge);
  const iceberg::TableMetadata& metadata = *transaction_.table().metadata;
  scan_ = std::make_shared<iceberg::IcebergScan>(transaction_.table(),
                                                 iceberg::headOf(metadata, target_.branch), metadata.schema(),
                                                 context.engine.parquet(), target_.name.toString());
  watched_ = std::make_shared<WatchedScan>(scan_);
  sql::Name qualifier = target.alias.empty() ? partsOf(target_.name) : sql::Name{target.alias};
  if (target.alias.empty() && target.table.back() != qualifier.back())
    qualifier.push_back(target.table.back());
  source_ = dialect::sourceOf(dialect::scan(engine::tableRelation(watched_, lineage_)), qualifier);
  change_.branch = target_.branch;
  change_.isolation = iceberg::isolationOf(metadata, command_);
}

dialect::ExprPtr RowChange::position() const {
  return dialect::columnRef(source_.columns.at(schema().fields.size() + 1));
}

void RowChange::removeWhere(const sql::Expr* condition, const dialect::AnalysisContext& analysis) {
  if (condition == nullptr) {
    change_.replaces = iceberg::SnapshotChange::Replaces::kEverything;
    return;
  }
  const auto rows =
      dialect::filter(source_.plan, dialect::analyzeCondition(*condition, source_.columns, analysis));
  if (!removeWholeFiles(*condition, analysis)) edit({.rows = rows});
}

bool RowChange::removeWholeFiles(const sql::Expr& condition, const dialect::AnalysisContext& analysis) {
  const auto split = exactPredicate(condition, schema(), source_.columns, analysis);
  if (!split) return false;
  if (!scan_->tasks(Predicate::allOf({split->holds, split->fails})).empty()) return false;
  for (iceberg::ScanTask& task : scan_->tasks(split->holds))
    change_.removed.push_back(std::move(task.data.file));
  change_.conflictFilter = split->holds;
  change_.operation = "delete";
  return true;
}

void RowChange::edit(const Edits& edits) {
  const size_t count = schema().fields.size();
  const bool onRead = mergesOnRead(*table().metadata, command_);
  std::vector<dialect::NamedExpr> columns{{"file", dialect::columnRef(source_.columns.at(count))},
                                          {"position", position()},
                                          {"removes", orConstant(edits.removes, true)},
                                          {"once", orConstant(edits.matchesOnce, false)},
                                          {"adds", orConstant(edits.adds, true)}};
  for (const dialect::ExprPtr& value : edits.values) columns.push_back({"value", value});
  if (lineage_ && !edits.values.empty()) {
    // A changed row keeps its id, and inherits the sequence number of this commit.
    columns.push_back({"id", dialect::columnRef(source_.columns.at(count + 2))});
    columns.push_back({"sequence", dialect::literal({}, Type::of(TypeKind::kLong))});
  }
  const auto stored = context_.engine.materialize(dialect::project(edits.rows, std::move(columns)));
  change_.conflictFilter = watched_->lookedFor();

  const std::vector<Loss> losses = findLosses(stored);
  std::vector<dialect::PlanPtr> parts;
  if (!losses.empty() && onRead) mergeOnRead(losses, stored);
  if (!losses.empty() && !onRead) parts.push_back(copyOnWrite(losses));
  if (!edits.values.empty())
    parts.push_back(editsWhere(stored, kEditAdds, kEditValues, stored->columns.size()));
  if (parts.empty()) return;
  const auto rows = parts.size() == 1 ? parts.front() : dialect::unionAll(std::move(parts));
  addFiles(writeDataFiles(context_, table(), rows, {.rowLineage = lineage_}));
}

// A file that loses its last row is removed here, and is not among those returned.
std::vector<RowChange::Loss> RowChange::findLosses(const dialect::RelationPtr& edits) {
  struct Marks {
    Bitmap removed;
    Bitmap matched;
  };
  std::map<std::string, Marks> byFile;
  const auto all = dialect::scan(edits);
  const auto stream =
      context_.engine.run(dialect::keep(all, {all->output.begin(), all->output.begin() + kEditAdds}));
  const Value yes = Value::ofBool(true);
  for (Value::Items row; stream->next(row);) {
    if (row[kEditPosition].isNull()) continue;
    Marks& marks = byFile[row[kEditFile].asString()];
    const auto at = static_cast<uint64_t>(row[kEditPosition].asInt());
    if (row[kEditRemoves] == yes) marks.removed.add(at);
    if (row[kEditMatchesOnce] == yes && !marks.matched.addChecked(at)) {
      fail(ErrorClass::kMergeCardinalityViolation,
           "the ON condition matched a single row of the target table with "
           "multiple "
           "rows of the source; make the source unique on that condition");
    }
  }

  std::vector<Loss> losses;
  if (byFile.empty()) return losses;
  for (iceberg::ScanTask& task : scan_->tasks(*change_.conflictFilter)) {
    const auto marks = byFile.find(table().resolvePath(task.data.file.path));
    if (marks == byFile.end() || marks->second.removed.isEmpty()) continue;
    const Bitmap& rows = marks->second.removed;
    const auto gone = rows.cardinality() + scan_->deleteLoader().deletedByPosition(task).cardinality();
    if (std::cmp_equal(gone, task.data.file.recordCount)) {
      change_.removed.push_back(std::move(task.data.file));
    } else {
      losses.push_back({std::move(task), rows});
    }
  }
  return losses;
}

// Returns the rows that stay in the files.
dialect::PlanPtr RowChange::copyOnWrite(const std::vector<Loss>& losses) {
  std::vector<ScanFile> files;
  for (const Loss& loss : losses) {
    change_.removed.push_back(loss.task.data.file);
    ScanFile& file = files.emplace_back(scan_->fileOf(loss.task));
    file.deletedRows = [earlier = file.deletedRows, rows = loss.rows] {
      return earlier ? earlier() | rows : rows;
    };
  }
  return rowsToRewrite(
      std::make_shared<FileListScan>(scan_->name(), schema(), scan_->matching(), std::move(files)), lineage_);
}

void RowChange::mergeOnRead(const std::vector<Loss>& losses, const dialect::RelationPtr& edits) {
  for (const Loss& loss : losses) change_.deletedFrom.push_back(loss.task.data.file);
  if (!lineage_)
    return addFiles(writePositionDeletes(context_, table(), change_.deletedFrom,
                                         editsWhere(edits, kEditRemoves, kEditFile, kEditRemoves)));
  std::vector<iceberg::NewVector> vectors;
  for (const Loss& loss : losses) {
    vectors.push_back({&loss.task.data.file, scan_->deleteLoader().deletedByPosition(loss.task) | loss.rows});
  }
  const iceberg::TableMetadata& metadata = *table().metadata;
  addFiles(iceberg::writeDeletionVectors(
      *context_.store, newDataPath(metadata, metadata.defaultSpecId, {}, "-deletes.puffin"), vectors));
}

void RowChange::append(const dialect::PlanPtr& rows) {
  change_.operation.clear();  // no longer a plain delete
  addFiles(writeDataFiles(context_, table(), rows));
}

void RowChange::addFiles(std::vector<iceberg::DataFile> files) {
  for (iceberg::DataFile& file : files) change_.added.push_back(std::move(file));
}

// Files that never reach the transaction are removed here.
RowChange::~RowChange() {
  try {
    for (const iceberg::DataFile& file : change_.added) context_.store->remove(file.path);
  } catch (const Error&) {
    return;  // the rest stay as orphans
  }
}

void RowChange::commit() {
  context_.engine.checkInterrupt();
  // Java's name for a change that found no row.
  if (change_.conflictFilter && change_.operation.empty() && change_.added.empty() && change_.removed.empty())
    change_.operation = "overwrite";
  transaction_.write(std::exchange(change_, {}));
  context_.committed(transaction_.commit());
}

}  // namespace sandur::session
