#include "catalogs/folder/lakehouse_catalog.h"

#include <algorithm>
#include <regex>

#include "base/error.h"
#include "base/letter_case.h"
#include "catalogs/folder/data_homes.h"
#include "shortcut/shortcut.h"
#include "shortcut/tables_folder.h"
#include "storage/location.h"

namespace sandur::catalogs {
namespace {

// As Sandur, Spark and PyIceberg name their files, UUID.parquet or 00000-0-UUID.parquet.
bool isNamedByIcebergWriter(const storage::ObjectInfo& file) {
  static const std::regex kName(R"((\d{5}-\d+-)?[0-9a-f]{8}-[0-9a-f]{4}-.*\.(parquet|puffin))");
  return file.isFolder || std::regex_match(storage::nameOf(file.location), kName);
}

class LakehouseCatalog final : public iceberg::Catalog {
 public:
  LakehouseCatalog(std::shared_ptr<Catalog> catalog, CatalogHome home,
                   std::shared_ptr<const DeltaNames> deltaNames)
      : inner_(std::move(catalog)), home_(std::move(home)), deltaNames_(std::move(deltaNames)) {}

  const std::shared_ptr<storage::ObjectStore>& store() const override { return inner_->store(); }

  bool namespaceExists(const Namespace& space) override {
    return isAlias(space) || inner_->namespaceExists(withoutLakehouse(space));
  }

  std::vector<Namespace> listNamespaces(const Namespace& parent) override {
    if (!isAlias(parent)) return inner_->listNamespaces(withoutLakehouse(parent));
    return inner_->namespaceExists(parent) ? inner_->listNamespaces(parent) : std::vector<Namespace>{};
  }

  std::vector<TableIdentifier> listTables(const Namespace& space) override {
    if (!isAlias(space)) return inner_->listTables(withoutLakehouse(space));
    std::map<std::string, TableIdentifier> byName;
    for (const Namespace& each : {space, home_.defaultNamespace()}) {
      if (!inner_->namespaceExists(each)) continue;
      for (const TableIdentifier& id : inner_->listTables(each)) byName.emplace(id.name, id);
    }
    std::vector<TableIdentifier> tables;
    for (auto& [name, id] : byName) tables.push_back(std::move(id));
    return tables;
  }

  Properties namespaceProperties(const Namespace& space) override {
    const Namespace real = meant(space);
    return isAlias(space) && !inner_->namespaceExists(real) ? Properties{}
                                                            : inner_->namespaceProperties(real);
  }

  void dropNamespace(const Namespace& space) override { inner_->dropNamespace(meant(space)); }

  void createNamespace(const Namespace& space, const Properties& properties) override {
    const Namespace real = meant(space);
    requireFabricNames(real);
    inner_->createNamespace(real, properties);
    keepName();
  }

  std::optional<std::string> findFolder(const TableIdentifier& id) override {
    return inner_->findFolder(meant(id));
  }

  std::optional<iceberg::Table> findTable(const TableIdentifier& id) override {
    return inner_->findTable(meant(id));
  }

  std::string newTableLocation(const TableIdentifier& id) override {
    const TableIdentifier real = meant(id);
    std::string location = inner_->newTableLocation(real);
    requireFabricNames(real.space);
    requireFabricNames({real.name});
    storage::requireRecordable(location);
    return location;
  }

  // Fabric's SQL endpoint reads no data below Files/, and OneLake takes over Iceberg metadata below Tables/.
  // A table for which Tables/ has no free place keeps its data, and its shortcut makes copies.
  Properties newTableProperties(const TableIdentifier& id) override {
    if (!storage::isOneLake(home_.root) || home_.warehouse != storage::child(home_.root, kDefaultWarehouse))
      return {};
    const TableIdentifier real = meant(id);
    if (real.space.size() != 1) return {};
    const std::string folder = storage::normalize(newTableLocation(real));
    const shortcut::TablesFolder tables(store(), home_.root);
    const shortcut::Place place{tables.hasSchemas() ? home_.schemaOf(real.space) : "", real.name};
    if (!place.isValid()) return {};
    const std::string inTables = tables.folderOf(place);
    const std::string data = storage::child(inTables, "data");
    const bool shared = place.schema.empty() || place.schema == shortcut::kDefaultSchema;
    if (!isFreeFor(folder, inTables) || (shared && findWriterTo(*inner_, data, folder))) return {};
    return {{"write.data.path", storage::recordedForm(data)}};
  }

  std::optional<std::string> dropTable(const TableIdentifier& id, bool purge) override {
    const TableIdentifier real = meant(id);
    try {
      keepName();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kIo) throw;  // the drop may be what frees a full disk
    }
    return inner_->dropTable(real, purge);
  }

  iceberg::CommitResult commit(const TableIdentifier& id,
                               const std::vector<iceberg::Requirement>& requirements,
                               const iceberg::Updates& updates) override {
    const auto creates = [](const auto& each) { return each.kind == iceberg::Requirement::Kind::kCreate; };
    if (std::ranges::any_of(requirements, creates) && !tableExists(id)) {
      refuseDeltaNamesake(id, updates);
      refuseAnothersHome(updates);
    }
    keepName();
    return inner_->commit(meant(id), requirements, updates);
  }

