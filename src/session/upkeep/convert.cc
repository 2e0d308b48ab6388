#include "base/error.h"
#include "session/names/resolver.h"
#include "session/upkeep/parquet_folder.h"
#include "session/upkeep/spelling.h"
#include "session/upkeep/upkeep.h"
#include "storage/location.h"
#include "table/plain_table.h"

namespace sandur::session {
namespace {

[[noreturn]] void failConverting(const std::string& name, std::string_view format) {
  fail(ErrorCode::kUnsupported,
       "{} is a table of the format {}, which is not converted. CALL system.create_shortcut shows it as "
       "Delta, "
       "and keeps that current",
       name, format);
}

// A table's folder also holds the files of its earlier versions, and a VACUUM there would delete its new
// ones.
void requireNoTablesFiles(const SessionState& session, const std::string& folder) {
  const std::string name = storage::nameOf(folder);
  const bool mayBePart = name == "data" || name.find('=') != std::string::npos;
  for (const auto& format : session.formats()) {
    if (format->existsAt(folder)) failConverting(folder, format->name());
    if (mayBePart && format->existsAt(storage::parentOf(folder))) {
      fail(ErrorCode::kAnalysis,
           "{} is a part of the table at {}. Use CREATE TABLE ... AS SELECT to copy its rows", folder,
           storage::parentOf(folder));
    }
  }
}

}  // namespace

Rows run(StatementContext& context, const sql::ConvertToDelta& statement) {
  SessionState& session = context.session;
  const TableFormat& format = session.tablesFormat();
  const std::optional<std::string> folder = parquetFolderIn(session, statement.source);
  if (!folder) {
    const TablePtr table = context.resolver().table(statement.source);
    if (const PlainTable* plain = asPlain(*table)) {
      if (plain->format() != "parquet") plain->refuse("CONVERT TO DELTA");
      for (const Field& column : plain->files().columns) {
        if (!column.initialDefault.isNull())
          plain->refuse("CONVERT TO DELTA after ADD COLUMN with a DEFAULT");
      }
      // From then on, the catalog gives the name to the Delta table in that folder.
      return run(context, sql::ConvertToDelta{{"parquet", plain->folder()},
                                              plain->files().partitioning(),
                                              statement.collectsStatistics});
    }
    if (table->format() != format.name()) failConverting(table->name(), table->format());
    table->schema();  // throws unless the table exists
    return {};
  }
  if (format.existsAt(*folder)) return {};
  requireNoTablesFiles(session, *folder);

  const ParquetFolder files(context, *folder, statement.partitioning);
  std::vector<std::string> partitionColumns;
  for (const Field& column : statement.partitioning) partitionColumns.push_back(column.name);
  try {
    const std::unique_ptr<Write> write =
        format.stageCreate(*folder, *folder, files.definition(), CreateMode::kCreate, WriteKind::kInsert);
    files.addTo(*write, statement.collectsStatistics);
    write->describe({.name = "CONVERT",
                     .parameters = {{"numFiles", std::to_string(files.totals().files)},
                                    {"partitionedBy", jsonListOf(partitionColumns)},
                                    {"collectStats", statement.collectsStatistics ? "true" : "false"},
                                    {"sourceFormat", "parquet"}},
                     .metrics = {{"numConvertedFiles", files.totals().files}}});
    write->commit();
  } catch (const Error& error) {
    // Another writer has converted it.
    if (error.code() != ErrorCode::kAlreadyExists || !format.existsAt(*folder)) throw;
  }
  return {};
}

}  // namespace sandur::session
