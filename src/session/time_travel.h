#pragma once

#include <string>

#include "session/context.h"

// The rows of an Iceberg table at the version that a FROM clause asks for.
namespace sandur::session {

// Whether `part` can follow a table's name: a metadata table, branch_NAME, tag_NAME, snapshot_id_N or
// at_timestamp_N.
bool isTableSelector(const std::string& part);

// The branch that spark.wap.branch sends the table's reads and writes to; else main.
std::string sessionBranch(const Context& context, const iceberg::TableMetadata& metadata);

// The snapshot that VERSION AS OF or TIMESTAMP AS OF names. Throws kNotFound.
const iceberg::Snapshot& snapshotAsOf(const iceberg::TableMetadata& metadata, const std::string& name,
                                      const dialect::TableRequest& request);

// `selector` may be empty.
dialect::PlanPtr readIceberg(Context& context, const iceberg::Table& table, const std::string& name,
                             const std::string& selector, const dialect::TableRequest& request);

}  // namespace sandur::session
