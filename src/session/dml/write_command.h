#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "session/statement_context.h"
#include "table/write.h"

namespace sandur::session {

// Rows on their way into a table, in one commit. INSERT, CREATE TABLE AS, a DataFrame's writer and `sandur
// import` all come to this. It holds the mode and the evolution, so no caller changes a setting to pass them.
struct WriteCommand {
  enum class Mode : uint8_t {
    kAppend,
    kOverwrite,            // all rows, or those of the partition that `partition` gives values for
    kOverwritePartitions,  // those that it has rows for
    kReplaceWhere,         // the rows that meet `condition`
  };
  // How the rows' columns find the table's, and the fields of structs each other.
  enum class Matching : uint8_t { kByPosition, kByName, kAsFrame };  // the last is by name too: column_fit.h
  enum class Evolution : uint8_t { kNone, kOfSql, kOfFrame };        // see SchemaMerge

  // As for Write::claim.
  struct Claim {
    std::string application;
    int64_t version = 0;
  };

  sql::Name table;  // it may end in branch_NAME
  dialect::PlanPtr rows;
  Properties options;          // of a DataFrame's writer: see writer_options.h
  Operation operation;         // for the table's history, which gets what this leaves out
  std::optional<Claim> claim;  // in place of that of the options

  // If set, the rows and `definition`, which has no columns, define the table. The rest is then unused.
  std::optional<sql::CreateTable::Mode> creation;
  TableDefinition definition;

  Mode mode = Mode::kAppend;
  Matching matching = Matching::kByPosition;
  std::vector<std::string> columns;  // if given, the names of the rows' columns; then it matches by name
  std::vector<sql::PartitionValue> partition;
  sql::ExprPtr condition;
  Evolution evolution = Evolution::kNone;
};

// Returns the number of rows that it added. Throws kAnalysis for columns that
// do not fit, kBadValue for a value, and what Catalog::stageCreate and Write::commit do.
int64_t run(StatementContext& context, const WriteCommand& command);

// The session's choices, for whoever builds a command.
bool overwritesDynamically(const Properties& settings);
bool mergesSchemaInInsert(const Properties& settings);

// The table's columns that rows fill by position: all but those that `partition` gives a value for.
std::vector<Field> positionalColumns(const Schema& schema, const std::vector<sql::PartitionValue>& partition);
// The values that PARTITION (a = 1) gives, by the names of the table's columns. Throws kAnalysis and
// kBadValue.
std::map<std::string, Value> staticPartition(StatementContext& context, const Table& table,
                                             const std::vector<sql::PartitionValue>& partition);
// Throws kAnalysis.
const Field& namedColumn(const Schema& schema, const std::string& name);

}  // namespace sandur::session
