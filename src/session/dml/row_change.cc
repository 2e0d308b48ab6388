#include "session/dml/row_change.h"

#include <mutex>
#include <utility>

#include "base/error.h"
#include "session/dml/exact_predicate.h"
#include "session/dml/table_writer.h"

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

RowChange::RowChange(StatementContext& context, const sql::Target& target, WriteKind kind,
                     const SchemaMerge& merge)
    : context_(context) {
  const WriteTarget found = context.resolver().target(target.table);
  write_ = found.table->begin({kind, found.branch});
  mergeSchema(*write_, merge);
  table_ = write_->table();
  read_ = write_->read();
  watched_ = std::make_shared<WatchedScan>(read_.scan);
  sql::Name qualifier = target.alias.empty() ? found.name.parts() : sql::Name{target.alias};
  if (target.alias.empty() && target.table.back() != qualifier.back())
    qualifier.push_back(target.table.back());
  source_ = dialect::sourceOf(dialect::scan(engine::tableRelation(watched_, read_.rowLineage)), qualifier);
}

dialect::ExprPtr RowChange::position() const {
  return dialect::columnRef(source_.columns.at(schema().fields.size() + 1));
}

void RowChange::removeWhere(const sql::Expr* condition, const dialect::AnalysisContext& analysis) {
  if (condition == nullptr) return write_->removeAll();
  const auto rows =
      dialect::filter(source_.plan, dialect::analyzeCondition(*condition, source_.columns, analysis));
  if (!removeWholeFiles(*condition, analysis)) edit({.rows = rows});
}

bool RowChange::removeWholeFiles(const sql::Expr& condition, const dialect::AnalysisContext& analysis) {
  const auto split = exactPredicate(condition, schema(), source_.columns, analysis);
  if (!split || !write_->files(Predicate::allOf({split->holds, split->fails})).empty()) return false;
  write_->removeFiles(split->holds);
  return true;
}

void RowChange::edit(const Edits& edits) {
  const size_t count = schema().fields.size();
  const bool marks = write_->marksDeletedRows();
  std::vector<dialect::NamedExpr> columns{{"file", dialect::columnRef(source_.columns.at(count))},
                                          {"position", position()},
                                          {"removes", orConstant(edits.removes, true)},
                                          {"once", orConstant(edits.matchesOnce, false)},
                                          {"adds", orConstant(edits.adds, true)}};
  for (const dialect::ExprPtr& value : edits.values) columns.push_back({"value", value});
  if (read_.rowLineage && !edits.values.empty()) {
    // A changed row keeps its id, and inherits the sequence number of this commit.
    columns.push_back({"id", dialect::columnRef(source_.columns.at(count + 2))});
    columns.push_back({"sequence", dialect::literal({}, Type::of(TypeKind::kLong))});
  }
  const auto stored = context_.session.engine.materialize(dialect::project(edits.rows, std::move(columns)));
  const Predicate lookedFor = watched_->lookedFor();
  write_->dependOn(lookedFor);

  std::vector<Deletion> deletions = findDeletions(stored, lookedFor);
  std::vector<dialect::PlanPtr> parts;
  if (marks) {
    for (Deletion& deletion : deletions) write_->deleteRows(deletion.file, std::move(deletion.rows));
  } else if (!deletions.empty()) {
    parts.push_back(copyOnWrite(deletions));
  }
  if (!edits.values.empty())
    parts.push_back(editsWhere(stored, kEditAdds, kEditValues, stored->columns.size()));
  if (parts.empty()) return;
  const auto rows = parts.size() == 1 ? parts.front() : dialect::unionAll(std::move(parts));
  writeRows(context_, *write_, rows, read_.rowLineage);
}

// A file that loses its last row is removed here, and is not among those returned.
std::vector<RowChange::Deletion> RowChange::findDeletions(const dialect::RelationPtr& edits,
                                                          const Predicate& lookedFor) {
  struct Marks {
    Bitmap removed;
    Bitmap matched;
  };
  std::map<std::string, Marks> byFile;
  const auto all = dialect::scan(edits);
  const auto stream =
      context_.session.engine.run(dialect::keep(all, {all->output.begin(), all->output.begin() + kEditAdds}));
  const Value yes = Value::ofBool(true);
  for (Value::Items row; stream->next(row);) {
    if (row[kEditPosition].isNull()) continue;
    Marks& marks = byFile[row[kEditFile].asString()];
    const auto at = static_cast<uint64_t>(row[kEditPosition].asInt());
    if (row[kEditRemoves] == yes) marks.removed.add(at);
    if (row[kEditMatchesOnce] == yes && !marks.matched.addChecked(at)) {
      fail(ErrorClass::kMergeCardinalityViolation,
           "the ON condition matched a single row of the target table with multiple rows of the source; make "
           "the source unique on that condition");
    }
  }

  std::vector<Deletion> deletions;
  if (byFile.empty()) return deletions;
  for (const LiveFile& file : write_->files(lookedFor)) {
    const auto marks = byFile.find(file.location);
    if (marks == byFile.end() || marks->second.removed.isEmpty()) continue;
    const Bitmap& rows = marks->second.removed;
    if (std::cmp_equal(rows.cardinality() + write_->deletedRows(file.id).cardinality(), file.rowCount)) {
      write_->removeFile(file.id);
    } else {
      deletions.push_back({file.id, rows});
    }
  }
  return deletions;
}

// Returns the rows that stay in the files.
dialect::PlanPtr RowChange::copyOnWrite(const std::vector<Deletion>& deletions) {
  std::vector<ScanFile> files;
  for (const Deletion& deletion : deletions) {
    write_->removeFile(deletion.file);
    ScanFile& file = files.emplace_back(write_->open(deletion.file));
    file.deletedRows = [earlier = file.deletedRows, rows = deletion.rows] {
      return earlier ? earlier() | rows : rows;
    };
  }
  return rowsToRewrite(read_, std::move(files));
}

}  // namespace sandur::session
