#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "dialect/plan.h"
#include "sql/statement.h"
#include "table/collation.h"

namespace sandur::session {

class CachedRows;
class StatementContext;

struct View;
using Views = std::map<std::string, View>;  // by lower-case name; a global one by globalViewKey

// Plans rows anew, within the statement that uses them.
using RowPlanner = std::function<dialect::PlanPtr(StatementContext&)>;

// A temporary view, a global one, or a stored one as its record was read.
struct View {
  std::string name;
  std::variant<sql::QueryPtr, RowPlanner> rows;
  std::vector<std::string> columns;        // empty for the rows' own names
  std::vector<std::string> sourceColumns;  // what the query gave when the view was made; it keeps to those
  sql::Name home;                          // the catalog and namespace that were current when it was made
  std::shared_ptr<const Views> pinned;     // if set, the views that it sees in place of the session's
  std::shared_ptr<CachedRows> cached;      // since CACHE TABLE

  // Of one that SQL made.
  std::string text;                                  // its query
  std::vector<Field> fields;                         // its columns, with their types and comments
  std::optional<std::set<std::string>> temporaries;  // the keys of the only temporary views that it sees
  Properties settings;                               // see viewSettingsOf
  std::string comment;
  Properties properties;
  sql::ViewSchemaMode schemaMode = sql::ViewSchemaMode::kCompensation;

  // Of a global or a stored one.
  std::string source;    // stands for it, as a location does for a table: the file of a stored one
  int64_t revision = 0;  // another for each definition
  int64_t owner = 0;     // if set, the only session that can read it, which has it in unsharedGlobalViews

  // Of a stored or a materialized one.
  std::string root;       // of the lakehouse that holds it
  std::string lakehouse;  // the name of the default lakehouse when it was made, unless that is the same

  std::string collation() const { return propertyOr(settings, kDefaultCollationKey, ""); }
  void setCollation(const std::string& name) {
    if (!name.empty()) settings[kDefaultCollationKey] = name;
  }
  bool isStored() const { return !root.empty(); }
  // Whether its columns may have other types by now than `fields` say.
  bool evolves() const { return schemaMode >= sql::ViewSchemaMode::kTypeEvolution; }
};

inline std::string schemaModeText(const View& view) {
  return std::string(sql::kViewSchemaModes[static_cast<size_t>(view.schemaMode)]);
}

}  // namespace sandur::session
