#pragma once

#include "session/context.h"

// The statements that write rows. Each makes one commit, and returns no rows.
namespace sandur::session {

// Whether the session's overwrites replace only the partitions that they write.
bool overwritesDynamically(const Properties& settings);

Rows createTableAs(Context& context, const sql::CreateTable& statement);
Rows run(Context& context, const sql::Insert& statement);
Rows run(Context& context, const sql::Truncate& statement);
Rows run(Context& context, const sql::Delete& statement);
Rows run(Context& context, const sql::Update& statement);
Rows run(Context& context, const sql::Merge& statement);
// This one returns a row, with Delta's counts.
Rows run(Context& context, const sql::Restore& statement);

}  // namespace sandur::session
