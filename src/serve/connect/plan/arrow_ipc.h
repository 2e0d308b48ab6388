#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "session/statement_context.h"

// Rows as Arrow IPC streams, which is how they cross the wire.
namespace sandur::connect {

// The streams have one schema.
dialect::RelationPtr readIpc(session::StatementContext& context,
                             const std::vector<std::string_view>& streams);

int64_t countIpcRows(const std::vector<std::string_view>& streams);

// Runs the plan, and gives each batch as a stream of its own: at least one, unless there is no column.
void writeIpc(session::StatementContext& context, const dialect::PlanPtr& plan,
              const std::function<void(std::string stream, int64_t rows)>& onBatch);

}  // namespace sandur::connect
