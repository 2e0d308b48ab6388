#pragma once

#include <memory>
#include <string>

#include "formats/iceberg/catalog/catalog.h"
#include "table/catalog.h"
#include "table/format.h"

// Apache Iceberg, format versions 1 to 3, by format/spec.md of apache/iceberg.
//
// This header is the way in: table/ puts the rest behind the interfaces that statements use. model/ is the
// metadata file, manifest/ the lists of files and avro/ their encoding. scan/ plans a read and applies its
// deletes. commit/ turns changes into requirements and updates, which a catalog/ applies.
namespace sandur::iceberg {

std::unique_ptr<TableFormat> makeFormat(std::shared_ptr<const TableServices> services);

// Where a table is found, and where its commits go.
struct CatalogEntry {
  std::shared_ptr<const TableServices> services;
  std::shared_ptr<Catalog> catalog;  // null for a table that is opened by its path, and can only be read
  TableIdentifier id;
  std::string shownName;
};

TablePtr asTable(CatalogEntry entry, Table state);
// What lies behind a table. Throws kUnsupported for one of another format.
const Table& stateOf(const sandur::Table& table);

// As sandur::Catalog::stageCreate.
std::unique_ptr<Write> stageCreate(CatalogEntry entry, TableDefinition definition, CreateMode mode,
                                   WriteKind kind);

}  // namespace sandur::iceberg
