#pragma once

#include <memory>
#include <string>

#include "catalogs/folder/lakehouse_name.h"
#include "formats/iceberg/catalog/catalog.h"

namespace sandur::catalogs {

inline constexpr std::string_view kDefaultWarehouse = "Files/iceberg";

struct CatalogHome {
  std::string root;  // the lakehouse
  std::string warehouse;
  std::shared_ptr<LakehouseName> name;
  Namespace chosenDefault;  // by a setting; empty for none

  Namespace defaultNamespace() const;
  // The schema in Tables/ that stands for the namespace.
  std::string schemaOf(const Namespace& space) const;
};

// A catalog by the rules of a Fabric lakehouse: `dbo` names its default namespace, a write settles the
// lakehouse's name, and on OneLake a new table has a name that Fabric takes and keeps its data in Tables/.
std::shared_ptr<iceberg::Catalog> inLakehouse(std::shared_ptr<iceberg::Catalog> catalog, CatalogHome home);

}  // namespace sandur::catalogs
