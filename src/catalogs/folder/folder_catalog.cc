#include "catalogs/folder/folder_catalog.h"

#include "base/error.h"
#include "catalogs/folder/directory_catalog.h"
#include "catalogs/folder/drop_table.h"
#include "catalogs/folder/dropped_tables.h"
#include "catalogs/folder/lakehouse_catalog.h"
#include "catalogs/folder/mixed_catalog.h"
#include "formats/iceberg/table/iceberg_format.h"
#include "sql/ast.h"

namespace sandur::catalogs {
namespace {

// Spark's catalog options give new tables their defaults, and can overrule the statement.
void applyCatalogProperties(Properties& properties, const Properties& settings,
                            const std::string& catalogName) {
  const std::string defaults = fmt::format("spark.sql.catalog.{}.table-default.", catalogName);
  const std::string overrides = fmt::format("spark.sql.catalog.{}.table-override.", catalogName);
  for (const auto& [key, value] : settings) {
    if (key.starts_with(defaults)) properties.emplace(key.substr(defaults.size()), value);
    if (key.starts_with(overrides)) properties[key.substr(overrides.size())] = value;
  }
}

class FolderCatalog final : public Catalog {
 public:
  FolderCatalog(std::string name, std::string warehouse, std::shared_ptr<iceberg::Catalog> inner,
                std::shared_ptr<const TableServices> services, std::function<shortcut::Shortcuts()> shortcuts)
      : name_(std::move(name)),
        warehouse_(std::move(warehouse)),
        inner_(std::move(inner)),
        services_(std::move(services)),
        shortcuts_(std::move(shortcuts)) {}

  const std::shared_ptr<iceberg::Catalog>& inner() const { return inner_; }

  bool namespaceExists(const Namespace& space) override { return inner_->namespaceExists(space); }
  std::vector<Namespace> listNamespaces(const Namespace& parent) override {
    return inner_->listNamespaces(parent);
  }
  Properties namespaceProperties(const Namespace& space) override {
    return inner_->namespaceProperties(space);
  }
  void createNamespace(const Namespace& space, const Properties& properties) override {
    inner_->createNamespace(space, properties);
  }
  void dropNamespace(const Namespace& space) override { inner_->dropNamespace(space); }
  std::vector<TableIdentifier> listTables(const Namespace& space) override {
    return inner_->listTables(space);
  }
  bool tableExists(const TableIdentifier& id) override { return inner_->tableExists(id); }

  std::optional<TableEntry> entryOf(const TableIdentifier& id) override {
    std::optional<std::string> folder = inner_->findFolder(id);
    if (!folder) return std::nullopt;
    return TableEntry{std::string(kWarehouseFormat), std::move(*folder)};
  }

  TablePtr find(const TableIdentifier& id) override {
    std::optional<iceberg::Table> table = inner_->findTable(id);
    return table ? iceberg::asTable(placeOf(id), std::move(*table)) : nullptr;
  }

  std::unique_ptr<Write> stageCreate(const TableIdentifier& id, const TableDefinition& definition,
                                     CreateMode mode, WriteKind kind) override {
    TableDefinition meant = definition;
    if (!definition.provider.empty() && definition.provider != kWarehouseFormat &&
        definition.provider != "parquet") {
      fail(ErrorCode::kUnsupported,
           "USING {} is not supported in catalog {}. Create the table USING iceberg, or USING delta or "
           "parquet in spark_catalog",
           definition.provider, name_);
    }
    if (definition.columns.empty()) {
      fail(ErrorCode::kAnalysis,
           "Table {} needs columns. Only a table that is USING delta takes them from its LOCATION",
           id.toString());
    }
    if (definition.provider == "parquet") meant.properties.emplace("write.format.default", "parquet");
    applyCatalogProperties(meant.properties, services_->settings, name_);
    std::unique_ptr<Write> write = iceberg::stageCreate(placeOf(id), std::move(meant), mode, kind);
    if (const TablePtr table = write->table();
        definition.location && definition.location != table->folder()) {
      fail(ErrorCode::kUnsupported, "In a directory catalog, table {} lives at {}. Leave out LOCATION",
           table->name(), table->folder());
    }
    return write;
  }

