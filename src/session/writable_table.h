#pragma once

#include "session/catalogs.h"

namespace sandur::session {

class Context;

// The table, ready for a commit: one that was moved or copied first gets its new place written into its
// metadata.
iceberg::Table writableTable(Context& context, const TableName& name, iceberg::Table table);
// The same for its newest version. Throws kNotFound.
iceberg::Table writableTable(Context& context, const TableName& name);

}  // namespace sandur::session
