#pragma once

#include <string>

#include "formats/iceberg/commit/update.h"
#include "table/json.h"

namespace sandur::rest {

// Its ids are the client's own, and only tie the spec and the order to the schema.
struct CreateRequest {
  std::string name;
  std::string location;  // may be empty
  Schema schema;
  iceberg::PartitionSpec spec;
  iceberg::SortOrder order;
  Properties properties;
  bool staged = false;
};

CreateRequest readCreateRequest(const JsonValue& json);

// The updates that make the table, with fresh ids and the defaults of CREATE TABLE.
iceberg::Updates updatesOf(const CreateRequest& request, const std::string& location);

}  // namespace sandur::rest