  void rename(const TableIdentifier& from, const TableIdentifier& /*to*/) override {
    inner_->loadTable(from);
    fail(ErrorCode::kUnsupported,
         "Renaming a table is not supported in a directory catalog, where its name is its folder. Copy it "
         "with CREATE TABLE AS");
  }

  void drop(const TableIdentifier& id, bool purge, const std::string& shownName) override {
    dropTable(shortcuts_(), *inner_, id, purge, shownName);
  }

  void purgeDropped(int64_t olderThanMillis) override {
    purgeDroppedIn(*services_, warehouse_, olderThanMillis);
  }

 private:
  iceberg::CatalogEntry placeOf(const TableIdentifier& id) const {
    sql::Name parts = {name_};
    parts.insert(parts.end(), id.space.begin(), id.space.end());
    parts.push_back(id.name);
    return {services_, inner_, id, sql::formatName(parts)};
  }

  std::string name_;
  std::string warehouse_;
  std::shared_ptr<iceberg::Catalog> inner_;
  std::shared_ptr<const TableServices> services_;
  std::function<shortcut::Shortcuts()> shortcuts_;
};

}  // namespace

const std::shared_ptr<iceberg::Catalog>& FolderCatalogs::directoryAt(const std::string& warehouse) {
  std::shared_ptr<iceberg::Catalog>& catalog = byWarehouse_[warehouse];
  if (!catalog) catalog = iceberg::openDirectoryCatalog(services_->store, warehouse);
  return catalog;
}

std::shared_ptr<const DeltaNames> FolderCatalogs::deltaNamesOf(const CatalogHome& home) const {
  return std::make_shared<DeltaNames>(services_->store, tablesFormat_, home, shortcuts_);
}

std::shared_ptr<Catalog> FolderCatalogs::openIceberg(std::string name, CatalogHome home, bool besideDelta) {
  const std::string warehouse = home.warehouse;
  std::shared_ptr<const DeltaNames> deltaNames = besideDelta ? deltaNamesOf(home) : nullptr;
  return std::make_shared<FolderCatalog>(
      std::move(name), warehouse, inLakehouse(directoryAt(warehouse), std::move(home), std::move(deltaNames)),
      services_, shortcuts_);
}

std::shared_ptr<DeltaCatalog> FolderCatalogs::openDelta(std::string name, const CatalogHome& home) {
  return std::make_shared<DeltaCatalog>(std::move(name), deltaNamesOf(home),
                                        inLakehouse(directoryAt(home.warehouse), home, nullptr), services_);
}

std::shared_ptr<Catalog> FolderCatalogs::openMixed(const std::string& name, const CatalogHome& home,
                                                   std::string usualProvider) {
  return std::make_shared<MixedCatalog>(openIceberg(name, home, true), openDelta(name, home),
                                        std::move(usualProvider));
}

bool FolderCatalogs::hasFolder(const std::string& warehouse, const Namespace& space) {
  return directoryAt(warehouse)->namespaceExists(space);
}

std::shared_ptr<Catalog> icebergTablesOf(const std::shared_ptr<Catalog>& catalog) {
  const auto* mixed = dynamic_cast<const MixedCatalog*>(catalog.get());
  return mixed != nullptr ? mixed->icebergTables() : catalog;
}

std::shared_ptr<iceberg::Catalog> icebergCatalogOf(const Catalog& catalog) {
  const auto* mixed = dynamic_cast<const MixedCatalog*>(&catalog);
  return dynamic_cast<const FolderCatalog&>(mixed != nullptr ? *mixed->icebergTables() : catalog).inner();
}

}  // namespace sandur::catalogs
