#pragma once

#include "formats/iceberg/commit/update.h"
#include "formats/iceberg/model/table.h"

namespace sandur::rest {

// What Sandur's own writers ensure by construction, and a client may not: that the version `next` names no
// place beyond the store's reach (kNotAllowed), and leaves a table that engines can read (kAnalysis). `base`
// is null for a new table.
void checkCommit(const iceberg::Table* base, const iceberg::Table& next);

// The races that clients send no requirement against. Throws kConflict where `updates`, which lead from
// `before` to `next`, were made for an older version and would now do harm.
void checkRaces(const iceberg::TableMetadata& before, const iceberg::TableMetadata& next,
                const iceberg::Updates& updates);

}  // namespace sandur::rest
