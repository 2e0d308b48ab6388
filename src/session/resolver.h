#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "formats/delta/log.h"
#include "session/catalogs.h"
#include "session/context.h"

namespace sandur::session {

// The catalog, the namespace and the table.
sql::Name partsOf(const TableName& name);

// The table and branch that a statement writes to.
struct WriteTarget {
  TableName name;
  iceberg::Table table;
  std::string branch;
};

// What the table names of one statement stand for: views, catalog tables with their branches and metadata
// tables, and format.`path`. Each table is loaded once, so the statement sees one version of it.
class Resolver final : public dialect::TableResolver {
 public:
  explicit Resolver(Context& context) : context_(context) {}

  dialect::ResolvedTable resolve(const dialect::TableRequest& request) override;
  WriteTarget target(const sql::Name& name);
  // The Delta table that delta.[SCHEMA.]NAME or delta.`path` names. Throws when there is none.
  delta::Log deltaTable(const sql::Name& name);
  // The rows of a view's query, which may not lead back to the view.
  dialect::PlanPtr expand(const View& view);
  // The session's views that the statement has named so far.
  const Views& usedViews() const { return usedViews_; }

  // Whether reading a shortcut that lags gives a notice.
  bool tellsOfLag = true;
  // Where no notice reaches the user, such a shortcut is synced first, or refused.
  bool noticesAreSeen = true;

 private:
  // A catalog's table, and the last part of the name if that picks something of it, as "snapshots" does.
  struct Found {
    TableName name;
    iceberg::Table table;
    std::string selector;
  };

  std::optional<Found> find(const sql::Name& name);
  std::optional<iceberg::Table> load(const TableName& name);
  dialect::ResolvedTable resolveByFormat(const dialect::TableRequest& request);
  dialect::PlanPtr readDelta(const dialect::TableRequest& request);
  delta::Log logAt(const std::string& folder) const;
  void requireSomewhereToLook();
  [[noreturn]] void failNoTable(const sql::Name& name);

  Context& context_;
  std::map<std::string, std::optional<iceberg::Table>> loaded_;
  std::vector<const View*> expanding_;
  Views usedViews_;
  std::set<std::string> toldOf_;  // the folders of Delta tables
};

}  // namespace sandur::session
