#include "formats/iceberg/catalog/catalog.h"

#include "base/error.h"

namespace sandur::iceberg {

Table Catalog::loadTable(const TableIdentifier& id) {
  std::optional<Table> table = findTable(id);
  if (!table) {
    fail(ErrorCode::kNotFound, "TABLE_OR_VIEW_NOT_FOUND"_class,
         "Table {} not found. SHOW TABLES lists those that exist", id.toString());
  }
  return std::move(*table);
}

}  // namespace sandur::iceberg
