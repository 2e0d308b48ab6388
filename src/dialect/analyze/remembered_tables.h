#pragma once

#include "dialect/analyze/analyzer.h"

namespace sandur::dialect {

// Resolves each name of a query once, so that subqueries that are written alike are found to be equal.
class RememberedTables final : public TableResolver {
 public:
  explicit RememberedTables(TableResolver* tables) : tables_(tables) {}

  ResolvedTable resolve(const TableRequest& request) override;

 private:
  TableResolver* tables_;
  std::map<sql::Name, ResolvedTable> known_;
};

}  // namespace sandur::dialect
