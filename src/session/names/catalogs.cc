#include "session/names/catalogs.h"

#include <algorithm>
#include <set>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "base/letter_case.h"
#include "session/settings/setting_registry.h"
#include "shortcut/tables_folder.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

constexpr std::string_view kCatalogPrefix = "spark.sql.catalog.";
constexpr std::string_view kIcebergPackage = "org.apache.iceberg.spark.";

std::string catalogKey(std::string_view catalogName, std::string_view option) {
  return fmt::format("{}{}.{}", kCatalogPrefix, catalogName, option);
}

}  // namespace

sql::Name NamespaceName::parts() const {
  sql::Name parts = {catalogName};
  parts.insert(parts.end(), space.begin(), space.end());
  return parts;
}

std::string NamespaceName::suggestion() const {
  if (space.empty()) return "";
  const NamespaceName parent{catalogName, catalog, {space.begin(), space.end() - 1}};
  if (!catalog->namespaceExists(parent.space)) return parent.suggestion();
  std::vector<std::string> known;
  for (const Namespace& sibling : catalog->listNamespaces(parent.space)) known.push_back(sibling.back());
  return didYouMean(space.back(), known);
}

std::string TableName::suggestion() const {
  if (format != nullptr) return "";
  try {
    if (!catalog->namespaceExists(id.space)) {
      const std::string meant = NamespaceName{catalogName, catalog, id.space}.suggestion();
      const bool mayNameLakehouse = meant.empty() && catalogName == kSessionCatalog && id.space.size() > 1 &&
                                    !catalog->namespaceExists({id.space.front()});
      return mayNameLakehouse ? " (spark.sandur.attach.NAME attaches another lakehouse)" : meant;
    }
    std::vector<std::string> known;
    for (const TableIdentifier& table : catalog->listTables(id.space)) known.push_back(table.name);
    return didYouMean(id.name, known);
  } catch (const Error&) {
    return "";  // a user who may not list must still hear that the table is missing
  }
}

sql::Name TableName::parts() const {
  sql::Name parts = NamespaceName{catalogName, catalog, id.space}.parts();
  parts.push_back(id.name);
  return parts;
}

std::string TableName::toString() const { return sql::formatName(parts()); }

bool TableName::exists() const {
  return format != nullptr ? format->existsAt(id.name) : catalog->tableExists(id);
}

std::optional<TableEntry> TableName::entry() const {
  if (format == nullptr) return catalog->entryOf(id);
  return exists() ? std::optional(TableEntry{catalogName, id.name}) : std::nullopt;
}

TablePtr TableName::find() const {
  if (format == nullptr) return catalog->find(id);
  return exists() ? format->open(id.name, toString()) : nullptr;
}

TablePtr TableName::load() const {
  // The format knows best why a path holds no table.
  if (format != nullptr) return format->open(id.name, toString());
  TablePtr table = find();
  if (!table)
    fail(ErrorCode::kNotFound, "TABLE_OR_VIEW_NOT_FOUND"_class,
         "Table {} not found{}. SHOW TABLES lists those that exist", toString(), suggestion());
  return table;
}

Catalogs::Catalogs(const Paths& paths, std::shared_ptr<const TableServices> services,
                   const TableFormat& tablesFormat, ShortcutsOf shortcuts)
    : paths_(paths),
      root_(paths.root()),
      base_(root_),
      services_(std::move(services)),
      shortcuts_(std::move(shortcuts)),
      settings_(services_->settings),
      tablesFormat_(tablesFormat),
      folders_(services_, tablesFormat, std::bind_front(shortcuts_, root_)) {
  std::set<std::string> own = {storage::child(root_, catalogs::kDefaultWarehouse)};
  for (const auto& [catalogName, warehouse] : warehouses()) {
    if (storage::isWithin(root_, warehouse) && warehouse != root_) own.insert(warehouse);
  }
  name_ =
      std::make_shared<catalogs::LakehouseName>(services_->store, root_, std::vector(own.begin(), own.end()));
}

