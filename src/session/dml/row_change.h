#pragma once

#include <memory>
#include <string>
#include <vector>

#include "session/dml/schema_merge.h"
#include "session/names/resolver.h"

namespace sandur::session {

// One statement that takes rows out of a table and perhaps puts others in. The statement says which, as a
// plan over source(); this finds them, and writes files by the table's mode.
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

  // source() and schema()
  // have the columns that `merge` adds.
  RowChange(StatementContext& context, const sql::Target& target, WriteKind kind,
            const SchemaMerge& merge = {});

  const dialect::Source& source() const { return source_; }
  const Schema& schema() const { return table_->schema(); }
  const Table& table() const { return *table_; }
  // To add more rows, and to commit.
  Write& write() { return *write_; }
  // NULL where an outer join found no target row.
  dialect::ExprPtr position() const;

  // Removes the rows that meet the condition, or all. Whole files go without being read.
  void removeWhere(const sql::Expr* condition, const dialect::AnalysisContext& analysis);
  void edit(const Edits& edits);

 private:
  class WatchedScan;
  // The positions that a data file loses.
  struct Deletion {
    FileId file = 0;
    Bitmap rows;
  };

  bool removeWholeFiles(const sql::Expr& condition, const dialect::AnalysisContext& analysis);
  std::vector<Deletion> findDeletions(const dialect::RelationPtr& edits, const Predicate& lookedFor);
  dialect::PlanPtr copyOnWrite(const std::vector<Deletion>& deletions);

  StatementContext& context_;
  std::unique_ptr<Write> write_;
  TablePtr table_;
  TableRead read_;
  std::shared_ptr<WatchedScan> watched_;
  dialect::Source source_;
};

}  // namespace sandur::session
