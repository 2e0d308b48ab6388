#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/iceberg/model/table_metadata.h"

// A table's definition, spelled as Spark shows it.
namespace sandur::session {

// As a string literal of SQL.
std::string quotedText(std::string_view text);

// Whether it is one that Spark shows but that the table does not store, such as "sort-order".
bool isDerivedProperty(std::string_view key);

// With the derived ones, and without the comment and the owner.
Properties shownProperties(const iceberg::TableMetadata& metadata);

// The fields of the default spec that are not void.
std::vector<iceberg::PartitionField> shownPartitioning(const iceberg::TableMetadata& metadata);
// "days(ts)", "bucket(4, id)".
std::string partitionText(const Schema& schema, const iceberg::PartitionField& field);

std::string createTableText(const std::string& name, const iceberg::TableMetadata& metadata);

}  // namespace sandur::session
