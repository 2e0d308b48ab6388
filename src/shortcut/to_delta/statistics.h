#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "formats/iceberg/model/table_metadata.h"

// A shortcut declares no partitions, so its readers skip files by statistics alone.
namespace sandur::shortcut {

using StatsOf = std::function<ColumnStats(const Field& column)>;

bool canHaveStatistics(const Field& column);

// Up to 32 columns to keep statistics for, the sources of partitions first. With a `sample` of the table's
// files, only those that its writer records enough about.
std::vector<int> chooseStatsColumns(const iceberg::TableMetadata& metadata, const Schema& schema,
                                    const StatsOf& sample = {});

// A file's statistics in Delta's JSON. `columns` have their physical names. It has true bounds for all of
// them or the row count alone, because deltalake loses the rows of a file that has some.
std::string formatStatistics(int64_t rowCount, const std::vector<Field>& columns, const StatsOf& statsOf);

// The same statistics for that file with a deletion vector, or without one.
std::string withVector(std::string statistics, bool hasVector);

}  // namespace sandur::shortcut
