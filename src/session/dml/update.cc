// DELETE, TRUNCATE and UPDATE, each as a RowChange.

#include "base/error.h"
#include "session/dml/assignments.h"
#include "session/dml/change_report.h"
#include "session/dml/dml.h"
#include "session/dml/leading_tables.h"
#include "session/dml/writer_options.h"
#include "session/files/plain_partitions.h"

namespace sandur::session {

Rows run(StatementContext& context, const sql::Truncate& statement) {
  const WriteTarget target = context.resolver().target(statement.table);
  if (const PlainTable* plain = asPlain(*target.table)) {
    truncatePlainTable(context, *plain, statement.partition);
    return {};
  }
  if (!statement.partition.empty()) {
    fail(ErrorCode::kUnsupported, "INVALID_PARTITION_OPERATION.PARTITION_MANAGEMENT_IS_UNSUPPORTED"_class,
         "TRUNCATE TABLE with PARTITION is not supported for {}; use DELETE FROM", target.table->name());
  }
  const std::unique_ptr<Write> write = target.table->begin({WriteKind::kDelete, target.branch});
  write->removeAll();
  write->describe({.name = "TRUNCATE"});
  write->commit();
  return {};
}

Rows run(StatementContext& context, const sql::Delete& statement) {
  RowChange change(context, statement.target, WriteKind::kDelete);
  LeadingTables tables(context, statement.target.with);
  const dialect::AnalysisContext analysis = tables.analysis();
  const RowChange::Counts& counts = change.counts();
  if (claimWrite(context.session, change.write())) {
    change.removeWhere(statement.where.get(), analysis);
    change.commit({"DELETE",
                   {{"predicate",
                     predicateParameter(change, statement.where.get(), change.source().columns, analysis)}},
                   {{"numDeletedRows", counts.removed}, {"numCopiedRows", counts.copied}}});
  }
  return countsRow(change, {{"num_affected_rows", counts.removed}});
}

Rows run(StatementContext& context, const sql::Update& statement) {
  RowChange change(context, statement.target, WriteKind::kUpdate);
  LeadingTables tables(context, statement.target.with);
  const dialect::AnalysisContext analysis = tables.analysis();
  const auto& [all, columns] = change.source();
  const auto values = analyzeAssignments(statement.assignments, change.rules(), columns, columns, analysis);
  const RowChange::Counts& counts = change.counts();
  if (claimWrite(context.session, change.write())) {
    change.edit({.rows = statement.where ? dialect::filter(all, dialect::analyzeCondition(*statement.where,
                                                                                          columns, analysis))
                                         : all,
                 .values = assignedRow(change.rules(), values, change.currentRow())});
    change.commit({"UPDATE",
                   {{"predicate", predicateParameter(change, statement.where.get(), columns, analysis)}},
                   {{"numUpdatedRows", counts.removed}, {"numCopiedRows", counts.copied}}});
  }
  return countsRow(change, {{"num_affected_rows", counts.removed}});
}

}  // namespace sandur::session