std::vector<std::string> Catalogs::names() const {
  std::set<std::string> names = {std::string(kSessionCatalog)};
  for (const auto& [key, value] : settings_) {
    if (key.starts_with(kCatalogPrefix)) names.insert(split(key.substr(kCatalogPrefix.size()), '.').front());
  }
  return {names.begin(), names.end()};
}

bool Catalogs::isCatalog(const std::string& name) const {
  return equalsIgnoreCase(name, kSessionCatalog) || std::ranges::count(names(), name) > 0;
}

catalogs::CatalogHome Catalogs::homeOf(const std::string& catalogName) const {
  const std::string setting = propertyOr(settings_, catalogKey(catalogName, "default-namespace"),
                                         propertyOr(settings_, "spark.sandur.defaultNamespace", ""));
  return {.root = root_, .name = name_, .chosenDefault = setting.empty() ? Namespace{} : split(setting, '.')};
}

Properties Catalogs::warehouses() const {
  Properties found;
  for (const std::string& catalogName : names()) {
    try {
      found.emplace(catalogName, warehouseOf(catalogName));
    } catch (const Error&) {
      continue;  // it is refused when a name leads to it
    }
  }
  return found;
}

Namespace Catalogs::defaultNamespace(const std::string& catalogName) const {
  return homeOf(catalogName).defaultNamespace();
}

bool Catalogs::exists(const NamespaceName& name) const {
  return foldCase(join(name.space, "/")) == foldCase(join(defaultNamespace(name.catalogName), "/")) ||
         name.catalog->namespaceExists(name.space);
}

std::string Catalogs::schemaOf(const std::string& catalogName, const Namespace& space) const {
  return homeOf(catalogName).schemaOf(space);
}

std::string Catalogs::schemaOfTableAt(const std::string& folder) {
  const std::string parent = storage::parentOf(folder);
  if (const std::string& root = paths_.lakehouseHolding(folder); root != root_) {
    const catalogs::CatalogHome& home = attachedAt(root).home;
    if (parent != home.warehouse && storage::isWithin(home.warehouse, parent))
      return home.schemaOf(split(parent.substr(home.warehouse.size() + 1), '/'));
  }
  // Several catalogs may share a warehouse, and differ in their default namespaces.
  std::optional<std::string> schema;
  for (const auto& [catalogName, warehouse] : warehouses()) {
    if (parent == warehouse || !storage::isWithin(warehouse, parent) || schema == shortcut::kDefaultSchema)
      continue;
    schema = schemaOf(catalogName, split(parent.substr(storage::child(warehouse, "x").size() - 1), '/'));
  }
  return schema.value_or(std::string(shortcut::kDefaultSchema));
}

sql::Name Catalogs::current() const {
  if (!current_.empty()) return current_;
  const std::string catalogName = propertyOr(settings_, "spark.sql.defaultCatalog", kSessionCatalog);
  return NamespaceName{catalogName, nullptr, defaultNamespace(catalogName)}.parts();
}

void Catalogs::use(const NamespaceName& name) {
  if (!exists(name)) {
    fail(ErrorCode::kNotFound, "SCHEMA_NOT_FOUND"_class,
         "Namespace {} not found{}. Make it with CREATE NAMESPACE", name.toString(), name.suggestion());
  }
  // dbo and LAKEHOUSE.SCHEMA are only other names, unless some engine has made a folder of them.
  NamespaceName meant = name;
  const bool isOwn = name.catalogName != kSessionCatalog || routeOf(name.space).root == root_;
  if (isOwn && !folders_.hasFolder(warehouseOf(name.catalogName), name.space)) {
    const Namespace usual = defaultNamespace(name.catalogName);
    const bool isDefault = schemaOf(name.catalogName, name.space) == shortcut::kDefaultSchema ||
                           equalsIgnoreCase(name.space.back(), shortcut::kDefaultSchema);
    meant.space = isDefault ? usual : Namespace{name.space.back()};
  }
  current_ = meant.parts();
}

