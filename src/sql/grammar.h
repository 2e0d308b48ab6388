#pragma once

#include <span>

#include "sql/cursor.h"
#include "sql/statement.h"

// The parser's rules. Each reads its construct or throws; one named try... reads nothing and returns
// null where the construct does not begin.
namespace sandur::sql {

// literals.cc
// With the strings that follow it.
std::string readString(Cursor& in);
std::string readOneString(Cursor& in);
ExprPtr tryConstant(Cursor& in);
ExprPtr stringLiteral(std::string text, Position position);

// intervals.cc
ExprPtr tryInterval(Cursor& in);

// types.cc
Type readType(Cursor& in);
Field readColumn(Cursor& in);

// operators.cc
ExprPtr readExpression(Cursor& in);
// Stops before AND, OR and predicates such as IN.
ExprPtr readValue(Cursor& in);

// primaries.cc
ExprPtr readPrimary(Cursor& in, Cursor::Level& level);
ExprPtr readNamedExpression(Cursor& in);
// `expr` with the alias that follows, if one does.
ExprPtr readAliasOf(Cursor& in, const ExprPtr& expr);
// The members of (a, b), or else the expression alone.
std::vector<ExprPtr> rowMembers(const ExprPtr& row);

// calls.cc
ExprPtr readCall(Cursor& in, Name function, Position position);

// windows.cc
SortItem readSortItem(Cursor& in);
// ASC or DESC, and NULLS FIRST or LAST.
void readDirection(Cursor& in, bool& descending, bool& nullsFirst);
std::shared_ptr<const Window> readOver(Cursor& in);
// Reads a WINDOW clause if there is one, and gives its definitions to the uses from `firstUse` on.
void readWindowClause(Cursor& in, Cursor::Level& level, size_t firstUse);
void requireWindowsDefined(Cursor& in, size_t firstUse);

// queries.cc
QueryPtr readQuery(Cursor& in);
QueryPtr readQueryInParentheses(Cursor& in);
std::vector<CommonTable> readWith(Cursor& in, Cursor::Level& level);
// What follows a WITH clause.
QueryPtr readQueryBody(Cursor& in, Cursor::Level& level, std::vector<CommonTable> with);
// One SELECT of FROM ... INSERT, with its ORDER BY and LIMIT.
QueryPtr readSelectOver(Cursor& in, RelationPtr from);
// SELECT, DISTINCT or ALL, and the items.
void readSelectList(Cursor& in, Select& select);
// ORDER BY and its like, and LIMIT and OFFSET, if they follow.
void readOrdering(Cursor& in, Query& query);
void readLimits(Cursor& in, Query& query);
// The rows after VALUES.
QueryPtr readValues(Cursor& in);
// Whether a clause or a set operation begins here, so that the word is no alias.
bool atClause(const Cursor& in);

// pipes.cc
// What follows |>, but for a set operation.
QueryPtr readPipeOperator(Cursor& in, const QueryPtr& left, Cursor::Level& level);
RelationPtr pipedRelation(QueryPtr query);

// grouping.cc
GroupBy readGroupBy(Cursor& in);

// relations.cc
RelationPtr readFrom(Cursor& in);
RelationPtr readRelationPrimary(Cursor& in);
RelationPtr readLateralViews(Cursor& in, RelationPtr input, Cursor::Level& level);
// A join, PIVOT, UNPIVOT or TABLESAMPLE of `input`.
RelationPtr tryRelationOperator(Cursor& in, const RelationPtr& input);
// A dotted name, or IDENTIFIER('name').
Name readTableName(Cursor& in);
// VERSION AS OF or TIMESTAMP AS OF, if one follows.
void readTimeTravel(Cursor& in, TableRef& table);
void readTableAlias(Cursor& in, std::string& alias, std::vector<std::string>& columns);

// writes.cc
// A query, INSERT, DELETE, UPDATE or MERGE, each perhaps after WITH.
Statement readQueryOrWrite(Cursor& in);
std::vector<PartitionValue> readPartition(Cursor& in);
// The same where each column needs a value.
std::vector<PartitionValue> readStaticPartition(Cursor& in);

// create_statements.cc; these start after their leading keywords
CreateNamespace readCreateNamespace(Cursor& in);
CreateTable readCreateTable(Cursor& in, CreateTable::Mode mode);
CreateView readCreateView(Cursor& in, ViewKind kind, bool replace);
ColumnTransform readTransform(Cursor& in);
std::string readPropertyKey(Cursor& in);
Properties readProperties(Cursor& in);

// view_statements.cc
QueryPtr readQueryAndText(Cursor& in, std::string& text);
bool readIfNotExists(Cursor& in, bool replace);
// Those between a view's columns and its query.
void readViewClauses(Cursor& in, CreateView& view);
AlterView readAlterView(Cursor& in);
// Any statement about materialized lake views.
std::optional<Statement> tryMaterializedView(Cursor& in);

// alter_table.cc
decltype(Statement::node) readAlterTable(Cursor& in);
std::vector<SortColumn> readSortOrder(Cursor& in);

// inspections.cc
Show readShow(Cursor& in);
Describe readDescribe(Cursor& in);

// upkeep_statements.cc; the statements start after their first keyword
// A table's name, or a 'path' as delta.`path`.
Name readTableOrPath(Cursor& in);
Optimize readOptimize(Cursor& in);
Optimize readReorg(Cursor& in);
Vacuum readVacuum(Cursor& in);
Restore readRestore(Cursor& in);
ConvertToDelta readConvert(Cursor& in);
// It is a procedure of Delta tables.
Call readGenerate(Cursor& in);
// zorder(a, b)
std::vector<Name> readZOrder(Cursor& in);

// routine_statements.cc
// Any statement about variables and functions but SHOW FUNCTIONS, or EXECUTE IMMEDIATE.
std::optional<Statement> tryRoutineStatement(Cursor& in);
// What follows SET VAR.
SetVariable readSetVariable(Cursor& in);
// A SELECT of these, without FROM. Each gets an alias.
QueryPtr selectOf(std::vector<ExprPtr> items);

// scripts.cc
Statement readScript(Cursor& in);

// statements.cc
Statement readStatement(Cursor& in);

// Joins neighbours pairwise, as Spark does for AND and OR, into a tree of logarithmic depth.
template <typename Node, typename Combine>
Node balance(std::span<const Node> nodes, const Combine& combine) {
  if (nodes.size() == 1) return nodes[0];
  const size_t half = (nodes.size() + 1) / 2;
  return combine(balance(nodes.first(half), combine), balance(nodes.subspan(half), combine));
}

}  // namespace sandur::sql
