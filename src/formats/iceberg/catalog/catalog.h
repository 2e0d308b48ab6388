#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/iceberg/commit/update.h"
#include "formats/iceberg/model/table.h"
#include "table/table_identifier.h"

namespace sandur::iceberg {

struct CommitResult {
  enum class Outcome : uint8_t { kSuccess, kConflict, kUnknown };

  Outcome outcome = Outcome::kSuccess;
  Table table;         // after a success
  std::string reason;  // otherwise
};

// Names for tables, and atomic commits to them. Names keep their case, and one that is not found as it is
// spelled matches in any. Thread-safe.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual const std::shared_ptr<storage::ObjectStore>& store() const = 0;

  virtual bool namespaceExists(const Namespace& space) = 0;
  // The next four throw kNotFound for a namespace that does not exist. Lists are sorted.
  virtual std::vector<Namespace> listNamespaces(const Namespace& parent) = 0;
  virtual std::vector<TableIdentifier> listTables(const Namespace& space) = 0;
  virtual Properties namespaceProperties(const Namespace& space) = 0;
  // Refuses one that is not empty.
  virtual void dropNamespace(const Namespace& space) = 0;
  // Throws kAlreadyExists.
  virtual void createNamespace(const Namespace& space, const Properties& properties) = 0;

  // In normal form. These two also find a table that cannot be loaded.
  virtual std::optional<std::string> findFolder(const TableIdentifier& id) = 0;
  bool tableExists(const TableIdentifier& id) { return findFolder(id).has_value(); }
  // The newest version, or nothing when there is no such table.
  virtual std::optional<Table> findTable(const TableIdentifier& id) = 0;
  // Like findTable, but throws kNotFound.
  Table loadTable(const TableIdentifier& id);
  // The location for a new table's metadata to record. Throws when no table can be made under this name.
  virtual std::string newTableLocation(const TableIdentifier& id) = 0;
  // What a new table of this name has unless it says otherwise.
  virtual Properties newTableProperties(const TableIdentifier& /*id*/) { return {}; }
  // Returns the folder where the table's files are kept, or nothing when they are purged.
  virtual std::optional<std::string> dropTable(const TableIdentifier& id, bool purge) = 0;

  // Applies all of the updates if the requirements hold, or none. When it throws, nothing was changed.
  virtual CommitResult commit(const TableIdentifier& id, const std::vector<Requirement>& requirements,
                              const Updates& updates) = 0;
};

}  // namespace sandur::iceberg
