#include "catalogs/folder/mixed_catalog.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "base/letter_case.h"
#include "catalogs/folder/folder_catalog.h"

namespace sandur::catalogs {
namespace {

// Delta would keep such a property, and do nothing by it.
bool isIcebergProperty(std::string_view key) {
  constexpr std::array kStarts{"format-version",  "write.",      "commit.retry.", "commit.manifest",
                               "history.expire.", "read.split.", "gc.enabled"};
  return std::ranges::any_of(kStarts, [&](const char* start) { return key.starts_with(start); });
}

// For a new table that is Delta only because it names no format.
void refuseIcebergClauses(const TableIdentifier& id, const TableDefinition& definition) {
  const auto refuse = [&](const std::string& clause) {
    fail(ErrorCode::kUnsupported,
         "{} is for Iceberg tables, and {} would be a Delta table, since it names no format. Create it USING "
         "iceberg, or set spark.sql.sources.default=iceberg",
         clause, id.toString());
  };
  for (const ColumnTransform& by : definition.partitioning) {
    if (!by.transform.is(Transform::Kind::kIdentity) || by.column.size() > 1)
      refuse("Partitioning by " + transformText(by.transform, join(by.column, ".")));
  }
  for (const auto& [key, value] : definition.properties) {
    if (isIcebergProperty(key)) refuse("The property " + key);
  }
}

}  // namespace

Properties MixedCatalog::namespaceProperties(const Namespace& space) {
  const bool isIcebergs = usualProvider_ == kWarehouseFormat && iceberg_->namespaceExists(space);
  return isIcebergs ? iceberg_->namespaceProperties(space) : delta_->namespaceProperties(space);
}

std::vector<TableIdentifier> MixedCatalog::listTables(const Namespace& space) {
  std::vector<TableIdentifier> others = delta_->listTables(space);
  if (!iceberg_->namespaceExists(space)) return others;
  std::vector<TableIdentifier> tables = iceberg_->listTables(space);
  std::set<std::string> taken;
  for (const TableIdentifier& id : tables) taken.insert(foldCase(id.name));
  for (TableIdentifier& id : others) {
    if (!taken.contains(foldCase(id.name))) tables.push_back(std::move(id));
  }
  std::ranges::stable_sort(tables, {}, &TableIdentifier::name);
  return tables;
}

Catalog& MixedCatalog::ownerOf(const TableIdentifier& id) {
  if (delta_->isIcebergs(id) || !delta_->tableExists(id)) return *iceberg_;
  return *delta_;
}

std::optional<TableEntry> MixedCatalog::entryOf(const TableIdentifier& id) {
  std::optional<TableEntry> entry = delta_->entryOf(id);
  return entry && !delta_->isIcebergs(id) ? entry : iceberg_->entryOf(id);
}

// An Iceberg table costs no request more here than in a catalog of its own.
TablePtr MixedCatalog::find(const TableIdentifier& id) {
  TablePtr table;
  try {
    table = iceberg_->find(id);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt || &ownerOf(id) == iceberg_.get()) throw;
  }
  if (table && !marksReverseShortcut(table->properties())) return table;
  TablePtr other = delta_->find(id);
  return other ? other : table;
}

std::unique_ptr<Write> MixedCatalog::stageCreate(const TableIdentifier& id, const TableDefinition& definition,
                                                 CreateMode mode, WriteKind kind) {
  if (definition.plainFiles) return delta_->stageCreate(id, definition, mode, kind);
  const std::optional<TableEntry> existing = entryOf(id);
  const bool isPlain = existing && !isDelta(existing->format) && existing->format != kWarehouseFormat;
  TableDefinition meant = definition;
  if (meant.provider.empty()) meant.provider = existing ? existing->format : usualProvider_;
  // A reverse shortcut that has outlived its table is in no new Delta table's way.
  if (isPlain || (existing && isDelta(existing->format) != isDelta(meant.provider) &&
                  (isDelta(existing->format) || delta_->isIcebergs(id)))) {
    if (mode == CreateMode::kCreate) {
      fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
           "Table {} already exists, USING {}. Drop it or use another name", id.toString(), existing->format);
    }
    fail(ErrorCode::kAnalysis,
         "Table {} is USING {}, and cannot be replaced by one that is USING {}. Name no format to keep its "
         "own, "
         "or drop it first",
         id.toString(), existing->format, meant.provider);
  }
  if (isDelta(meant.provider)) {
    if (!existing && definition.provider.empty() && mode != CreateMode::kReplace)
      refuseIcebergClauses(id, definition);
    return delta_->stageCreate(id, meant, mode, kind);
  }
  // LAKEHOUSE.SCHEMA means a schema that only Tables/ has, too.
  const bool inSchema =
      id.space.size() == 2 && !iceberg_->namespaceExists(id.space) && delta_->namespaceExists(id.space);
  return iceberg_->stageCreate(inSchema ? TableIdentifier{{id.space.back()}, id.name} : id, meant, mode,
                               kind);
}

void MixedCatalog::purgeDropped(int64_t olderThanMillis) {
  iceberg_->purgeDropped(olderThanMillis);
  delta_->purgeDropped(olderThanMillis);
}

}  // namespace sandur::catalogs
