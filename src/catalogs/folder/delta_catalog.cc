// DeltaCatalog's namespaces and lookups. delta_creation.cc, delta_removal.cc and plain_tables.cc have the
// rest.
#include "catalogs/folder/delta_catalog.h"

#include <algorithm>

#include "base/error.h"
#include "base/letter_case.h"
#include "catalogs/folder/data_homes.h"
#include "shortcut/to_iceberg/shortcut.h"
#include "sql/ast.h"
#include "storage/location.h"

namespace sandur::catalogs {
namespace {

void requireNamespaceIn(Catalog& catalog, const Namespace& space) {
  if (catalog.namespaceExists(space)) return;
  fail(ErrorCode::kNotFound, "SCHEMA_NOT_FOUND"_class,
       "Namespace {} not found. SHOW NAMESPACES lists those that exist", join(space, "."));
}

}  // namespace

DeltaCatalog::DeltaCatalog(std::string name, std::shared_ptr<const DeltaNames> names,
                           std::shared_ptr<iceberg::Catalog> warehouse,
                           std::shared_ptr<const TableServices> services)
    : name_(std::move(name)),
      names_(std::move(names)),
      warehouse_(std::move(warehouse)),
      services_(std::move(services)) {}

bool DeltaCatalog::namespaceExists(const Namespace& space) {
  if (warehouse_->namespaceExists(space)) return true;
  const std::optional<std::string> schema = names_->schemaOf(space);
  return schema && names_->hasSchema(*schema);
}

std::vector<Namespace> DeltaCatalog::listNamespaces(const Namespace& parent) {
  if (!warehouse_->namespaceExists(parent)) {
    requireNamespaceIn(*this, parent);
    return {};
  }
  std::vector<Namespace> spaces = warehouse_->listNamespaces(parent);
  if (!parent.empty()) return spaces;
  for (Namespace& schema : names_->namespaces()) {
    const auto isSame = [&](const Namespace& known) {
      return foldCase(known.front()) == foldCase(schema.front());
    };
    if (std::ranges::none_of(spaces, isSame)) spaces.push_back(std::move(schema));
  }
  std::ranges::sort(spaces);
  return spaces;
}

Properties DeltaCatalog::namespaceProperties(const Namespace& space) {
  requireNamespaceIn(*this, space);
  const std::optional<std::string> schema = names_->schemaOf(space);
  if (!schema) return warehouse_->namespaceProperties(space);
  const shortcut::TablesFolder& tables = names_->tables();
  const bool isTop = *schema == shortcut::kDefaultSchema && !tables.hasSchemas();
  return {{"location",
           storage::recordedForm(isTop ? tables.exactFolderOf({}) : tables.folderOf({.table = *schema}))}};
}

void DeltaCatalog::createNamespace(const Namespace& space, const Properties& properties) {
  const std::optional<std::string> schema = names_->schemaOf(space);
  if (!schema) return warehouse_->createNamespace(space, properties);
  const shortcut::TablesFolder& tables = names_->tables();
  const std::string folder = tables.folderOf({.table = *schema});
  Properties others = properties;
  const auto location = others.extract("location");
  if (location && foldCase(storage::resolve(names_->home().root, location.mapped())) != foldCase(folder)) {
    fail(ErrorCode::kUnsupported,
         "The folder of schema {} is {}. Leave out its LOCATION, and give one to each table that lies "
         "elsewhere",
         *schema, folder);
  }
  if (names_->hasSchema(*schema)) {
    fail(ErrorCode::kAlreadyExists, "SCHEMA_ALREADY_EXISTS"_class,
         "Namespace {} already exists. Use IF NOT EXISTS to allow that", join(space, "."));
  }
  warehouse_->createNamespace(space, others);
  // Fabric shows a schema by its folder.
  if (tables.hasSchemas()) services_->store->makeFolder(folder);
}

void DeltaCatalog::dropNamespace(const Namespace& space) {
  const std::optional<std::string> schema = names_->schemaOf(space);
  if (!schema) return warehouse_->dropNamespace(space);
  const auto refuse = [&](const std::string& held) {
    fail(ErrorCode::kAnalysis, "SCHEMA_NOT_EMPTY"_class,
         "Namespace {} is not empty: it holds {}. Drop what it holds first", join(space, "."), held);
  };
  const bool isSchema = names_->hasSchema(*schema);
  const bool hasFolder = *schema != shortcut::kDefaultSchema && names_->tables().isSchema(*schema);
  const std::string folder = names_->tables().folderOf({.table = *schema});
  if (isSchema) {
    for (const DeltaEntry& entry : names_->list(*schema)) refuse(entry.id.name);
    for (const storage::ObjectInfo& file : services_->store->list(folder, {.recursive = true}))
      refuse(file.location);
  }
  if (!isSchema || warehouse_->namespaceExists(space)) warehouse_->dropNamespace(space);
  if (hasFolder) services_->store->pruneFolder(folder);
}

void DeltaCatalog::keepNamespace(const Namespace& space) const {
  try {
    if (!warehouse_->namespaceExists(space)) warehouse_->createNamespace(space, {});
  } catch (const Error& error) {
    // The statement has done its work, and the namespace exists for as long as it has tables.
    if (error.code() == ErrorCode::kCancelled) throw;
  }
}

std::vector<TableIdentifier> DeltaCatalog::listTables(const Namespace& space) {
  std::vector<TableIdentifier> tables;
  if (const std::optional<std::string> schema = names_->schemaOf(space)) {
    for (DeltaEntry& entry : names_->list(*schema)) tables.push_back(std::move(entry.id));
  }
  if (tables.empty()) requireNamespaceIn(*this, space);
  return tables;
}

std::optional<TableEntry> DeltaCatalog::entryOf(const TableIdentifier& id) {
  const std::optional<DeltaEntry> entry = names_->find(id);
  if (!entry) return std::nullopt;
  if (entry->plain) return TableEntry{entry->plain->format, entry->folder, entry->plain->external};
  return TableEntry{std::string(names_->format().name()), entry->folder,
                    entry->kind == DeltaEntry::Kind::kExternal};
}

TablePtr DeltaCatalog::find(const TableIdentifier& id) {
  const std::optional<DeltaEntry> entry = names_->find(id);
  if (!entry) return nullptr;
  if (entry->fault) throw Error(*entry->fault);
  if (entry->plain) {
    const auto redefine = [self = shared_from_this(), id, folder = entry->folder](const PlainFiles& files) {
      const DeltaEntry now = self->require(id);
      if (!now.plain || now.folder != folder)
        fail(ErrorCode::kConflict, "Table {} was replaced while the statement ran", id.toString());
      self->names_->externals().replace({*self->names_->schemaOf(now.id.space), now.id.name}, folder, files);
    };
    return std::make_shared<PlainTable>(shownNameOf(id), entry->folder, *entry->plain, redefine);
  }
  return names_->format().open(entry->folder, shownNameOf(id));
}

DeltaEntry DeltaCatalog::require(const TableIdentifier& id) const {
  std::optional<DeltaEntry> entry = names_->find(id);
  if (!entry)
    fail(ErrorCode::kNotFound, "TABLE_OR_VIEW_NOT_FOUND"_class,
         "Table {} not found. SHOW TABLES lists those that exist", id.toString());
  return std::move(*entry);
}

bool DeltaCatalog::isIcebergs(const TableIdentifier& id) const {
  const std::optional<std::string> folder = warehouse_->findFolder(id);
  if (!folder) return false;
  std::optional<iceberg::Table> table;
  try {
    table = warehouse_->findTable(id);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kUnsupported || error.code() == ErrorCode::kInvalidArgument) return true;
    if (error.code() != ErrorCode::kCorrupt) throw;
    table = loadLastSound(services_->store, *folder);
  }
  return !table || !marksReverseShortcut(table->metadata->properties);
}

std::string DeltaCatalog::sourceShownAs(const TableIdentifier& id) const {
  const std::optional<std::string> folder = warehouse_->findFolder(id);
  return folder ? shortcut::to_iceberg::sourceOfShortcutAt(*services_->store, *folder) : "";
}

std::string DeltaCatalog::shownNameOf(const TableIdentifier& id) const {
  sql::Name parts = {name_};
  parts.insert(parts.end(), id.space.begin(), id.space.end());
  parts.push_back(id.name);
  return sql::formatName(parts);
}

}  // namespace sandur::catalogs
