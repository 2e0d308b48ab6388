// How DeltaCatalog makes tables.
#include "base/error.h"
#include "catalogs/folder/delta_catalog.h"
#include "catalogs/folder/new_table_checks.h"
#include "catalogs/folder/watched_write.h"
#include "shortcut/file_paths.h"
#include "storage/location.h"

namespace sandur::catalogs {
namespace {

[[noreturn]] void failNameIsTaken(const TableIdentifier& id) {
  fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
       "Table {} already exists. Drop it, replace it or use another name", id.toString());
}

}  // namespace

shortcut::Place DeltaCatalog::placeOfNew(const TableIdentifier& id) const {
  const std::optional<std::string> schema = names_->schemaOf(id.space);
  const bool isNested = id.space.size() > 1 && !schema;
  if (id.space.empty() || isNested) {
    fail(ErrorCode::kUnsupported, "REQUIRES_SINGLE_PART_NAMESPACE"_class,
         "{} cannot name a Delta table, which is TABLE, SCHEMA.TABLE or {}.SCHEMA.TABLE. For other "
         "namespaces, create the table USING iceberg; spark.sandur.attach.NAME attaches another lakehouse",
         shownNameOf(id), names_->home().name->get());
  }
  shortcut::Place place{schema.value_or(id.space.back()), id.name};
  if (!schema || !place.isValid()) {
    fail(ErrorCode::kInvalidArgument, "INVALID_SCHEMA_OR_RELATION_NAME"_class,
         "'{}' cannot name a table. A schema and a table are folders: together 1 to 200 bytes, without '/', "
         "'\\' or control characters, and with no dot first",
         id.toString());
  }
  if (storage::isOneLake(names_->home().root)) shortcut::requireFabricName(place.name());
  return place;
}

void DeltaCatalog::requireFreeName(const TableIdentifier& id, const std::string& folder) const {
  const std::optional<DeltaEntry> entry = names_->find(id);
  if ((entry && entry->folder != folder) || isIcebergs(id)) failNameIsTaken(id);
  // dbo.NAME and LAKEHOUSE.SCHEMA.NAME may mean another table to the warehouse than the plain name does.
  const TableIdentifier plain = names_->idOf(placeOfNew(id));
  if (plain != id && isIcebergs(plain)) failNameIsTaken(plain);
  // Iceberg's readers would find other rows under the name than Sandur.
  if (const std::string shown = sourceShownAs(plain); !shown.empty() && shown != folder &&
                                                      !shortcut::isSameFolder(shown, folder) &&
                                                      names_->format().existsAt(shown)) {
    fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
         "Table {} already exists, as a shortcut to {}. Drop the shortcut or use another name", id.toString(),
         shown);
  }
}

void DeltaCatalog::requireFreeLocation(const std::string& folder, const std::string& shownName,
                                       bool takesOtherFiles) const {
  requireFreeFolder(*names_, *warehouse_, folder, shownName,
                    takesOtherFiles ? OtherFiles::kAllowed : OtherFiles::kRefused);
  const std::optional<shortcut::Place> place = names_->tables().placeOf(folder);
  if (!place || !place->isValid()) return;
  const TableIdentifier id = names_->idOf(*place);
  try {
    requireFreeName(id, folder);
  } catch (const Error& error) {
    // The table that was asked for does not exist, so IF NOT EXISTS must not take this for it.
    if (error.code() != ErrorCode::kAlreadyExists) throw;
    fail(ErrorCode::kAnalysis,
         "Cannot create {}: a table in {} is called {}, and another table has that name. Drop that one, or "
         "choose another location",
         shownName, folder, id.toString());
  }
}

std::string DeltaCatalog::newFolder(const TableIdentifier& id) {
  std::string folder = names_->newFolder(placeOfNew(id));
  requireFreeName(id, folder);
  requireFreeFolder(*names_, *warehouse_, folder, shownNameOf(id), OtherFiles::kRefused);
  return folder;
}

