#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dialect/expr.h"
#include "table/rows.h"

// This folder is Spark's meaning, and knows no engine. analyze/ turns a parsed query into a Plan of typed
// expressions (expr.h), and functions/ resolves each call to primitives (operations.h) and kernels.
// engine/lower makes a plan run. Start with this file, then analyze/analyzer.h.
namespace sandur::dialect {

struct BatchCall;  // batch_function.h

// Rows that come from outside the query: a table, files, rows in memory. Lowering hands it back to
// whoever made it.
struct Relation {
  virtual ~Relation() = default;
  // Throws if it only stands for rows, as that of a stream does.
  virtual void requireRows() const {}

  std::vector<Field> columns;
  std::vector<Field> hiddenColumns;  // such as _file: found by name, but no part of `*`
};
using RelationPtr = std::shared_ptr<const Relation>;

struct Column {
  ColumnId id = 0;
  std::string name;
  Type type;
  bool hidden = false;    // no part of `*`, or of a lowered plan's result
  bool repeated = false;  // a copy of an earlier column of this name, which it does not make ambiguous
  // Its notes, as in Field.
  std::string doc;
  std::string metadata;
};

// A column that only passes on one of `sources` has its notes.
template <typename Sources>
void inheritNotes(Column& column, const Expr& value, const Sources& sources) {
  if (value.kind != Expr::Kind::kColumn) return;
  for (const Column& source : sources) {
    if (source.id != value.column) continue;
    column.doc = source.doc;
    column.metadata = source.metadata;
    return;
  }
}

struct NamedExpr {
  std::string name;
  ExprPtr expr;
};

struct SortKey {
  ExprPtr expr;
  bool descending = false;
  bool nullsFirst = true;
};

struct FrameBound {
  enum class Kind { kUnboundedPreceding, kPreceding, kCurrentRow, kFollowing, kUnboundedFollowing };
  Kind kind = Kind::kCurrentRow;
  ExprPtr offset;  // of kPreceding and kFollowing; not negative, and in a RANGE frame it may read the row
};

struct Window {
  std::vector<ExprPtr> partition;
  std::vector<SortKey> order;
  bool rows = false;  // ROWS rather than RANGE
  FrameBound start{FrameBound::Kind::kUnboundedPreceding};
  FrameBound end{FrameBound::Kind::kCurrentRow};
};

// One SQL call of an aggregate or window function. Its clauses apply to every node in `expr` that
// readsManyRows().
struct Call {
  ColumnId id = 0;
  ExprPtr expr;
  bool distinct = false;
  ExprPtr filter;  // or null
  std::optional<Window> window;
};

enum class JoinKind { kInner, kLeft, kRight, kFull, kSemi, kAnti };
enum class SetKind { kUnion, kIntersect, kExcept };

// -1 stands for no limit.
struct RecursionLimits {
  int64_t levels = -1;
  int64_t rows = -1;

  bool operator==(const RecursionLimits& other) const = default;
};

// A resolved query. A column keeps its id for as long as it passes through unchanged, so one plan must
// not be on both sides of a join.
//
// Analysis and the functions below keep a plan simpler than SQL allows, and an engine may count on that:
// - No subquery stands in a lambda, or in the condition of a join that is not inner.
// - A lateral join has its condition in its right input.
// - A kInSubquery of several columns is neither correlated nor negated.
// - A kAggregate has a key or a call.
struct Plan {
  enum class Kind {
    kScan,       // `relation`: its columns, then its hidden ones
    kValues,     // `rows`, perhaps none, perhaps of no columns
    kRange,      // one bigint column over the literals `exprs`: start, end (left out) and step
    kProject,    // one of `exprs` for each column of the output
    kFilter,     // `condition`
    kJoin,       // `join` on `condition`, which may be null; a `lateral` right input reads the left's columns
    kAggregate,  // the input's columns `keys`, then `calls`; over `groupingSets` if there are any
    kWindow,     // the input's columns, then `calls`
    kUnnest,     // the input's columns, then an element of the list exprs[0]; a row for each
    kMap,        // what `batch` makes of all of the input's columns; see batch_steps.h
    kDistinct,
    kSort,     // `order`
    kLimit,    // `limit` and `offset`
    kSet,      // `set` of inputs whose types are equal
    kWith,     // inputs[1], within which `cte` stands for inputs[0]
    kCteScan,  // the rows of `cte`
    // The rows of inputs[0], then those of inputs[1] for as long as it gives any. In it, `cte` stands for the
    // rows that came last. It reads no outer column. See recursion.h.
    kRecursion,
  };

  Kind kind = Kind::kValues;
  std::vector<Column> output;
  std::vector<PlanPtr> inputs;

  RelationPtr relation;
  std::vector<std::vector<ExprPtr>> rows;
  std::vector<ExprPtr> exprs;
  ExprPtr condition;
  JoinKind join = JoinKind::kInner;
  bool lateral = false;
  std::vector<ColumnId> keys;
  std::vector<std::vector<size_t>> groupingSets;  // positions in `keys`
  std::vector<Call> calls;
  std::vector<SortKey> order;
  std::optional<int64_t> limit;
  int64_t offset = 0;
  SetKind set = SetKind::kUnion;
  bool all = false;  // of `set`
  ColumnId cte = 0;
  std::shared_ptr<const BatchCall> batch;
  RecursionLimits recursionLimits;
};

ExprPtr columnRef(const Column& column);
// The names, types and notes of the columns that are not hidden.
std::vector<Field> outputFields(const Plan& plan);

PlanPtr scan(RelationPtr relation);
PlanPtr values(const Rows& rows);
// Each row has the columns' types already.
PlanPtr values(const std::vector<Field>& columns, std::vector<std::vector<ExprPtr>> rows);
// One row of no columns: what a SELECT without FROM reads.
PlanPtr oneRow();
// Every column of the result has a new id.
PlanPtr project(PlanPtr input, std::vector<NamedExpr> columns);
// The same, with ids of the caller's choice.
PlanPtr project(PlanPtr input, std::vector<Column> columns, std::vector<ExprPtr> exprs);
// The input's columns under their own ids, then `columns`, computed by `exprs`.
PlanPtr extend(PlanPtr input, const std::vector<Column>& columns, const std::vector<ExprPtr>& exprs);
// Some of the input's columns, under their own ids.
PlanPtr keep(PlanPtr input, std::vector<Column> columns);
PlanPtr filter(PlanPtr input, ExprPtr condition);
PlanPtr joinPlans(JoinKind kind, PlanPtr left, PlanPtr right, ExprPtr condition, bool lateral = false);
PlanPtr distinct(PlanPtr input);
// The order lasts through the projections, filters and limits above it.
PlanPtr sort(PlanPtr input, std::vector<SortKey> order);
PlanPtr limit(PlanPtr input, std::optional<int64_t> count, int64_t offset = 0);
// The inputs have equal types and no hidden columns. The names are the first one's.
PlanPtr setOperation(SetKind kind, bool all, std::vector<PlanPtr> inputs);
PlanPtr unionAll(std::vector<PlanPtr> inputs);
// `body`, in which each commonTableScan() of `id` gives the rows of `definition`.
PlanPtr withCommonTable(ColumnId id, PlanPtr definition, PlanPtr body);
// Its columns have new ids.
PlanPtr commonTableScan(ColumnId id, std::vector<Column> columns);

}  // namespace sandur::dialect