 private:
  // `dbo`, or `LAKEHOUSE.dbo` as Fabric's notebooks have it.
  bool isAlias(const Namespace& space) const {
    if (space.empty() || space.size() > 2 || !equalsIgnoreCase(space.back(), shortcut::kDefaultSchema))
      return false;
    return space.size() == 1 || foldCase(space.front()) == foldCase(home_.name->get());
  }

  // LAKEHOUSE.SCHEMA is a schema that exists, unless the lakehouse's own namespace holds something of that
  // name.
  Namespace withoutLakehouse(const Namespace& space) const {
    if (space.size() != 2 || foldCase(space.front()) != foldCase(home_.name->get())) return space;
    const Namespace schema{space.back()};
    const bool isSchema = inner_->namespaceExists(schema) && !inner_->namespaceExists(space) &&
                          !inner_->tableExists({{space.front()}, space.back()});
    return isSchema ? schema : space;
  }

  // Another engine can make a folder that is called dbo, and what that holds stays within reach.
  Namespace meant(const Namespace& space) const {
    if (!isAlias(space)) return withoutLakehouse(space);
    return inner_->namespaceExists(space) ? space : home_.defaultNamespace();
  }

  TableIdentifier meant(const TableIdentifier& id) const {
    if (!isAlias(id.space)) return {withoutLakehouse(id.space), id.name};
    if (inner_->tableExists(id)) return id;
    const TableIdentifier inFolder{{id.space.back()}, id.name};
    return id != inFolder && inner_->tableExists(inFolder)
               ? inFolder
               : TableIdentifier{home_.defaultNamespace(), id.name};
  }

  void keepName() const {
    if (storage::isWithin(home_.root, home_.warehouse)) home_.name->keep();
  }

  void requireFabricNames(const std::vector<std::string>& names) const {
    if (storage::isOneLake(home_.warehouse)) std::ranges::for_each(names, shortcut::requireFabricName);
  }

  // What a table of this name left when another engine dropped it is no obstacle.
  bool isFreeFor(const std::string& tableFolder, const std::string& inTables) const {
    const std::vector<storage::ObjectInfo> held = store()->list(inTables);
    const auto isLeftover = [&](const storage::ObjectInfo& entry) {
      return storage::nameOf(entry.location) == "data" && entry.isFolder &&
             std::ranges::all_of(store()->list(entry.location, {.recursive = true}), isNamedByIcebergWriter);
    };
    if (std::ranges::all_of(held, isLeftover)) return true;
    const std::optional<shortcut::Record> record = shortcut::readRecord(*store(), inTables);
    return record && shortcut::Shortcut{"", inTables, *record}.source() == tableFolder;
  }

  void refuseDeltaNamesake(const TableIdentifier& id, const iceberg::Updates& updates) const {
    const auto marks = [](const iceberg::Update& update) {
      const auto* set = std::get_if<iceberg::update::SetProperties>(&update);
      return set != nullptr && marksReverseShortcut(set->properties);
    };
    if (!deltaNames_ || std::ranges::any_of(updates, marks)) return;
    const TableIdentifier real = meant(id);
    if (!deltaNames_->find(id) && (real == id || !deltaNames_->find(real))) return;
    fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
         "Table {} already exists, USING {}. Drop it or use another name", id.toString(),
         deltaNames_->format().name());
  }

  // As when the output of SHOW CREATE TABLE is run with another name. That folder goes with its own table.
  void refuseAnothersHome(const iceberg::Updates& updates) const {
    for (const iceberg::Update& update : updates) {
      const auto* set = std::get_if<iceberg::update::SetProperties>(&update);
      if (set == nullptr || !set->properties.contains("write.data.path")) continue;
      const std::string data = storage::normalize(set->properties.at("write.data.path"));
      const std::string folder = storage::parentOf(data);
      const shortcut::TablesFolder tables(store(), home_.root);
      if (storage::nameOf(data) != "data" || !tables.placeOf(folder)) continue;
      if (tables.isDelta(folder) && !store()->stat(shortcut::recordLocation(folder))) {
        fail(ErrorCode::kAnalysis,
             "{} lies in a Delta table, and is deleted with it. Leave out write.data.path, or choose another "
             "folder",
             data);
      }
      if (const auto owner = findWriterTo(*inner_, data, "")) {
        fail(ErrorCode::kAnalysis,
             "{} holds the data of table {}, and is deleted with it. Leave out write.data.path, or choose "
             "another folder",
             data, owner->toString());
      }
    }
  }

  std::shared_ptr<Catalog> inner_;
  CatalogHome home_;
  std::shared_ptr<const DeltaNames> deltaNames_;
};

}  // namespace

std::shared_ptr<iceberg::Catalog> inLakehouse(std::shared_ptr<iceberg::Catalog> catalog, CatalogHome home,
                                              std::shared_ptr<const DeltaNames> deltaNames) {
  return std::make_shared<LakehouseCatalog>(std::move(catalog), std::move(home), std::move(deltaNames));
}

}  // namespace sandur::catalogs
