#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <unordered_map>

#include "dialect/analyze/analyzer.h"

namespace sandur::dialect {

class Aggregation;
class WrittenForms;
struct Scope;

struct CommonTable {
  std::string name;
  ColumnId id = 0;
  std::vector<Column> columns;
  const CommonTable* previous = nullptr;
  int nesting = 0;  // of its WITH, as in Environment::Place

  // A recursive table is known within its own definition, but can be read only in a part of it.
  enum class Use : uint8_t { kAllowed, kOutsideStep, kInDistinctUnion };
  Use use = Use::kAllowed;
  bool isSelf = false;
  mutable bool wasRead = false;
};

// What a query sees of the statement around it.
struct Environment {
  const AnalysisContext& context;
  const CommonTable* commonTables = nullptr;  // the innermost
  const Scope* outer = context.outer;
  int depth = 0;
  bool inPredicate = false;  // the innermost subquery is that of an EXISTS or IN

  // Where the query stands, for the policies of spark.sql.legacy.ctePrecedencePolicy that are not CORRECTED.
  struct Place {
    int nesting = 0;       // how many subquery expressions and definitions of WITH are around it
    int leastSeen = 0;     // it sees no WITH of a lower nesting
    bool atStart = false;  // it is the whole of the innermost of those
  };
  Place place{};

  const FunctionContext& functions() const { return context.functions; }
  // One level further in. Views make statements deeper than the parser has seen them.
  Environment deeper(sql::Position position) const;
};

struct SelectItem {
  Column column;
  ExprPtr expr;
  bool aliased = false;
};

// What analysis found out about a node, as far as its automatic column name depends on it.
struct Note {
  ExprPtr resolved;
  std::string text;      // of a name or a star
  std::string function;  // the full name of a SQL function that is called
};
using Notes = std::unordered_map<const sql::Expr*, Note>;

// What an expression may name and hold.
struct Scope {
  // How the names of the select list's `items` rank against `columns`.
  enum class ItemRule {
    kLateral,  // aliases, after columns
    kGroupBy,  // after columns; an item stands for its expression
    kHaving,   // after the columns that are grouped by
    kOrderBy,  // first
    kInCall,   // as kLateral, but the argument of an aggregate or a window cannot read them
  };

  Environment environment;
  std::span<const ScopeColumn> columns;
  std::string_view clause = "this place";
  const std::vector<SelectItem>* items = nullptr;
  ItemRule itemRule = ItemRule::kLateral;
  Aggregation* aggregation = nullptr;    // takes the aggregate calls, if there may be any
  std::vector<Call>* windows = nullptr;  // likewise
  std::vector<NamedExpr> lambdaParameters;
  Notes* notes = nullptr;
  WrittenForms* forms = nullptr;
  ErrorClass ifAggregate = "UNSUPPORTED_EXPR_FOR_OPERATOR"_class;  // where there may be none
  std::vector<ColumnId>* readFromInside = nullptr;  // takes each of the columns that a subquery names

  const FunctionContext& functions() const { return environment.functions(); }
  bool hasColumn(ColumnId id) const;
  // The environment of a query inside an expression.
  Environment inner() const;
};

// The value of a kName.
ExprPtr resolveName(const sql::Expr& name, const Scope& scope);
// The one column that `name` means, or null.
const ScopeColumn* findColumn(std::span<const ScopeColumn> columns, const sql::Name& name,
                              sql::Position position);
ScopeColumn requireColumn(std::span<const ScopeColumn> columns, const sql::Name& name,
                          sql::Position position);
[[noreturn]] void failUnknownColumn(std::span<const ScopeColumn> columns, const sql::Name& name,
                                    sql::Position position);
// Whether `written` is the end of `qualifier`.
bool qualifies(std::span<const std::string> written, const sql::Name& qualifier);

// A kStar, or with spark.sql.parser.quotedRegexColumnNames a name that is a pattern.
bool isStar(const sql::Expr& expr, const FunctionContext& context);
std::vector<NamedExpr> expandStar(const sql::Expr& star, const Scope& scope);

// Adds `position` to the message of any error of `action` that has none.
void withPosition(sql::Position position, const std::function<void()>& action);

// Maps have no order and no equality. `use` completes "cannot be ...".
void requireComparable(const Type& type, std::string_view use, sql::Position position,
                       ErrorClass errorClass = "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE"_class);
// The same for DISTINCT and set operations.
void requireDistinguishable(const Type& type, std::string_view use, sql::Position position);

}  // namespace sandur::dialect
