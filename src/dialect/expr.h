#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "table/type.h"

namespace sandur::dialect {

struct Expr;
struct Plan;
using ExprPtr = std::shared_ptr<const Expr>;
using PlanPtr = std::shared_ptr<const Plan>;

// Names one column or lambda parameter. Unique in the process.
using ColumnId = int64_t;
ColumnId newColumnId();

// A resolved expression with Spark's type. DuckDB's type for it is always toDuckType(type).
struct Expr {
  enum class Kind {
    kLiteral,
    kColumn,
    // `code` is a DuckDB expression in which $1, $2... stand for `args`. It is Sandur's own text, never
    // a user's: it is parsed, and the arguments go into its tree.
    kNative,
    // As kNative, with aggregate or window calls in `code`. Lowering gives each of those calls the
    // DISTINCT, FILTER and OVER clauses of the SQL call.
    kAggregate,
    kWindow,
    kStruct,  // builds `type` from one argument for each field
    kField,   // field `index` of the struct args[0]
    kCast,    // DuckDB's own cast of args[0] to `type`; Spark's is castTo()
    kLambda,  // args[0] over `parameters`; only as an argument of kNative
    kScalarSubquery,
    kExists,
    kInSubquery,  // args IN `subquery`
  };

  Kind kind = Kind::kLiteral;
  Type type;
  std::vector<ExprPtr> args;
  Value value;
  ColumnId column = 0;
  std::string code;
  size_t index = 0;
  std::vector<ColumnId> parameters;
  PlanPtr subquery;
  bool deterministic = true;  // of this node alone
};

ExprPtr literal(Value value, Type type);
ExprPtr columnRef(ColumnId column, Type type);
ExprPtr native(std::string code, std::vector<ExprPtr> args, Type type);
ExprPtr makeStruct(std::vector<ExprPtr> fields, Type type);
ExprPtr structField(ExprPtr input, size_t index);
ExprPtr duckCast(ExprPtr input, Type type);
ExprPtr lambda(std::vector<ColumnId> parameters, ExprPtr body);

}  // namespace sandur::dialect
