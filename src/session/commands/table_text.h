#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "table/table.h"

// A table's definition, spelled as Spark shows it.
namespace sandur::session {

// As a string literal of SQL.
std::string quotedText(std::string_view text);
// As CREATE TABLE takes it.
std::string typeDeclaration(const Type& type);
// Without the values that Spark hides, which it tells by words such as password, token and url.
Properties redacted(Properties properties);
// With its line's end, or empty.
std::string propertiesClause(const Properties& properties);

// The terms that are not void.
std::vector<PartitionTerm> shownPartitioning(const Table& table);
// "days(ts)", "bucket(4, id)".
std::string partitionText(const Schema& schema, const PartitionTerm& term);

std::string createTableText(const Table& table, bool withLocation);

}  // namespace sandur::session
