#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "formats/iceberg/catalog/catalog.h"
#include "formats/iceberg/commit/snapshot_change.h"
#include "formats/iceberg/commit/table_definition.h"

namespace sandur::iceberg {

// Changes to one table that become one commit:
//
//   Transaction transaction(catalog, id, catalog->loadTable(id));
//   ... write data files for transaction.table() ...
//   transaction.write({.added = files});
//   transaction.commit();
//
// One that ends without a commit removes the files that it was given or wrote, unless the outcome is unknown.
class Transaction {
 public:
  // Works out updates from a version of the table, and adds the files that it writes to `written` before it
  // writes them. It runs again on the newer version whenever another writer was first.
  using Step = std::function<Updates(const Table& table, std::vector<std::string>& written)>;

  // `base` is the version that the statement reads; if it was moved, see relocation.h. Refuses a table that
  // cannot be written.
  Transaction(std::shared_ptr<Catalog> catalog, TableIdentifier id, Table base);
  // A new table, which nobody sees before the commit. This and commit() throw kAlreadyExists.
  static Transaction create(std::shared_ptr<Catalog> catalog, TableIdentifier id,
                            const TableDefinition& definition);
  // Redefines and empties `base`.
  static Transaction replace(std::shared_ptr<Catalog> catalog, TableIdentifier id, Table base,
                             const TableDefinition& definition);
  Transaction(Transaction&&) noexcept;
  ~Transaction();

  // The table with the changes so far. A later change replaces what this refers to.
  const Table& table() const;

  void apply(Step step);
  void alter(std::function<Updates(const TableMetadata&)> change);
  // Makes one snapshot.
  void write(SnapshotChange change);

  // Returns the committed version. Throws kConflict when another writer's commit rules this one out, and
  // kCommitUnknown. Call it once.
  Table commit();

 private:
  struct State;
  explicit Transaction(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

// Throws kUnsupported for a table that another kind of catalog manages, or that is encrypted.
void requireWritable(const Table& table);

}  // namespace sandur::iceberg
