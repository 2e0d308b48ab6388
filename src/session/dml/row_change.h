#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/iceberg/commit/transaction.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "session/dml/schema_merge.h"
#include "session/resolver.h"

namespace sandur::session {

// One statement that takes rows out of a table and perhaps puts others in. The statement says which, as a
// plan over source(); this finds them, writes files by the table's mode, and commits.
class RowChange {
 public:
  // What to do for each row of `rows`. The expressions are over its columns, and a null one is not needed.
  struct Edits {
    dialect::PlanPtr rows;
    dialect::ExprPtr removes;              // whether the target row goes; always if null
    dialect::ExprPtr matchesOnce;          // whether this must be the only such row for its target row
    dialect::ExprPtr adds;                 // whether `values` are written; always if null
    std::vector<dialect::ExprPtr> values;  // a new row, in the types of source(); empty when none is written
  };

  // `command` is "delete", "update" or "merge", as the table's properties spell it. source() and schema()
  // have the columns that `merge` adds.
  RowChange(Context& context, const sql::Target& target, std::string command, const SchemaMerge& merge = {});
  ~RowChange();

  const dialect::Source& source() const { return source_; }
  const Schema& schema() const { return scan_->schema(); }
  const iceberg::Table& table() const { return scan_->table(); }
  // NULL where an outer join found no target row.
  dialect::ExprPtr position() const;

  // Removes the rows that meet the condition, or all. Whole files go without being read.
  void removeWhere(const sql::Expr* condition, const dialect::AnalysisContext& analysis);
  void edit(const Edits& edits);
  void append(const dialect::PlanPtr& rows);
  void commit();

 private:
  class WatchedScan;
  // A data file that loses rows, and their positions.
  struct Loss {
    iceberg::ScanTask task;
    Bitmap rows;
  };

  bool removeWholeFiles(const sql::Expr& condition, const dialect::AnalysisContext& analysis);
  std::vector<Loss> findLosses(const dialect::RelationPtr& edits);
  dialect::PlanPtr copyOnWrite(const std::vector<Loss>& losses);
  void mergeOnRead(const std::vector<Loss>& losses, const dialect::RelationPtr& edits);
  void addFiles(std::vector<iceberg::DataFile> files);

  Context& context_;
  std::string command_;
  WriteTarget target_;
  iceberg::Transaction transaction_;
  bool lineage_;
  std::shared_ptr<iceberg::IcebergScan> scan_;
  std::shared_ptr<WatchedScan> watched_;
  dialect::Source source_;
  iceberg::SnapshotChange change_;
};

}  // namespace sandur::session
