#include "catalogs/folder/folder_catalog.h"

#include "base/error.h"
#include "catalogs/folder/directory_catalog.h"
#include "catalogs/folder/drop_table.h"
#include "formats/iceberg/table/iceberg_format.h"
#include "sql/ast.h"
#include "storage/location.h"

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

  TablePtr find(const TableIdentifier& id) override {
    std::optional<iceberg::Table> table = inner_->findTable(id);
    return table ? iceberg::asTable(entryOf(id), std::move(*table)) : nullptr;
  }

  std::unique_ptr<Write> stageCreate(const TableIdentifier& id, const TableDefinition& definition,
                                     CreateMode mode, WriteKind kind) override {
    TableDefinition meant = definition;
    // In an Iceberg catalog, Spark too takes USING parquet for an Iceberg table of Parquet files.
    if (definition.provider == "parquet") {
      meant.properties.emplace("write.format.default", "parquet");
    } else if (!definition.provider.empty() && definition.provider != "iceberg") {
      fail(ErrorCode::kUnsupported,
           "USING {} is not supported. Create the table USING iceberg; system.create_shortcut shows it as "
           "Delta",
           definition.provider);
    }
    applyCatalogProperties(meant.properties, services_->settings, name_);
    std::unique_ptr<Write> write = iceberg::stageCreate(entryOf(id), std::move(meant), mode, kind);
    if (const TablePtr table = write->table();
        definition.location && definition.location != table->folder()) {
      fail(ErrorCode::kUnsupported, "In a directory catalog, table {} lives at {}. Leave out LOCATION",
           table->name(), table->folder());
    }
    return write;
  }

  void drop(const TableIdentifier& id, bool purge, const std::string& shownName) override {
    dropTable(shortcuts_(), *inner_, id, purge, shownName);
  }

  // A dropped table's folder is named TABLE-MILLIS-RANDOM. Any other is somebody else's.
  void purgeDropped(int64_t olderThanMillis) override {
    for (const storage::ObjectInfo& entry :
         services_->store->list(storage::child(warehouse_, iceberg::kDroppedFolder))) {
      const std::vector<std::string> parts = split(storage::nameOf(entry.location), '-');
      const auto millis = parts.size() > 2 ? parseNumber<int64_t>(parts[parts.size() - 2]) : std::nullopt;
      if (!entry.isFolder || !millis || *millis > olderThanMillis) continue;
      services_->checkInterrupt();
      services_->store->removeFolder(entry.location);
      services_->notice(fmt::format("Deleted the dropped table {}.", entry.location));
    }
  }

 private:
  iceberg::CatalogEntry entryOf(const TableIdentifier& id) const {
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

std::shared_ptr<Catalog> FolderCatalogs::open(std::string name, CatalogHome home) {
  const std::string warehouse = home.warehouse;
  return std::make_shared<FolderCatalog>(std::move(name), warehouse,
                                         inLakehouse(directoryAt(warehouse), std::move(home)), services_,
                                         shortcuts_);
}

bool FolderCatalogs::hasFolder(const std::string& warehouse, const Namespace& space) {
  return directoryAt(warehouse)->namespaceExists(space);
}

std::shared_ptr<iceberg::Catalog> icebergCatalogOf(const Catalog& catalog) {
  return dynamic_cast<const FolderCatalog&>(catalog).inner();
}

}  // namespace sandur::catalogs
