#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "session/statement_context.h"
#include "table/write.h"

namespace sandur::session {

// How a statement's values become rows of one table: conversions, defaults, generated and identity columns,
// and constraints. The last three take a step of the plan, since they need the whole row:
//
//   row = one value for each column, by assign() or defaultOf()
//   rules.markComputed(row, ...);
//   rows = rules.apply(write, project(..., row));
class RowRules {
 public:
  RowRules(StatementContext& context, TablePtr table);

  const Table& table() const { return *table_; }
  const Schema& schema() const { return table_->schema(); }

  // `value` as one of `field`, which is of schema() at any depth, in the type that a scan gives.
  dialect::ExprPtr assign(dialect::ExprPtr value, const Field& field, bool byName) const;
  // What the word DEFAULT means, and what a column gets when an insert leaves it out.
  dialect::ExprPtr defaultOf(const Field& field) const;
  // Whether a column that is left out gets anything but NULL.
  bool fills(const Field& column) const;

  // Appends a boolean for each generated or identity column: whether apply() is to compute it. Throws
  // kAnalysis for an identity column that may not be given.
  void markComputed(std::vector<dialect::ExprPtr>& row, const std::function<bool(const Field&)>& isGiven,
                    bool inserts) const;

  // One more condition that each row must meet. `what` begins the message.
  void require(ErrorClass errorClass, std::string what, sql::ExprPtr condition) {
    required_.push_back({errorClass, std::move(what), std::move(condition)});
  }

  // `rows` begin with the columns of such a marked row. The result lacks the marks, and fails with kBadValue
  // at a row that breaks a rule. Identity values are given out at once, and `write` hears of them.
  dialect::PlanPtr apply(Write& write, dialect::PlanPtr rows) const {
    return complete(&write, std::move(rows));
  }
  // The same for a table of plain files, which has no identity column.
  dialect::PlanPtr apply(dialect::PlanPtr rows) const { return complete(nullptr, std::move(rows)); }

 private:
  class Completion;
  struct Requirement {
    ErrorClass errorClass;
    std::string what;
    sql::ExprPtr condition;
  };

  const ColumnRule& ruleOf(const Field& field) const;
  dialect::PlanPtr complete(Write* write, dialect::PlanPtr rows) const;

  StatementContext& context_;
  dialect::FunctionContext functions_;
  TablePtr table_;
  TableRules rules_;
  std::vector<Requirement> required_;
};

// Whether each string in `value` is at most as long as the declared type (sql/column_definition.h) allows.
// Null if that sets no limit.
dialect::ExprPtr fitsLengths(const dialect::ExprPtr& value, const Type& declared);

}  // namespace sandur::session
