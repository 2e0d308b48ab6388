#pragma once

#include <memory>
#include <string>

#include "formats/iceberg/catalog/catalog.h"
#include "session/lakehouse_name.h"

namespace sandur::session {

inline constexpr std::string_view kDefaultWarehouse = "Files/iceberg";

struct CatalogHome {
  std::string root;  // the lakehouse
  std::string warehouse;
  std::shared_ptr<LakehouseName> name;
  iceberg::Namespace chosenDefault;  // by a setting; empty for none

  iceberg::Namespace defaultNamespace() const;
  // The schema in Tables/ that stands for the namespace.
  std::string schemaOf(const iceberg::Namespace& space) const;
};

// A catalog by the rules of a Fabric lakehouse: `dbo` names its default namespace, a write settles the
// lakehouse's name, and on OneLake a new table has a name that Fabric takes and keeps its data in Tables/.
std::shared_ptr<iceberg::Catalog> inLakehouse(std::shared_ptr<iceberg::Catalog> catalog, CatalogHome home);

}  // namespace sandur::session
