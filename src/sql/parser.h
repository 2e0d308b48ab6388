#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "sql/bindings.h"
#include "sql/modes.h"
#include "sql/statement.h"

// src/sql turns Spark 4.1's SQL, with Iceberg's and Delta's extensions, into typed statements. It does no I/O
// and resolves no name. Start with what it makes, statement.h and ast.h. Behind the functions here, lexer.h
// makes tokens, cursor.h walks them, and grammar.h lists the rules by file. Those follow Spark's
// SqlBaseParser.g4 and Iceberg's IcebergSqlExtensions.g4.
//
// Errors have their position. They are kSyntax, kUnsupported for what Spark knows and Sandur does not,
// kLimit, or kAnalysis for what is wrong whatever the tables hold, such as a variable that is not set.
namespace sandur::sql {

// No parsed tree is deeper, so later passes may recurse over it.
inline constexpr int kMaxDepth = 400;
// Of one statement. What the parser repeats, such as the left side of BETWEEN, counts each time.
inline constexpr size_t kMaxTokens = 2'000'000;
inline constexpr size_t kMaxStatementBytes = size_t{64} << 20;
inline constexpr size_t kMaxGroupingSets = 4096;

// Reads a text one statement at a time, so that each can run before a later one fails to parse.
// The text must outlive the parser. A byte order mark is skipped.
class ScriptParser {
 public:
  explicit ScriptParser(std::string_view text);

  // Empty at the end. As in Spark, ${key} and ${hivevar:key} stand for a setting's value, in quotes too.
  std::optional<Statement> next(const Properties& settings = {}, const Bindings& bindings = {});

 private:
  std::string_view rest_;
  Position position_{1, 1};
};

// Exactly one statement, with or without a closing semicolon.
Statement parseStatement(std::string_view text, const Properties& settings = {},
                         const Bindings& bindings = {});
// That of a ScriptPart, whose ${variables} were replaced with those of its script.
Statement parseScriptPart(const ScriptPart& part, const Modes& modes, const Bindings& bindings);

// Whether a shell should run the text: no quote, comment, statement or block is left open at its end.
bool isComplete(std::string_view text);

// May have an alias, or be a star.
ExprPtr parseExpression(std::string_view text, const Modes& modes = {}, const Bindings& bindings = {});
// "array<int>", or a list of columns such as "a int, b string", which gives a struct.
Type parseType(std::string_view text, const Modes& modes = {});
Name parseName(std::string_view text);
// "id DESC NULLS LAST, bucket(4, name)", as in WRITE ORDERED BY.
std::vector<SortColumn> parseSortOrder(std::string_view text);
// The columns of "zorder(a, b)". Empty for a sort order of any other form.
std::vector<Name> parseZOrder(std::string_view text);

}  // namespace sandur::sql
