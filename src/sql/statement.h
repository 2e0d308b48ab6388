#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "sql/ast.h"
#include "sql/routine_statements.h"
#include "table/definition.h"

// Statements as they were written. Types in them have no field ids. An empty Name was not given.
namespace sandur::sql {

struct CreateNamespace {
  Name name;
  bool ifNotExists = false;
  Properties properties;  // COMMENT and LOCATION are "comment" and "location"
};

// ALTER NAMESPACE ... SET or UNSET PROPERTIES, and COMMENT ON NAMESPACE.
struct AlterNamespace {
  Name name;
  Properties set;
  std::vector<std::string> unset;
};

struct DropNamespace {
  Name name;
  bool ifExists = false;
  bool cascade = false;
};

struct Use {
  enum class Kind : uint8_t { kAny, kNamespace, kCatalog };  // USE x, USE NAMESPACE x, SET CATALOG x
  Kind kind = Kind::kAny;
  Name name;
};

struct CreateTable {
  enum class Mode : uint8_t { kCreate, kIfNotExists, kReplace, kCreateOrReplace };
  Mode mode = Mode::kCreate;
  Name name;
  std::vector<Field> columns;  // with those declared in PARTITIONED BY; empty for CREATE TABLE AS
  std::string provider;        // USING, in lower case; may be empty
  std::vector<ColumnTransform> partitioning;
  Properties properties;  // TBLPROPERTIES and OPTIONS; the table's COMMENT is "comment"
  std::optional<std::string> location;
  TableRules rules;
  std::vector<Name> clustering;
  Name like;  // CREATE TABLE ... LIKE
  QueryPtr query;
  std::optional<TableRef> clone;  // SHALLOW CLONE
  Properties options;             // OPTIONS alone, with keys in lower case
};

struct DropTable {
  Name name;
  bool ifExists = false;
  bool purge = false;
};

struct AlterTable {
  Name table;
  std::vector<TableChange> changes;  // several only of one kind, and of columns; one commit
};

// One entry of PARTITION (a = 1, b).
struct PartitionValue {
  std::string column;
  ExprPtr value;  // a constant; null for a dynamic column
};

// ALTER TABLE ... ADD, DROP or RENAME TO PARTITION, and RECOVER PARTITIONS, which is also MSCK REPAIR TABLE.
struct AlterPartitions {
  enum class Action : uint8_t { kAdd, kDrop, kRename, kRecover };
  Name table;
  Action action = Action::kRecover;
  std::vector<std::vector<PartitionValue>> partitions;  // for kRename, the old one and the new
  bool tolerant = false;                                // IF NOT EXISTS, IF EXISTS
};

// A leading WITH has been moved into `query`.
struct Insert {
  Name table;
  bool overwrite = false;
  std::vector<PartitionValue> partition;
  std::vector<std::string> columns;
  bool byName = false;
  ExprPtr replaceWhere;  // INSERT INTO t REPLACE WHERE ...
  QueryPtr query;
  // Of INSERT OVERWRITE DIRECTORY, with keys in lower case. `table` is then the format and the path.
  std::optional<Properties> directoryOptions;
};

// FROM t INSERT ... SELECT ... INSERT ... SELECT ...
struct MultiInsert {
  std::vector<Insert> inserts;
};

// The table that a statement changes. `with` is the statement's leading WITH clause.
struct Target {
  Name table;
  std::string alias;
  Position position;
  std::vector<CommonTable> with;
};

struct Delete {
  Target target;
  ExprPtr where;
};

struct Assignment {
  Name column;  // perhaps qualified, perhaps a struct's field
  ExprPtr value;
  Position position;
};

struct Update {
  Target target;
  std::vector<Assignment> assignments;
  ExprPtr where;
};

struct MergeClause {
  enum class When : uint8_t { kMatched, kNotMatched, kNotMatchedBySource };
  enum class Action : uint8_t { kDelete, kUpdate, kInsert };
  When when = When::kMatched;
  ExprPtr condition;
  Action action = Action::kDelete;
  bool star = false;                    // UPDATE SET * or INSERT *
  std::vector<Assignment> assignments;  // also the columns and values of INSERT
  Position position;
};

struct Merge {
  Target target;
  RelationPtr source;
  ExprPtr on;
  std::vector<MergeClause> clauses;  // in order; only the last of each When may lack a condition
  bool mergeSchema = false;          // WITH SCHEMA EVOLUTION
};

// RESTORE TABLE t TO VERSION AS OF ..., or TIMESTAMP AS OF.
struct Restore {
  TableRef table;
};

// OPTIMIZE, and REORG TABLE ... APPLY (PURGE). Here, in VACUUM and in DESCRIBE HISTORY and DETAIL, a 'path'
// is parsed as delta.`path`.
struct Optimize {
  Name table;
  std::optional<std::string> where;  // a condition, as it was written
  std::vector<Name> zOrder;
  bool full = false;
  bool purge = false;
};

struct Vacuum {
  Name table;
  std::optional<double> retainHours;
  bool dryRun = false;
  bool lite = false;
};

struct ConvertToDelta {
  Name source;                      // parquet.`path`
  std::vector<Field> partitioning;  // PARTITIONED BY
  bool collectsStatistics = true;
};

// ANALYZE TABLE, and ANALYZE TABLES of a namespace.
struct Analyze {
  Name name;
  bool ofNamespace = false;
  std::vector<std::string> columns;  // FOR COLUMNS
};

struct Truncate {
  Name table;
  std::vector<PartitionValue> partition;
};

struct Call {
  struct Argument {
    std::string name;  // in lower case; empty for a positional argument, which never follows a named one
    ExprPtr value;     // any expression; usually a kLiteral, a kTypedText, or map(...) or array(...) of them
  };
  Name procedure;
  std::vector<Argument> arguments;
};

struct Show {
  enum class Kind : uint8_t {
    kCatalogs,
    kNamespaces,
    kCurrentNamespace,
    kTables,
    kTablesExtended,
    kViews,
    kFunctions,
    kColumns,
    kProperties,
    kCreateTable,
    kPartitions,
  };
  Kind kind = Kind::kTables;
  Name name;                              // the namespace to list, or the table
  std::optional<std::string> pattern;     // LIKE 'a*|b' (see matchesPattern); for kProperties, the key
  std::vector<PartitionValue> partition;  // SHOW PARTITIONS t PARTITION (a = 1)
  bool ofUser = true;  // SHOW SYSTEM FUNCTIONS leaves out those of users, and SHOW USER FUNCTIONS the others
  bool ofSystem = true;
};

// Spark's pattern of SHOW: alternatives between '|', in which '*' is any text. Ignores case.
bool matchesPattern(std::string_view name, std::string_view pattern);

struct Describe {
  enum class Kind : uint8_t { kTable, kNamespace, kHistory, kDetail, kQuery };
  Kind kind = Kind::kTable;
  Name name;
  bool extended = false;
  Name column;                   // DESCRIBE t column
  std::optional<int64_t> limit;  // DESCRIBE HISTORY t LIMIT n
  QueryPtr query;
  std::vector<PartitionValue> partition;
  bool asJson = false;
};

// SET lists, SET key shows and SET key = value sets. SET TIME ZONE sets spark.sql.session.timeZone,
// and SET TIME ZONE LOCAL is parsed as a Reset of it.
struct Set {
  std::string key;
  std::optional<std::string> value;
};

struct Reset {
  std::string key;  // empty for all
};

enum class ViewKind : uint8_t { kLocal, kGlobal, kStored };

// WITH SCHEMA ...: what a view does when its query comes to give other columns.
enum class ViewSchemaMode : uint8_t { kCompensation, kBinding, kTypeEvolution, kEvolution };
// As they are written, in that order.
inline constexpr std::string_view kViewSchemaModes[] = {"COMPENSATION", "BINDING", "TYPE EVOLUTION",
                                                        "EVOLUTION"};

// USING delta OPTIONS (path '...') is parsed as a query of a TableRef with options.
struct CreateView {
  ViewKind kind = ViewKind::kLocal;
  Name name;  // of one part, unless it is stored
  bool replace = false;
  bool ifNotExists = false;
  std::vector<Field> columns;  // names and comments
  std::string comment;
  Properties properties;
  QueryPtr query;
  std::string text;     // the query as it was written
  bool cached = false;  // CACHE TABLE AS
  // In place of `query`: USING csv, json or parquet.
  std::string format;
  Properties options;         // with keys in lower case, the path among them
  std::vector<Field> schema;  // if the columns are given with types
  std::optional<ViewSchemaMode> schemaMode;
  std::string collation;  // DEFAULT COLLATION
};

// It has a query, a new name, a mode, or properties to set or unset.
struct AlterView {
  Name name;
  QueryPtr query;
  std::string text;
  Name newName;
  Properties set;
  std::vector<std::string> unset;
  std::optional<ViewSchemaMode> schemaMode;
};

struct ViewConstraint {
  std::string name;
  std::string condition;  // as it was written
  bool drops = false;     // ON MISMATCH DROP, else FAIL
};

struct CreateMaterializedView {
  Name name;
  bool replace = false;
  bool ifNotExists = false;
  std::vector<ViewConstraint> constraints;
  std::vector<std::string> partitioning;
  Properties properties;  // COMMENT is "comment"
  QueryPtr query;
  std::string text;
};

// The other statements about materialized lake views.
struct MaterializedViewCommand {
  enum class Action : uint8_t { kRefresh, kList, kShowCreate, kRename, kDrop };
  Action action = Action::kRefresh;
  Name name;  // of the view, or of the namespace to list
  Name newName;
  bool ifExists = false;
};

struct DropView {
  Name name;
  bool ifExists = false;
};

// REFRESH TABLE, CACHE TABLE and UNCACHE TABLE. CLEAR CACHE is a kUncache and REFRESH 'path' a kRefresh,
// both without a name. CACHE TABLE AS is parsed as a CreateView.
struct Refresh {
  enum class Kind : uint8_t { kRefresh, kCache, kUncache };
  Name table;
  bool ifExists = false;
  Kind kind = Kind::kRefresh;
  bool lazy = false;  // CACHE LAZY TABLE
  std::string path;   // REFRESH 'path'
};

struct Explain {
  std::string mode;  // "extended", "formatted", "cost", "codegen", "logical" or empty
  std::shared_ptr<const Statement> statement;
};

struct Statement {
  std::variant<QueryPtr, CreateNamespace, DropNamespace, Use, CreateTable, DropTable, AlterTable,
               AlterPartitions, Insert, MultiInsert, Delete, Update, Merge, Restore, Optimize, Vacuum,
               ConvertToDelta, Truncate, Call, Show, Describe, Set, Reset, CreateView, DropView, Refresh,
               Explain, AlterNamespace, Analyze, AlterView, CreateMaterializedView, MaterializedViewCommand,
               DeclareVariable, SetVariable, DropVariable, ExecuteImmediate, CreateFunction, FunctionCommand,
               Script>
      node;
  Position position;
};

}  // namespace sandur::sql
