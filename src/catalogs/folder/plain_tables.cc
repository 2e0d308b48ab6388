// How DeltaCatalog makes tables of plain files.
#include "base/error.h"
#include "catalogs/folder/delta_catalog.h"
#include "catalogs/folder/new_table_checks.h"

namespace sandur::catalogs {

std::string DeltaCatalog::newPlainFolder(const TableIdentifier& id) const {
  std::string folder = names_->newFolder(placeOfNew(id));
  if (!services_->store->list(folder, {.recursive = true}).empty()) {
    fail(ErrorCode::kAnalysis, "LOCATION_ALREADY_EXISTS"_class,
         "Cannot create {}: the folder {} holds files. Give it as the table's LOCATION, or choose another "
         "name",
         shownNameOf(id), folder);
  }
  requireFreeFolder(*names_, *warehouse_, folder, shownNameOf(id), OtherFiles::kRefused);
  return folder;
}

std::unique_ptr<Write> DeltaCatalog::stagePlain(const TableIdentifier& id, const TableDefinition& definition,
                                                CreateMode mode, WriteKind kind) {
  const shortcut::Place place = placeOfNew(id);
  const std::optional<DeltaEntry> old = mode == CreateMode::kReplace ? require(id) : names_->find(id);
  if (mode == CreateMode::kCreate) {
    if (old)
      fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
           "Table {} already exists. Drop it or use another name", id.toString());
  } else if ((old && !old->plain) || isIcebergs(id)) {
    fail(ErrorCode::kAnalysis, "Table {} cannot be replaced by one of plain {} files. Drop it first",
         id.toString(), definition.provider);
  }
  if (!old) requireFreeName(id, "");

  const bool wasManaged = old && !old->plain->external;
  const bool staysManaged = wasManaged && definition.location.value_or(old->folder) == old->folder;
  if (wasManaged && (!staysManaged || kind == WriteKind::kDefine)) {
    fail(ErrorCode::kAnalysis, "UNSUPPORTED_FEATURE.TABLE_OPERATION"_class,
         "{} has its own files in {}, which only a query replaces there. Drop it first", shownNameOf(id),
         old->folder);
  }
  const std::string folder = staysManaged          ? old->folder
                             : definition.location ? *definition.location
                                                   : newPlainFolder(id);
  const auto table = std::make_shared<const PlainTable>(
      shownNameOf(id), folder,
      PlainFiles{definition.provider, definition.columns, definition.partitioning.size(), definition.options,
                 definition.properties, definition.location && !staysManaged, definition.rules});

  return namingOf(table, [self = shared_from_this(), table, id, place, replaces = old.has_value()] {
    const DeltaNames& names = *self->names_;
    if (!replaces) self->requireFreeName(id, "");
    names.home().name->keep();
    if (!table->files().external) self->services_->store->makeFolder(table->folder());
    if (replaces) {
      names.externals().replace(place, table->folder(), table->files());
    } else if (!names.externals().add(place, table->folder(), table->files())) {
      fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
           "Table {} already exists, made just now", id.toString());
    }
    self->keepNamespace(names.idOf(place).space);
  });
}

}  // namespace sandur::catalogs
