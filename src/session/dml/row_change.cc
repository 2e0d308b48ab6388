#include "session/dml/row_change.h"

#include <mutex>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "dialect/functions/char_padding.h"
#include "dialect/functions/definition.h"
#include "dialect/row_order.h"
#include "session/dml/exact_predicate.h"
#include "session/dml/own_reads.h"
#include "session/dml/side_queries.h"
#include "session/dml/table_writer.h"

namespace sandur::session {
namespace {

// The columns that edits are kept in. A new row's values follow, and then, for a change feed, the old ones.
enum EditColumn : uint8_t {
  kEditFile,
  kEditPosition,
  kEditRemoves,
  kEditMatchesOnce,
  kEditClause,
  kEditAdds,
  kEditValues
};

dialect::ExprPtr orConstant(const dialect::ExprPtr& condition, bool otherwise) {
  return condition ? condition : dialect::literal(Value::ofBool(otherwise), Type::of(TypeKind::kBoolean));
}

dialect::PlanPtr editsWhere(const dialect::RelationPtr& edits, EditColumn flag) {
  const auto all = dialect::scan(edits);
  return dialect::filter(all, dialect::columnRef(all->output[flag]));
}

std::vector<dialect::NamedExpr> columnsOf(const dialect::Plan& rows, size_t first, size_t count) {
  std::vector<dialect::NamedExpr> columns;
  for (size_t i = first; i < first + count; ++i)
    columns.push_back({"value", dialect::columnRef(rows.output.at(i))});
  return columns;
}

// As a file of changes holds them: the table's `count` columns, which begin at `first`, and the type of
// change.
dialect::PlanPtr asChanges(const dialect::PlanPtr& rows, size_t first, size_t count, dialect::ExprPtr type) {
  std::vector<dialect::NamedExpr> columns = columnsOf(*rows, first, count);
  columns.push_back({"change", std::move(type)});
  return dialect::project(rows, std::move(columns));
}

// The rows that the stored edits remove. Their old values are the last `count` columns.
dialect::PlanPtr removedAsChanges(const dialect::RelationPtr& edits, size_t count, bool mayRepeat) {
  dialect::PlanPtr rows = editsWhere(edits, kEditRemoves);
  const auto column = [&](EditColumn which) { return dialect::columnRef(rows->output[which]); };
  if (mayRepeat) rows = dialect::firstRowOfEach(rows, {column(kEditFile), column(kEditPosition)});
  return asChanges(rows, edits->columns.size() - count, count,
                   dialect::caseWhen(column(kEditAdds), dialect::stringLiteral(kBeforeUpdate),
                                     dialect::stringLiteral(kDeleted)));
}

dialect::PlanPtr allOfParts(std::vector<dialect::PlanPtr> parts) {
  return parts.size() == 1 ? parts.front() : dialect::unionAll(std::move(parts));
}

std::unique_ptr<Write> beginChange(const WriteTarget& target, WriteKind kind, const SchemaMerge& merge) {
  std::unique_ptr<Write> write = target.table->begin({kind, target.branch});
  mergeSchema(*write, merge);
  return write;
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
    : context_(context),
      startMillis_(nowMillis()),
      target_(context.resolver().target(target.table)),
      write_(beginChange(target_, kind, merge)),
      rules_(context, write_->table()),
      read_(write_->read()),
      watched_(std::make_shared<WatchedScan>(read_.scan)) {
  sql::Name qualifier = target.alias.empty() ? target_.name.parts() : sql::Name{target.alias};
  if (target.alias.empty() && target.table.back() != qualifier.back())
    qualifier.push_back(target.table.back());
  const dialect::PlanPtr rows = rowsToChange(context.session, read_, watched_);
  source_ = dialect::sourceOf(dialect::withCharColumns(rows, read_.charLengths), qualifier);
}

std::vector<dialect::ExprPtr> RowChange::currentRow() const {
  std::vector<dialect::ExprPtr> row;
  while (row.size() < schema().fields.size())
    row.push_back(dialect::withoutCharLength(dialect::columnRef(source_.columns[row.size()])));
  return row;
}

dialect::ExprPtr RowChange::position() const {
  return dialect::columnRef(source_.columns.at(schema().fields.size() + 1));
}

void RowChange::removeWhere(const sql::Expr* condition, const dialect::AnalysisContext& analysis) {
  if (condition == nullptr) {
    countWholeFiles({});
    return write_->removeAll();
  }
  const auto rows =
      dialect::filter(source_.plan, dialect::analyzeCondition(*condition, source_.columns, analysis));
  if (!removeWholeFiles(*condition, analysis)) edit({.rows = rows});
}

bool RowChange::removeWholeFiles(const sql::Expr& condition, const dialect::AnalysisContext& analysis) {
  // The bounds of a char(n) column are those of its values before they are padded.
  if (source_.plan->kind != dialect::Plan::Kind::kScan) return false;
  const auto split = exactPredicate(condition, schema(), source_.columns, analysis);
  if (!split || !write_->files(Predicate::allOf({split->holds, split->fails})).empty()) return false;
  countWholeFiles(split->holds);
  write_->removeFiles(split->holds);
  return true;
}

void RowChange::countWholeFiles(const Predicate& filter) {
  if (!table().manners().countsRows) return;
  for (const LiveFile& file : write_->files(filter))
    counts_.removed += file.rowCount - static_cast<int64_t>(write_->deletedRows(file.id).cardinality());
}

void RowChange::edit(const Edits& edits) {
  const size_t count = schema().fields.size();
  const bool marks = write_->marksDeletedRows();
  std::optional<WriteLayout> feed = write_->changeLayout();
  std::vector<dialect::NamedExpr> columns{{"file", dialect::columnRef(source_.columns.at(count))},
                                          {"position", position()},
                                          {"removes", orConstant(edits.removes, true)},
                                          {"once", orConstant(edits.matchesOnce, false)},
                                          {"clause", edits.clause ? edits.clause : dialect::wholeNumber(0)},
                                          {"adds", orConstant(edits.adds, !edits.values.empty())}};
  for (const dialect::ExprPtr& value : edits.values) columns.push_back({"value", value});
  if (read_.rowLineage && !edits.values.empty()) {
    // A changed row keeps its id, and inherits the sequence number of this commit.
    columns.push_back({"id", dialect::columnRef(source_.columns.at(count + 2))});
    columns.push_back({"sequence", dialect::literal({}, Type::of(TypeKind::kLong))});
  }
  const size_t newValues = columns.size() - kEditValues;
  for (const dialect::ExprPtr& value : feed ? currentRow() : std::vector<dialect::ExprPtr>{})
    columns.push_back({"old", value});
  const auto stored = context_.session.engine.materialize(dialect::project(edits.rows, std::move(columns)));
  const Predicate lookedFor = watched_->lookedFor();
  write_->dependOn(lookedFor);

  std::vector<Deletion> deletions = findDeletions(stored, lookedFor);
  scanMillis_ = nowMillis() - startMillis_;
  std::vector<dialect::PlanPtr> parts;
  std::vector<dialect::PlanPtr> changes;
  if (marks) {
    for (Deletion& deletion : deletions) write_->deleteRows(deletion.file, std::move(deletion.rows));
  } else if (!deletions.empty()) {
    parts.push_back(copyOnWrite(deletions));
  }
  if (feed) changes.push_back(removedAsChanges(stored, count, edits.mayRepeat));
  if (!edits.values.empty()) {
    dialect::PlanPtr added = editsWhere(stored, kEditAdds);
    std::vector<dialect::NamedExpr> row = columnsOf(*added, kEditValues, newValues);
    row.push_back({"updates", dialect::columnRef(added->output[kEditRemoves])});
    added = rules_.apply(*write_, dialect::project(added, std::move(row)));
    parts.push_back(dialect::project(added, columnsOf(*added, 0, added->output.size() - 1)));
    changes.push_back(asChanges(
        added, 0, count,
        dialect::caseWhen(dialect::columnRef(added->output.back()), dialect::stringLiteral(kAfterUpdate),
                          dialect::stringLiteral(kInserted))));
  }
  if (!parts.empty()) writeRows(context_, *write_, allOfParts(std::move(parts)), read_.rowLineage);
  if (!feed || counts_.removed == 0) return;
  changeLayout_ = std::move(feed);
  writeChanges(context_, *write_, *changeLayout_, allOfParts(std::move(changes)));
}

int64_t RowChange::insert(const dialect::PlanPtr& rows, const Properties& options) {
  dialect::PlanPtr added = rules_.apply(*write_, rows);
  if (changeLayout_) {
    added = keptRows(context_.session.engine, added);
    writeChanges(context_, *write_, *changeLayout_,
                 asChanges(added, 0, schema().fields.size(), dialect::stringLiteral(kInserted)));
  }
  return insertRows(context_, *write_, added, options).rows;
}

void RowChange::commit(Operation operation) {
  const int64_t millis = nowMillis() - startMillis_;
  operation.metrics.insert(
      {{"executionTimeMs", millis}, {"scanTimeMs", scanMillis_}, {"rewriteTimeMs", millis - scanMillis_}});
  dependOnOwnReads(context_, *write_);
  write_->describe(std::move(operation));
  write_->commit();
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
    int64_t& ofClause = counts_.byClause[row[kEditClause].asInt()];
    if (row[kEditPosition].isNull()) {
      ++ofClause;
      continue;
    }
    Marks& marks = byFile[row[kEditFile].asString()];
    const auto at = static_cast<uint64_t>(row[kEditPosition].asInt());
    if (row[kEditRemoves] == yes && marks.removed.addChecked(at)) {
      ++ofClause;
      ++counts_.removed;
    }
    if (row[kEditMatchesOnce] == yes && !marks.matched.addChecked(at)) {
      fail(table().manners().countsRows ? "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE"_class
                                        : "MERGE_CARDINALITY_VIOLATION"_class,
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
    const int64_t left =
        file.rowCount - static_cast<int64_t>(rows.cardinality() + write_->deletedRows(file.id).cardinality());
    if (left == 0) {
      write_->removeFile(file.id);
    } else {
      if (!write_->marksDeletedRows()) counts_.copied += left;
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
  return rowsToRewrite(context_.session, read_, std::move(files));
}

}  // namespace sandur::session
