#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "catalogs/folder/lakehouse_catalog.h"
#include "shortcut/shortcuts.h"
#include "table/catalog.h"
#include "table/format.h"

// The catalog that needs no server: a folder for each namespace and table, laid out as Iceberg's
// HadoopCatalog does it, so that Spark can share the warehouse.
//
// It has three shells. directory_catalog.h commits by the names of metadata files, lakehouse_catalog.h adds
// the rules of a Fabric lakehouse, and this header puts both behind the Catalog interface.
namespace sandur::catalogs {

// The folder catalogs of one lakehouse, for one thread at a time. Catalogs that share a warehouse share what
// has been loaded from it.
class FolderCatalogs {
 public:
  FolderCatalogs(std::shared_ptr<const TableServices> services,
                 std::function<shortcut::Shortcuts()> shortcuts)
      : services_(std::move(services)), shortcuts_(std::move(shortcuts)) {}

  // It does no I/O. `name` begins the names of its tables.
  std::shared_ptr<Catalog> open(std::string name, CatalogHome home);
  // Whether the namespace is a folder, and not only another name for one.
  bool hasFolder(const std::string& warehouse, const Namespace& space);

 private:
  const std::shared_ptr<iceberg::Catalog>& directoryAt(const std::string& warehouse);

  std::shared_ptr<const TableServices> services_;
  std::function<shortcut::Shortcuts()> shortcuts_;
  std::map<std::string, std::shared_ptr<iceberg::Catalog>> byWarehouse_;
};

// For the REST server, whose clients send requirements and updates of their own. `catalog` is a folder
// catalog.
std::shared_ptr<iceberg::Catalog> icebergCatalogOf(const Catalog& catalog);

}  // namespace sandur::catalogs
