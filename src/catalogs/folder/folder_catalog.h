#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "catalogs/folder/delta_catalog.h"
#include "shortcut/shortcuts.h"
#include "table/catalog.h"
#include "table/format.h"

// The catalogs that need no server. Iceberg tables have a folder for each namespace and table, laid out as
// Iceberg's HadoopCatalog does it, so that Spark can share the warehouse. Delta tables lie where Fabric has
// them.
//
// For Iceberg, directory_catalog.h commits by the names of metadata files, lakehouse_catalog.h adds the rules
// of a Fabric lakehouse, and this header puts both behind the Catalog interface. For Delta, delta_names.h
// finds the tables and delta_catalog.h makes and drops them. mixed_catalog.h gives the two one set of names.
namespace sandur::catalogs {

// The folder catalogs of one lakehouse, for one thread at a time. Catalogs that share a warehouse share what
// has been loaded from it.
class FolderCatalogs {
 public:
  // `tablesFormat` is Delta, and must outlive them.
  FolderCatalogs(std::shared_ptr<const TableServices> services, const TableFormat& tablesFormat,
                 std::function<shortcut::Shortcuts()> shortcuts)
      : services_(std::move(services)), tablesFormat_(tablesFormat), shortcuts_(std::move(shortcuts)) {}

  // These three do no I/O. `name` begins the names of the catalog's tables.

  // With `besideDelta`, it gives no table the name of one of the lakehouse's Delta tables.
  std::shared_ptr<Catalog> openIceberg(std::string name, CatalogHome home, bool besideDelta);
  std::shared_ptr<DeltaCatalog> openDelta(std::string name, const CatalogHome& home);
  std::shared_ptr<Catalog> openMixed(const std::string& name, const CatalogHome& home,
                                     std::string usualProvider);

  // Whether the namespace is a folder, and not only another name for one.
  bool hasFolder(const std::string& warehouse, const Namespace& space);

 private:
  const std::shared_ptr<iceberg::Catalog>& directoryAt(const std::string& warehouse);
  std::shared_ptr<const DeltaNames> deltaNamesOf(const CatalogHome& home) const;

  std::shared_ptr<const TableServices> services_;
  const TableFormat& tablesFormat_;
  std::function<shortcut::Shortcuts()> shortcuts_;
  std::map<std::string, std::shared_ptr<iceberg::Catalog>> byWarehouse_;
};

// The next two take what openIceberg or openMixed gave.

// Its Iceberg tables alone, reverse shortcuts among them.
std::shared_ptr<Catalog> icebergTablesOf(const std::shared_ptr<Catalog>& catalog);
// For the REST server, whose clients send requirements and updates of their own.
std::shared_ptr<iceberg::Catalog> icebergCatalogOf(const Catalog& catalog);

// The one format of every catalog but the lakehouse's own.
inline constexpr std::string_view kWarehouseFormat = "iceberg";

}  // namespace sandur::catalogs
