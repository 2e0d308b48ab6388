#pragma once

#include <string>
#include <string_view>

#include "sql/cursor.h"
#include "table/definition.h"

// What CREATE TABLE and ALTER TABLE say of a column beyond its Field. In a declared type, a char(n) or
// varchar(n) is a string of that length, and a char(n) has the precision 1.
namespace sandur::sql {

Type readDeclaredType(Cursor& in);
Type parseDeclaredType(std::string_view text);
Type withoutLengths(Type declared);
// For ColumnRule::declaredType, and so empty for a type without lengths.
std::string declaredTypeOf(const Type& declared);
inline std::string declaredTypeOf(std::string_view text) { return declaredTypeOf(parseDeclaredType(text)); }

// What follows COLLATE or DEFAULT COLLATION, as parseCollation() names it.
std::string readCollation(Cursor& in);

// Gives the table's default to the strings of a column that is no char(n) or varchar(n).
void applyDefaultCollation(std::string_view collation, const ColumnRule& rule, Field& column);
// Spark has it behind a flag.
void refuseSchemaCollation(const Cursor& in);

// NOT NULL or COMMENT.
bool tryFieldOption(Cursor& in, Field& field);
// What follows a column's name.
Field readColumnDefinition(Cursor& in, std::string name, ColumnRule& rule);
// What follows DEFAULT, as it was written.
std::string readDefault(Cursor& in);
// What follows CONSTRAINT.
AddCheck readCheck(Cursor& in);
// What follows CLUSTER BY.
std::vector<ColumnPath> readClustering(Cursor& in);

}  // namespace sandur::sql
