#pragma once

#include "serve/connect/plan/frame.h"
#include "serve/connect/protocol.h"

// The engine spreads its work by itself, so repartition and coalesce only decide spark_partition_id().
namespace sandur::connect {

inline bool isPartitionId(const proto::Expression::UnresolvedFunction& call) {
  return call.function_name() == "spark_partition_id" && call.arguments().empty();
}

// Spark's number after a repartition by columns or by id. After one by a count alone, the rows take turns,
// and ranges have about as many rows each.
sql::ExprPtr partitionIdOf(const Frame& frame);

}  // namespace sandur::connect