std::string Catalogs::warehouseOf(const std::string& catalogName) const {
  if (!isCatalog(catalogName)) {
    fail(ErrorCode::kNotFound, "CATALOG_NOT_FOUND"_class,
         "Catalog {} not found. Define it with {}=hadoop and {}", catalogName,
         catalogKey(catalogName, "type"), catalogKey(catalogName, "warehouse"));
  }
  const auto option = [&](std::string_view name, std::string_view fallback) {
    return propertyOr(settings_, catalogKey(catalogName, name), fallback);
  };
  const std::string plugin = propertyOr(settings_, std::string(kCatalogPrefix) + catalogName, "");
  const bool isIceberg = plugin.empty() || plugin.starts_with(kIcebergPackage);
  const bool isSession = catalogName == kSessionCatalog;
  const std::string type = option("catalog-impl", option("type", isIceberg || isSession ? "hadoop" : plugin));
  if (!equalsIgnoreCase(type, "hadoop") && type != "org.apache.iceberg.hadoop.HadoopCatalog") {
    fail(ErrorCode::kUnsupported,
         "Catalog {} is of type '{}', which is not supported. Use type hadoop, or read its tables by path: "
         "iceberg.`folder`",
         catalogName, type);
  }
  const std::string warehouse = option("warehouse", isSession ? catalogs::kDefaultWarehouse : "");
  if (warehouse.empty()) {
    fail(ErrorCode::kInvalidArgument, "Catalog {} has no warehouse. Set {}", catalogName,
         catalogKey(catalogName, "warehouse"));
  }
  return paths_.translate(warehouse, root_);
}

NamespaceName Catalogs::rootOf(const std::string& catalogName) {
  std::string name =
      equalsIgnoreCase(catalogName, kSessionCatalog) ? std::string(kSessionCatalog) : catalogName;
  const std::string warehouse = warehouseOf(name);
  catalogs::CatalogHome home = homeOf(name);
  home.warehouse = warehouse;
  if (name == kSessionCatalog) return {name, folders_.openMixed(name, home, usualProvider(name)), {}};
  // Its tables are spark_catalog's too if the two share a warehouse.
  const bool isShared = warehouse == propertyOr(warehouses(), kSessionCatalog, "");
  return {name, folders_.openIceberg(name, std::move(home), isShared), {}};
}

bool Catalogs::isIcebergCatalog(const std::string& catalogName) const {
  return catalogName != kSessionCatalog || settings_.contains(catalogKey(catalogName, "type")) ||
         settings_.contains(catalogKey(catalogName, "catalog-impl")) ||
         propertyOr(settings_, std::string(kCatalogPrefix) + catalogName, "").starts_with(kIcebergPackage);
}

std::string Catalogs::usualProvider(const std::string& catalogName) const {
  return isIcebergCatalog(catalogName) ? std::string(catalogs::kWarehouseFormat)
                                       : choiceOf(settings_, "spark.sql.sources.default");
}

bool Catalogs::isLikeFabric(const std::string& catalogName) const {
  return usualProvider(catalogName) != catalogs::kWarehouseFormat;
}

NamespaceName Catalogs::resolveNamespace(const sql::Name& name) {
  const sql::Name parts = name.empty() ? current() : name;
  const bool qualified = name.empty() || isCatalog(parts.front());
  NamespaceName resolved = rootOf(qualified ? parts.front() : current().front());
  resolved.space.assign(parts.begin() + (qualified ? 1 : 0), parts.end());
  return inItsLakehouse(std::move(resolved));
}

TableName Catalogs::resolveTable(const sql::Name& name, const sql::Name& home) {
  if (name.empty()) fail(ErrorCode::kInvalidArgument, "A table's name cannot be empty");
  sql::Name parts = home.empty() ? current() : home;
  if (name.size() > 1) parts.resize(isCatalog(name.front()) ? 0 : 1);
  parts.insert(parts.end(), name.begin(), name.end());
  NamespaceName parent = rootOf(parts.front());
  parent.space.assign(parts.begin() + 1, parts.end() - 1);
  parent = inItsLakehouse(std::move(parent));
  return {std::move(parent.catalogName), std::move(parent.catalog), {std::move(parent.space), parts.back()}};
}

}  // namespace sandur::session
