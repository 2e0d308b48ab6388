#include "formats/iceberg/commit/table_definition.h"

#include <algorithm>

#include "base/error.h"
#include "base/ids.h"
#include "formats/iceberg/commit/schema_change.h"
#include "formats/iceberg/commit/spec_change.h"

namespace sandur::iceberg {
namespace {

int formatVersionIn(const Properties& properties, int fallback) {
  constexpr int64_t kFarTooNew = 1000;
  return std::clamp<int64_t>(integerProperty(properties, "format-version", fallback), -1, kFarTooNew);
}

void defineTable(Updates& updates, const TableDefinition& definition, const TableMetadata* base) {
  Schema schema{.fields = definition.columns};
  int lastId = base != nullptr ? base->lastColumnId : 0;
  assignFieldIds(schema.fields, lastId, base != nullptr ? base->schema().fields : std::vector<Field>{});
  const int formatVersion = formatVersionIn(definition.properties, base != nullptr ? base->formatVersion : 2);
  PartitionSpec spec = newSpec(definition.partitioning, schema, base, formatVersion);
  updates.insert(updates.end(), {update::AddSchema{std::move(schema)}, update::SetCurrentSchema{},
                                 update::AddSpec{std::move(spec)}, update::SetDefaultSpec{},
                                 update::AddSortOrder{}, update::SetDefaultSortOrder{}});
}

}  // namespace

Updates setProperties(Properties properties) {
  Updates updates;
  if (properties.contains("format-version")) {
    updates.emplace_back(update::UpgradeFormat{formatVersionIn(properties, 0)});
    properties.erase("format-version");
  }
  updates.emplace_back(update::SetProperties{std::move(properties)});
  return updates;
}

Updates createTable(const TableDefinition& definition, const std::string& location) {
  Properties properties = definition.properties;
  // Readers take a missing codec for gzip, the default of old.
  properties.emplace("write.parquet.compression-codec", "zstd");
  Updates updates = setProperties(std::move(properties));
  updates.insert(updates.end(), {update::AssignUuid{randomUuid()}, update::SetLocation{location}});
  defineTable(updates, definition, nullptr);
  return updates;
}

Updates replaceTable(const TableMetadata& base, const TableDefinition& definition) {
  Updates updates = setProperties(definition.properties);
  updates.emplace_back(update::RemoveRef{std::string(kMainBranch)});
  defineTable(updates, definition, &base);
  return updates;
}

}  // namespace sandur::iceberg
