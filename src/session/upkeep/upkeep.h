#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "session/commands/procedures.h"
#include "table/upkeep.h"
#include "table/write.h"

// Keeping a table fast and small, in any format. No file is deleted that a shortcut still needs.
namespace sandur::session {

struct Compaction {
  std::optional<std::vector<SortColumn>> order;  // in place of the table's
  bool needsOrder = false;                       // whether a table without one is refused
  std::optional<std::string> where;              // a condition in SQL: only files that may hold such rows
  Properties options;                            // of rewrite_data_files
};

struct Compacted {
  FileTotals removed;
  int64_t addedFiles = 0;
  int64_t removedDeleteFiles = 0;
};

// Rewrites the data files that are worth it, in one commit or none.
Compacted compactDataFiles(StatementContext& context, const Table& table, const Compaction& compaction);

// In milliseconds since 1970.
int64_t daysAgo(int64_t days);

inline constexpr size_t kDeletingThreads = 8;

struct Expired {
  int64_t versions = 0;
  std::vector<int64_t> deletedFiles;  // for each FileRole
};

// Expires versions, and deletes the files that only those needed. Failing at that is a notice, since the
// commit stands. `importedToo` lets it delete files that the table did not write.
Expired expireVersions(SessionState& session, const TableName& name, const ExpiryRequest& request,
                       bool importedToo = false, size_t threads = kDeletingThreads);

// Returns their locations. It deletes with this many threads, and for 0 changes nothing.
std::vector<std::string> removeOrphans(SessionState& session, const TableName& name,
                                       const OrphanSearch& search, size_t threads = kDeletingThreads);

// Returns a row, with Delta's counts.
Rows run(StatementContext& context, const sql::Restore& statement);

std::vector<Procedure> compactionProcedures();
std::vector<Procedure> cleanupProcedures();
Procedure addFilesProcedure();
Procedure maintainProcedure();

}  // namespace sandur::session
