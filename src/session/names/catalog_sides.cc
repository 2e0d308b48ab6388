// What Catalogs knows of the tables of one format.
#include "base/error.h"
#include "catalogs/folder/attached_catalog.h"
#include "session/names/catalogs.h"
#include "storage/location.h"

namespace sandur::session {

std::string Catalogs::formatOfNew(const TableName& name, const std::string& provider) const {
  // To Iceberg's catalogs, Parquet is the format of a table's files.
  if (provider == "parquet" && name.format == nullptr &&
      (!isLikeFabric(name.catalogName) ||
       name.entry().value_or(TableEntry{}).format == catalogs::kWarehouseFormat))
    return std::string(catalogs::kWarehouseFormat);
  if (!provider.empty()) return provider;
  if (name.format != nullptr) return name.catalogName;
  if (std::dynamic_pointer_cast<catalogs::DeltaCatalog>(name.catalog))
    return std::string(tablesFormat_.name());
  const std::optional<TableEntry> entry = name.entry();
  return entry ? entry->format : usualProvider(name.catalogName);
}

sql::Name Catalogs::nameInWarehouse(const std::string& folder) const {
  const Properties all = warehouses();
  sql::Name name;
  for (const auto& [catalogName, warehouse] : all) {
    if (warehouse == folder || !storage::isWithin(warehouse, folder)) continue;
    name = split(folder.substr(storage::child(warehouse, "x").size() - 1), '/');
    name.insert(name.begin(), catalogName);
    break;
  }
  return name;
}

TableName Catalogs::icebergSideOf(const TableName& name) {
  return {name.catalogName, catalogs::icebergTablesOf(rootOf(name.catalogName).catalog), name.id};
}

std::optional<std::string> Catalogs::icebergFolderOf(const TableName& name) {
  return catalogs::icebergCatalogOf(*rootOf(name.catalogName).catalog)->findFolder(name.id);
}

std::string Catalogs::reserveIcebergFolder(const TableName& name) {
  std::optional<std::string> folder = icebergFolderOf(name);
  if (!folder)
    folder = storage::normalize(
        catalogs::icebergCatalogOf(*rootOf(name.catalogName).catalog)->newTableLocation(name.id));
  if (storage::isWithin(root_, *folder)) name_->keep();
  return std::move(*folder);
}

// They do not depend on the warehouse, which may be of a type that Sandur cannot open.
std::shared_ptr<catalogs::DeltaCatalog> Catalogs::deltaTablesOf(const std::string& root) {
  const std::string catalogName(kSessionCatalog);
  if (root != root_) return attachedAt(root).folders.openDelta(catalogName, attachedAt(root).home);
  catalogs::CatalogHome home = homeOf(catalogName);
  home.warehouse = propertyOr(warehouses(), catalogName, storage::child(root_, catalogs::kDefaultWarehouse));
  return folders_.openDelta(catalogName, home);
}

TableName Catalogs::deltaSideOf(TableIdentifier id) {
  const auto [root, prefix, rest] = routeOf(id.space);
  if (root == root_) return {std::string(kSessionCatalog), deltaTables(), std::move(id)};
  if (prefix.empty())
    fail(ErrorCode::kUnsupported, "In a view of another lakehouse, delta.NAME is not supported");
  return {std::string(kSessionCatalog),
          catalogs::attachAs(prefix, deltaTablesOf(root), attachedAt(root).home.name), std::move(id)};
}

std::string Catalogs::newDeltaFolder(const TableIdentifier& id) {
  const auto [root, prefix, rest] = routeOf(id.space);
  if (root == root_) return deltaTables()->newFolder(id);
  return deltaTablesOf(root)->newFolder(
      {rest.empty() ? attachedAt(root).home.defaultNamespace() : rest, id.name});
}

std::optional<TableIdentifier> Catalogs::nameOfDeltaTableAt(const std::string& folder) {
  return deltaTables()->names().idOfTableAt(folder);
}

std::string Catalogs::deltaFolderMeantBy(const std::string& location) {
  return deltaTablesOf(paths_.lakehouseHolding(location))->names().folderMeantBy(location);
}

Properties Catalogs::externalTables(const std::string& root) {
  Properties folders;
  for (auto& [place, folder, fault, plain] : deltaTablesOf(root)->names().externals().list("")) {
    if (!fault)
      folders[place.schema == shortcut::kDefaultSchema ? place.table : place.name()] = std::move(folder);
  }
  return folders;
}

std::unique_ptr<Write> Catalogs::stageCreate(const TableName& name, const TableDefinition& definition,
                                             CreateMode mode, WriteKind kind) {
  if (name.format == nullptr) return name.catalog->stageCreate(name.id, definition, mode, kind);
  if (name.format == &tablesFormat_)
    return deltaTablesOf(paths_.lakehouseHolding(name.id.name))
        ->stageCreateAt(name.id.name, name.toString(), definition, mode, kind);
  return name.format->stageCreate(name.id.name, name.toString(), definition, mode, kind);
}

}  // namespace sandur::session
