#pragma once

#include "formats/iceberg/commit/update.h"

// Bringing back an earlier state of a table, with the definition that it had.
namespace sandur::iceberg {

// Makes the snapshot current, with the schema, partitioning and order of its day. If a replacement followed
// it, they are those that were replaced.
Updates restoreSnapshot(const Table& table, const Snapshot& snapshot);

// Whether a REPLACE TABLE lies between the snapshot and the current state. The current schema may then have
// none of its columns, so it can only be brought back by restoreSnapshot.
bool isAcrossReplacement(const TableMetadata& metadata, const Snapshot& snapshot);

// Whether rows that were written with `schema`, on top of `snapshot` if there is one, have lost columns to a
// REPLACE TABLE, and would read as NULL.
bool columnsWereReplaced(const TableMetadata& metadata, const Schema& schema, const Snapshot* snapshot);

// Throws kAnalysis if that is so for the snapshot's rows, which are about to enter the main branch.
void requireCurrentColumns(const TableMetadata& metadata, const Snapshot& snapshot);

}  // namespace sandur::iceberg
