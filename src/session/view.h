#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "dialect/plan.h"
#include "sql/ast.h"

namespace sandur::session {

class CachedRows;
class StatementContext;

struct View;
using Views = std::map<std::string, View>;  // by lower-case name

// Plans rows anew, within the statement that uses them.
using RowPlanner = std::function<dialect::PlanPtr(StatementContext&)>;

// A temporary view.
struct View {
  std::string name;
  std::variant<sql::QueryPtr, RowPlanner> rows;
  std::vector<std::string> columns;        // empty for the rows' own names
  std::vector<std::string> sourceColumns;  // what the query gave when the view was made; it keeps to those
  sql::Name home;                          // the catalog and namespace that were current when it was made
  std::shared_ptr<const Views> pinned;     // if set, the views that it sees in place of the session's
  std::shared_ptr<CachedRows> cached;      // since CACHE TABLE
};

}  // namespace sandur::session