std::unique_ptr<Write> DeltaCatalog::stageCreate(const TableIdentifier& id, const TableDefinition& definition,
                                                 CreateMode mode, WriteKind kind) {
  if (definition.plainFiles) return stagePlain(id, definition, mode, kind);
  const TableFormat& format = names_->format();
  if (!definition.provider.empty() && definition.provider != format.name()) {
    fail(ErrorCode::kUnsupported, "{} names a Delta table, which cannot be USING {}", shownNameOf(id),
         definition.provider);
  }
  TableDefinition meant = definition;
  if (meant.location) meant.location = names_->folderMeantBy(*meant.location);
  const std::optional<DeltaEntry> entry = mode == CreateMode::kReplace ? require(id) : names_->find(id);

  if (entry && mode != CreateMode::kCreate) {
    if (entry->fault) throw Error(*entry->fault);
    if (entry->plain)
      fail(ErrorCode::kAnalysis, "Table {} is USING {}. Drop it first", id.toString(), entry->plain->format);
    if (meant.location.value_or(entry->folder) != entry->folder) {
      fail(ErrorCode::kAnalysis, "DELTA_TABLE_LOCATION_MISMATCH"_class,
           "{} lies at {}, and not at {}. Leave out the location, or drop the table first", shownNameOf(id),
           entry->folder, *meant.location);
    }
    meant.location = entry->kind == DeltaEntry::Kind::kExternal ? std::optional(entry->folder) : std::nullopt;
    // An external table may have lost its files.
    if (!format.existsAt(entry->folder)) mode = CreateMode::kCreateOrReplace;
    return format.stageCreate(entry->folder, shownNameOf(id), meant, mode, kind);
  }
  // In Spark, a table that was saved to Tables/NAME has no name until CREATE TABLE gives it one.
  const bool namesItsFolder = entry && entry->kind == DeltaEntry::Kind::kManaged &&
                              meant.location == entry->folder && kind == WriteKind::kDefine;
  if (entry && !namesItsFolder) failNameIsTaken(id);
  if (meant.location) return stageExternal(id, std::move(meant), mode, kind);

  const std::string folder = newFolder(id);
  const auto self = shared_from_this();
  const auto before = [self, id, folder] {
    self->requireFreeName(id, folder);
    self->names_->home().name->keep();
  };
  const auto after = [self, id](const Table& /*table*/) {
    self->keepNamespace(self->names_->idOf(self->placeOfNew(id)).space);
  };
  return std::make_unique<WatchedWrite>(format.stageCreate(folder, shownNameOf(id), meant, mode, kind),
                                        before, after);
}

std::unique_ptr<Write> DeltaCatalog::stageExternal(const TableIdentifier& id, TableDefinition definition,
                                                   CreateMode mode, WriteKind kind) {
  const TableFormat& format = names_->format();
  const std::string folder = *definition.location;
  const std::string shownName = shownNameOf(id);
  const shortcut::Place place = placeOfNew(id);
  requireFreeName(id, folder);
  if (!format.existsAt(folder)) {
    if (definition.columns.empty()) {
      fail(ErrorCode::kAnalysis, "DELTA_CREATE_EXTERNAL_TABLE_WITHOUT_SCHEMA"_class,
           "There is no Delta table at {}. Check the location, give {} its columns, or make a table of "
           "Parquet files with CONVERT TO DELTA",
           folder, shownName);
    }
    requireFreeLocation(folder, shownName, mode != CreateMode::kCreate && kind != WriteKind::kDefine);
  } else if (kind == WriteKind::kDefine) {
    const TablePtr table = format.open(folder, shownName);
    requireSameDefinition(*table, definition);
    names_->home().name->keep();
    addExternal(place, *table);
    return nullptr;
  } else if (mode == CreateMode::kCreate) {
    fail(ErrorCode::kAnalysis, "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION"_class,
         "Cannot create {} from rows: {} holds a Delta table already. Replace it, or give it the name with "
         "CREATE TABLE ... LOCATION and no query",
         shownName, folder);
  }
  const auto self = shared_from_this();
  const auto before = [self, id, folder] {
    self->requireFreeName(id, folder);
    self->names_->home().name->keep();
  };
  return std::make_unique<WatchedWrite>(
      format.stageCreate(folder, shownName, definition, mode, kind), before,
      [self, place](const Table& table) { self->addExternal(place, table); });
}

void DeltaCatalog::addExternal(const shortcut::Place& place, const Table& table) {
  const TableIdentifier id = names_->idOf(place);
  if (!names_->externals().add(place, table.folder())) {
    fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
         "Table {} already exists, made just now. The one at {} stays without a name", id.toString(),
         table.folder());
  }
  keepNamespace(id.space);
  services_->committed(table);  // only now can its other side be given the same name
}

std::unique_ptr<Write> DeltaCatalog::stageCreateAt(const std::string& folder, const std::string& shownName,
                                                   TableDefinition definition, CreateMode mode,
                                                   WriteKind kind) {
  const TableFormat& format = names_->format();
  if (!definition.provider.empty() && definition.provider != format.name())
    fail(ErrorCode::kAnalysis, "{} names a Delta table, which cannot be USING {}", shownName,
         definition.provider);
  if (definition.location && names_->folderMeantBy(*definition.location) != folder) {
    fail(ErrorCode::kAnalysis, "{} has its location in its name, and cannot be at {}", shownName,
         *definition.location);
  }
  // As in Spark, rows may be saved to a folder that has other files.
  if (mode != CreateMode::kReplace && !format.existsAt(folder))
    requireFreeLocation(folder, shownName, kind != WriteKind::kDefine);
  definition.location = folder;
  return format.stageCreate(folder, shownName, definition, mode, kind);
}

}  // namespace sandur::catalogs
