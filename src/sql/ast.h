#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/strings.h"
#include "table/type.h"

// Expressions and queries as they were written: no name is resolved and no type is coerced.
// Nodes are plain values, so they can be built by hand as well as parsed. An absent child is null.
namespace sandur::sql {

// Line 0 marks a node built by hand.
using Position = SqlPosition;

// Throws the message, followed by " (line 3, column 14)" where the position is known.
[[noreturn]] void failAt(ErrorCode code, Position position, std::string_view message);
[[noreturn]] void failAt(ErrorClass errorClass, Position position, std::string_view message);

// An error whose position lies in another text, such as a function's, which `place` names. It has none.
Error within(const Error& error, std::string_view place);

// The parts of a dotted name, unquoted and in the case that was written.
using Name = std::vector<std::string>;

// With back quotes where they are needed, so that parseName gives the same parts.
std::string quoteIdentifier(std::string_view identifier);
std::string backQuoted(std::string_view identifier);  // always
std::string formatName(const Name& name);

struct Expr;
struct Query;
struct Relation;
using ExprPtr = std::shared_ptr<const Expr>;
using QueryPtr = std::shared_ptr<const Query>;
using RelationPtr = std::shared_ptr<const Relation>;

struct SortItem {
  ExprPtr expr;
  bool descending = false;
  bool nullsFirst = true;  // always set: by default NULL is first ascending and last descending
};

struct FrameBound {
  enum class Kind : uint8_t { kUnboundedPreceding, kPreceding, kCurrentRow, kFollowing, kUnboundedFollowing };
  Kind kind = Kind::kCurrentRow;
  ExprPtr offset;  // of kPreceding and kFollowing
};

struct Frame {
  bool range = false;  // RANGE, else ROWS
  FrameBound start;
  FrameBound end;
};

// An OVER clause. The parser replaces a window's name by its definition.
struct Window {
  std::vector<ExprPtr> partitionBy;
  std::vector<SortItem> orderBy;
  std::optional<Frame> frame;
};

// A function that a call brings along, and that is not found by its name. The analyzer knows its kinds.
struct Callee {
  virtual ~Callee() = default;
};

// Operators and special syntax become calls of the functions that Spark uses for them:
//
//   + - * / % div & | ^ ~ = <=> < <= > >=   calls of that name; == is "="
//   -a, +a, a || b                          negative(a), positive(a), concat(a, b); -1 is a literal
//   NOT, !, AND, OR                         not(a), and(a, b), or(a, b), with long chains balanced
//   a != b, a NOT IN, a NOT LIKE...         not(...) around the positive form
//   IS [NOT] NULL, IS [NOT] UNKNOWN         isnull(a), isnotnull(a)
//   IS TRUE, IS NOT DISTINCT FROM b         <=>(a, true), <=>(a, b)
//   a BETWEEN b AND c                       and(>=(a, b), <=(a, c))
//   a IN (b, c)                             in(a, b, c)
//   LIKE, ILIKE, RLIKE, REGEXP              like(a, pattern[, escape]), ilike(...), rlike(a, pattern)
//   LIKE ANY (...), LIKE ALL (...)          chains of or and of and
//   (a, b)                                  struct(a, b)
//   v:a.b[0]                                :(v, '$.a.b[0]'[, 'b']), with the last key
//   count(*)                                count(1)
//   extract(YEAR FROM a)                    extract('YEAR', a)
//   trim(BOTH|LEADING|TRAILING c FROM a)    trim|ltrim|rtrim([c,] a)
//   position(a IN b)                        locate(a, b)
//   substring(a FROM b FOR c)               substring(a, b, c)
//   overlay(a PLACING b FROM c FOR d)       overlay(a, b, c, d)
//   timestampadd|dateadd(DAY, n, t)         timestampadd('DAY', n, t)
//   timestampdiff|datediff(DAY, a, b)       timestampdiff('DAY', a, b)
//   TABLE (query), as an argument           table(), with the `query`. PARTITION BY and ORDER BY are its
//                                           `window`, which has no keys WITH SINGLE PARTITION
//   TABLE (name)                            the same over selectAll(), and with the `value` true
//
// current_date, current_timestamp, current_user and user without parentheses stay a kName, as in Spark,
// where a column of that name comes first. So does DEFAULT.
struct Expr {
  enum class Kind : uint8_t {
    kLiteral,         // `value` of `type`; intervals too
    kTypedText,       // DATE, TIME, TIMESTAMP[_LTZ|_NTZ] '...': the text in `value`, the keyword in `name`
    kName,            // `name`: a column, perhaps qualified and perhaps followed by struct fields
    kStar,            // `name` is the qualifier, or empty; `args` are the kNames after EXCEPT, or kAliases
                      // that replace the columns of their names
    kCall,            // name[0], in lower case, of `args`; a qualified function has more parts
    kCast,            // args[0] AS `type`
    kTryCast,         // likewise
    kCase,            // condition, value, condition, value...[, else]; CASE a WHEN b has =(a, b)
    kField,           // args[0].name[0], where args[0] is not a kName
    kSubscript,       // args[0][args[1]]
    kAlias,           // args[0] AS name[0]; AS (a, b) after a generator has several
    kLambda,          // `name` are the parameters, args[0] the body
    kScalarSubquery,  // (`query`)
    kExists,          // EXISTS (`query`)
    kInSubquery,      // (`args`) IN (`query`)
    kNamedArgument,   // name[0] => args[0], only as an argument of a call
    kParameter,       // :name[0]; for ?, `name` is empty and `value` its number, from 0
  };

  Kind kind = Kind::kLiteral;
  Position position;
  Name name;
  std::vector<ExprPtr> args;
  Value value;
  Type type;
  QueryPtr query;

