#pragma once

#include "formats/delta/open_table.h"

// Which tables and folders Sandur may change.
namespace sandur::delta {

// Throws kUnsupported for a shortcut, or a writer feature that Sandur lacks. Such a table
// is not checkpointed or vacuumed either.
void requireWritable(const OpenTable& table);

// For a table that is to be created. Throws kAnalysis if its folder holds files of another table, which its
// VACUUM would delete.
void requireNoOtherTable(const OpenTable& table);

}  // namespace sandur::delta
