#include "base/error.h"
#include "session/names/resolver.h"
#include "session/names/table_reading.h"
#include "session/upkeep/upkeep.h"

namespace sandur::session {

Rows run(StatementContext& context, const sql::Restore& statement) {
  dialect::TableRequest request{statement.table};
  if (statement.table.version) request.version = statement.table.version->value;
  if (statement.table.timestamp) {
    const Value time = context.constantAs(*statement.table.timestamp, Type::of(TypeKind::kTimestampTz));
    if (time.isNull())
      fail(ErrorCode::kAnalysis, "TIMESTAMP AS OF needs a time, such as '2024-01-31 09:00:00'");
    request.timestampMicros = time.asInt();
  }
  const WriteTarget target = context.resolver().target(statement.table.name);
  const auto [table, removed, restored] = target.table->upkeep()->restore(versionOf(request), target.branch);

  const auto files = [](const std::optional<FileTotals>& totals) {
    return totals ? Value::ofInt(totals->files) : Value{};
  };
  const auto bytes = [](const std::optional<FileTotals>& totals) {
    return totals ? Value::ofInt(totals->bytes) : Value{};
  };
  Rows result{.rows = {{bytes(table), files(table), files(removed), files(restored), bytes(removed),
                        bytes(restored)}}};
  for (const char* name : {"table_size_after_restore", "num_of_files_after_restore", "num_removed_files",
                           "num_restored_files", "removed_files_size", "restored_files_size"})
    result.columns.push_back(optionalField(name, "bigint"));
  return result;
}

}  // namespace sandur::session