  // The clauses of a call.
  bool distinct = false;
  bool ignoreNulls = false;
  ExprPtr filter;
  std::vector<SortItem> withinGroup;
  std::shared_ptr<const Window> window;
  std::shared_ptr<const Callee> callee;

  // What the call was written as, where that shows in its automatic name.
  enum class Syntax : uint8_t { kPlain, kRow, kBetween };
  Syntax syntax = Syntax::kPlain;
};

// A table, view or CTE by name, or files by format and path: {"csv", "Files/a.csv"}.
struct TableRef {
  Name name;
  ExprPtr version;     // VERSION AS OF: a bigint or string literal
  ExprPtr timestamp;   // TIMESTAMP AS OF
  Properties options;  // for the reader of files, with keys in lower case
};

struct Subquery {
  QueryPtr query;  // also VALUES, and a parenthesised join that has an alias
  // It is the input of a pipe operator or of TABLESAMPLE, and its columns keep their tables' names.
  bool piped = false;
};

struct TableFunction {
  ExprPtr call;  // range(10), explode(a)
};

struct Join {
  enum class Kind : uint8_t { kInner, kCross, kLeft, kRight, kFull, kSemi, kAnti };
  Kind kind = Kind::kInner;  // a comma is kInner with no condition
  RelationPtr left;
  RelationPtr right;
  ExprPtr condition;
  std::vector<std::string> usingColumns;
  bool natural = false;
  bool lateral = false;  // `right` may refer to the columns of `left`
};

struct LateralView {
  RelationPtr input;  // null without a FROM clause
  ExprPtr generator;
  bool outer = false;
  std::string alias;                 // qualifies the generated columns only
  std::vector<std::string> columns;  // empty for the generator's own names
};

struct Pivot {
  RelationPtr input;
  std::vector<ExprPtr> aggregates;  // each perhaps a kAlias
  std::vector<std::string> columns;
  std::vector<ExprPtr> values;  // each perhaps a kAlias; struct(...) for several columns
};

struct Unpivot {
  struct Group {
    std::vector<Name> columns;  // one for each value column
    std::string alias;
  };
  RelationPtr input;
  std::vector<std::string> valueColumns;
  std::string nameColumn;
  std::vector<Group> groups;
  bool includeNulls = false;
};

// One item of a FROM clause. TABLESAMPLE (n ROWS) is parsed as a subquery with a LIMIT.
struct Relation {
  std::variant<TableRef, Subquery, TableFunction, Join, LateralView, Pivot, Unpivot> node;
  Position position;
  std::string alias;  // empty when there is none
  std::vector<std::string> columnAliases;
};

struct GroupBy {
  // Every grouping expression, in the order written. One may stand more than once.
  std::vector<ExprPtr> keys;
  // Indexes into `keys`: ROLLUP, CUBE and GROUPING SETS, multiplied out. Empty for a plain GROUP BY.
  std::vector<std::vector<size_t>> sets;
};

// GROUP BY ALL and ORDER BY ALL have the single kName "ALL": as in Spark, a column of that name comes first.
struct Select {
  bool distinct = false;
  std::vector<ExprPtr> items;
  RelationPtr from;
  ExprPtr where;
  std::optional<GroupBy> groupBy;
  ExprPtr having;

  // The pipe operator that this stands for. A kProjection takes no aggregate. In a kAggregate, the keys come
  // out before the `items`; a key may be a kAlias, and its position counts the columns of `from`.
  enum class Pipe : uint8_t { kNone, kProjection, kAggregate };
  Pipe pipe = Pipe::kNone;
};

struct SetOperation {
  enum class Kind : uint8_t { kUnion, kIntersect, kExcept };
  Kind kind = Kind::kUnion;
  bool all = false;
  QueryPtr left;  // long chains of UNION are balanced
  QueryPtr right;
};

// Columns are named col1, col2...; VALUES with an alias is parsed as SELECT * FROM it.
struct Values {
  std::vector<std::vector<ExprPtr>> rows;  // the parser checks that they have one length
};

struct CommonTable {
  std::string name;
  std::vector<std::string> columns;
  QueryPtr query;
  Position position;
  bool recursive = false;           // it is in a WITH RECURSIVE, and so may read itself
  std::optional<int64_t> maxLevel;  // MAX RECURSION LEVEL
};

struct Query {
  // A QueryPtr is a query in parentheses that has clauses of its own.
  std::variant<Select, SetOperation, Values, QueryPtr> body;
  Position position;
  std::vector<CommonTable> with;
  std::vector<SortItem> orderBy;  // also SORT BY and CLUSTER BY, as on one partition
  std::vector<ExprPtr> distributeBy;
  ExprPtr limit;
  ExprPtr offset;
  bool limitAll = false;  // LIMIT ALL, which lifts the limit on the rows of a recursion
};

std::shared_ptr<Expr> newExpr(Expr::Kind kind, Position position, std::vector<ExprPtr> args = {},
                              Name name = {});
ExprPtr makeLiteral(Value value, Type type, Position position = {});
ExprPtr makeName(Name name, Position position = {});
ExprPtr makeStar(Name qualifier = {}, Position position = {});
ExprPtr makeCall(std::string function, std::vector<ExprPtr> args, Position position = {});
ExprPtr makeCast(ExprPtr input, Type type);
ExprPtr makeAlias(ExprPtr input, std::string alias);
RelationPtr makeRelation(Relation relation);
QueryPtr makeQuery(Query query);
// SELECT * FROM the relation.
QueryPtr selectAll(RelationPtr from);

}  // namespace sandur::sql
