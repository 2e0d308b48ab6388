#pragma once

#include <string>
#include <vector>

#include "table/type.h"

// The Avro schemas that Sandur writes. manifest_writer.cc encodes their fields in the same order.
namespace sandur::iceberg {

std::string manifestSchema(int formatVersion, const std::vector<Field>& partitionFields);
std::string manifestListSchema(int formatVersion);

// The size of the fixed that holds a decimal.
size_t decimalWidth(int precision);

}  // namespace sandur::iceberg
