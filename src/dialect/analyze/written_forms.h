#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "dialect/expr.h"
#include "sql/ast.h"

namespace sandur::dialect {

// How the expressions of one SELECT were written. Spark takes `1 + a` for the grouping key `a + 1`, and what
// they resolve to no longer shows that the operands could swap.
class WrittenForms {
 public:
  // Call it for the operands first.
  void record(const sql::Expr& written, const ExprPtr& resolved);
  // As sameExpr(), but for the order of operands that commute.
  bool equivalent(const ExprPtr& a, const ExprPtr& b) const;

 private:
  struct Form {
    std::string function;
    std::vector<ExprPtr> operands;
    bool commutes = false;
  };

  bool haveSameForm(const ExprPtr& a, const ExprPtr& b) const;

  std::unordered_map<const sql::Expr*, ExprPtr> resolved_;
  std::unordered_map<ExprPtr, Form> forms_;
};

}  // namespace sandur::dialect
