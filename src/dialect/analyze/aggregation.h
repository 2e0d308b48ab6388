#pragma once

#include <set>
#include <span>
#include <vector>

#include "dialect/analyze/analyzer.h"
#include "dialect/analyze/written_forms.h"

namespace sandur::dialect {

// The grouping keys and aggregate calls of one SELECT. Its expressions are analyzed over the input's
// columns, with a new column standing for each call; rewrite() then moves them above the aggregation.
class Aggregation {
 public:
  explicit Aggregation(std::span<const ScopeColumn> input) : input_(input) {}

  // The column that stands for the call. Equal calls share one.
  ExprPtr addCall(Call call);
  // grouping(key), or with `isId` grouping_id(keys...).
  ExprPtr addGrouping(std::vector<ExprPtr> keys, bool isId, sql::Position position);
  // The key's position. Equal keys share one.
  size_t addKey(ExprPtr key);
  void setGroupingSets(std::vector<std::vector<size_t>> sets) { sets_ = std::move(sets); }

  // With these, a key is found in whatever order its operands were written.
  WrittenForms& forms() { return forms_; }

  std::vector<ExprPtr> keys() const;
  bool hasCalls() const { return !calls_.empty() || !groupings_.empty(); }
  bool isCall(ColumnId id) const;
  // What `expr` reads, itself or in the arguments of its calls.
  std::set<ColumnId> columnsBehind(const ExprPtr& expr) const;
  bool groupsBy(const ExprPtr& expr) const { return keyOf(expr) != nullptr; }

  // Throws when `expr` reads a column that is neither grouped by nor aggregated.
  ExprPtr rewrite(const ExprPtr& expr, sql::Position position,
                  std::optional<ErrorClass> errorClass = std::nullopt) const;
  // With `needsRows`, an empty input gives no row even without keys.
  PlanPtr apply(PlanPtr input, bool needsRows = false);

 private:
  struct Key {
    ExprPtr expr;
    Column column;  // the input's own, if `expr` is just that
    bool constant = false;
  };
  struct Grouping {
    ColumnId id = 0;
    std::vector<ExprPtr> keys;
    bool isId = false;
    sql::Position position;
  };

  const Key* keyOf(const ExprPtr& expr) const;
  Call groupingCall(const Grouping& grouping) const;

  std::span<const ScopeColumn> input_;
  std::vector<Key> keys_;
  std::vector<std::vector<size_t>> sets_;
  std::vector<Call> calls_;
  std::vector<Grouping> groupings_;
  WrittenForms forms_;
};

// Throws for a type whose values cannot be told apart. Maps can be.
void requireGroupable(const Type& type, sql::Position position);

// count(*), over the rows that meet `filter` if there is one.
Call countRows(ExprPtr filter = nullptr);

}  // namespace sandur::dialect
