#pragma once

#include <optional>
#include <string>
#include <vector>

#include "session/statement_context.h"
#include "table/plain_table.h"

// The partitions of a table of plain files. One exists while its folder holds a file, which for an empty one
// is a hidden marker.
namespace sandur::session {

// The folders, such as "year=2024/city=Oslo", of those that have the values of `spec`. Sorted.
std::vector<std::string> plainPartitions(StatementContext& context, const PlainTable& table,
                                         const std::vector<sql::PartitionValue>& spec);

// The folder of the one that `spec` names in full. Throws kAnalysis, and kNotFound.
std::string requirePartition(StatementContext& context, const PlainTable& table,
                             const std::vector<sql::PartitionValue>& spec);

// As in Spark, the partitions stay.
void truncatePlainTable(StatementContext& context, const PlainTable& table,
                        const std::vector<sql::PartitionValue>& spec);

Rows run(StatementContext& context, const sql::AlterPartitions& statement);

}  // namespace sandur::session
