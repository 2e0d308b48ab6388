#pragma once

#include "lakehouse/context.h"

// The statements that write rows. Each makes one commit, and returns no rows.
namespace sandur::lakehouse {

Rows createTableAs(Context& context, const sql::CreateTable& statement);
Rows run(Context& context, const sql::Insert& statement);
Rows run(Context& context, const sql::Truncate& statement);
Rows run(Context& context, const sql::Delete& statement);
Rows run(Context& context, const sql::Update& statement);
Rows run(Context& context, const sql::Merge& statement);

}  // namespace sandur::lakehouse
