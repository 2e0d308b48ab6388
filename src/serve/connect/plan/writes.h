#pragma once

#include "serve/connect/plan/planner.h"

namespace sandur::connect {

// What Iceberg's writers take as a path: a name, or the path of a table in a catalog's warehouse.
sql::Name tableAt(session::StatementContext& context, const std::string& path);

// df.write
void write(const Planner& planner, const proto::WriteOperation& operation);
// df.writeTo
void write(const Planner& planner, const proto::WriteOperationV2& operation);
// df.mergeInto, in merge_into.cc.
void mergeInto(const Planner& planner, const proto::MergeIntoTableCommand& command);

}  // namespace sandur::connect
