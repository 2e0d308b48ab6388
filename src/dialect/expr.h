#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "table/type.h"

namespace sandur::dialect {

struct Expr;
struct KernelCall;  // functions/kernel.h
struct Plan;
enum class Op : uint8_t;  // operations.h
using ExprPtr = std::shared_ptr<const Expr>;
using PlanPtr = std::shared_ptr<const Plan>;

// Names one column or lambda parameter. Unique in the process.
using ColumnId = int64_t;
ColumnId newColumnId();

// Where strings of two collations meet, the one with the earlier of these decides.
enum class CollationRank : uint8_t { kExplicit, kIndeterminate, kImplicit, kDefault };

// A resolved expression with Spark's type. A node may stand in a tree more than once.
struct Expr {
  enum class Kind {
    kLiteral,
    kColumn,
    kOperation,       // `op` of `args`
    kKernel,          // `kernel` of `args`
    kComposition,     // the last of `args`, in which `parameters` stand for the others
    kStruct,          // builds `type` from one argument for each field
    kField,           // field `index` of the struct args[0]
    kCast,            // args[0] as `type`, by plainCast()
    kLambda,          // args[0] over `parameters`; only as an operand of kOperation
    kScalarSubquery,  // one with `parameters` is a SQL function's body: see inlined_calls.h
    kExists,
    kInSubquery,  // args IN `subquery`
  };

  Kind kind = Kind::kLiteral;
  Type type;
  std::vector<ExprPtr> args;
  Value value;
  ColumnId column = 0;
  Op op{};
  bool ignoresNulls = false;  // of the operations that say so
  std::shared_ptr<const KernelCall> kernel;
  size_t index = 0;
  std::vector<ColumnId> parameters;
  PlanPtr subquery;
  bool deterministic = true;  // of this node alone
  // One for each string in `type`, or none where they follow from the node; see functions/collation_ranks.h.
  std::vector<CollationRank> ranks;

  bool is(Op wanted) const { return kind == Kind::kOperation && op == wanted; }
};

ExprPtr literal(Value value, Type type);
ExprPtr columnRef(ColumnId column, Type type);
ExprPtr makeStruct(std::vector<ExprPtr> fields, Type type);
ExprPtr structField(ExprPtr input, size_t index);
// Only between types where no value can fail or be spelled in two ways. Spark's cast is castTo().
ExprPtr plainCast(ExprPtr input, Type type);
ExprPtr lambda(std::vector<ColumnId> parameters, ExprPtr body);

}  // namespace sandur::dialect
