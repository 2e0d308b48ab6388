#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "catalogs/folder/folder_catalog.h"
#include "sql/ast.h"

namespace sandur::session {

struct NamespaceName {
  std::string catalogName;
  std::shared_ptr<Catalog> catalog;
  Namespace space;

  sql::Name parts() const;
  // With the catalog's name, as SQL spells it.
  std::string toString() const { return sql::formatName(parts()); }
  // For a namespace that is missing: didYouMean() of its first missing level.
  std::string suggestion() const;
};

struct TableName {
  std::string catalogName;
  std::shared_ptr<Catalog> catalog;
  TableIdentifier id;

  std::string toString() const;
  // The catalog, the namespace and the table.
  sql::Name parts() const;
  bool exists() const { return catalog->tableExists(id); }
  // Null when there is none.
  TablePtr find() const { return catalog->find(id); }
  // Throws kNotFound.
  TablePtr load() const;
  // For a table that is missing: didYouMean() of its name, or of its namespace if that is missing too.
  std::string suggestion() const;
};

// A session's catalogs, as Spark's properties define them, and its current catalog and namespace. Resolving
// a name does no I/O, but once to learn the lakehouse's name. A catalog that cannot be opened is refused when
// a name leads to it.
class Catalogs {
 public:
  // `root` is the lakehouse. The settings of `services` may change between calls.
  Catalogs(std::string root, const std::shared_ptr<const TableServices>& services,
           std::function<shortcut::Shortcuts()> shortcuts);

  std::vector<std::string> names() const;
  bool isCatalog(const std::string& name) const;
  // The namespace that a catalog starts in: its `default-namespace`, else spark.sandur.defaultNamespace,
  // else the lakehouse's name. It counts as existing before anything is written to it.
  Namespace defaultNamespace(const std::string& catalogName) const;
  bool exists(const NamespaceName& name) const;
  std::string lakehouseName() const { return name_->get(); }

  // The schema in Tables/ that stands for a namespace: dbo for the default one.
  std::string schemaOf(const std::string& catalogName, const Namespace& space) const;
  // The same for the namespace of the table in this folder. It is dbo too for one in no catalog.
  std::string schemaOfTableAt(const std::string& folder) const;

  // The current catalog's name, followed by the current namespace.
  sql::Name current() const;
  // Throws kNotFound for a namespace that does not exist.
  void use(const NamespaceName& name);

  // As in Spark: a first part that names a catalog picks it, and a single part is a table of the current
  // namespace. `home` stands in for current() unless it is empty.
  TableName resolveTable(const sql::Name& name, const sql::Name& home = {});
  // An empty name is the current namespace, and a catalog's name is that catalog's root.
  NamespaceName resolveNamespace(const sql::Name& name);
  // The root of the catalog with this name.
  NamespaceName rootOf(const std::string& catalogName);

  std::string warehouseOf(const std::string& catalogName) const;

 private:
  catalogs::CatalogHome homeOf(const std::string& catalogName) const;
  // By the names of the catalogs that can be opened.
  Properties warehouses() const;

  std::string root_;
  const Properties& settings_;
  std::shared_ptr<catalogs::LakehouseName> name_;
  sql::Name current_;  // empty before the first USE
  catalogs::FolderCatalogs folders_;
};

}  // namespace sandur::session
