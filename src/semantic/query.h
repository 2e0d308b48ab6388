#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "semantic/model.h"
#include "session/session_state.h"

namespace sandur::semantic {

struct Answer {
  struct Row {
    // One for each dimension, as text that a Filter takes back. A date is 2013-01-31.
    std::vector<std::optional<std::string>> members;
    Value::Items metrics;
  };
  std::vector<Type> metricTypes;
  std::vector<Row> rows;
};

// Whether each row that the query counts has one value of the dimension. A filter for which this is
// false is refused, so a page leaves it out of that visual, as Power BI does.
bool canFilter(const Model& model, const ModelQuery& query, const Dimension& dimension);

// Throws what running the query would, short of reading any table.
void checkQuery(const Model& model, const ModelQuery& query);

// Answers queries from the Delta side. Keep one for many queries, since it remembers the table versions
// whose keys it found unique. It is for one thread at a time, as the session is.
class QueryRunner {
 public:
  explicit QueryRunner(session::SessionState& session) : session_(session) {}

  // Begins a statement of its own. Throws kAnalysis for unknown names and where rows would count twice.
  Answer run(const Model& model, const ModelQuery& query);

 private:
  session::SessionState& session_;
  std::set<std::string> uniqueKeys_;
};

}  // namespace sandur::semantic
