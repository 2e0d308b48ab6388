#pragma once

#include "iceberg/model/table.h"

namespace sandur::rest {

// What Sandur's own writers ensure by construction, and a client may not: that the version `next` names no
// place beyond the store's reach (kNotAllowed), and leaves a table that engines can read (kAnalysis). `base`
// is null for a new table.
void checkCommit(const iceberg::Table* base, const iceberg::Table& next);

}  // namespace sandur::rest
