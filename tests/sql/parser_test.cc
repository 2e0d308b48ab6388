#include "sql/parser.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace sandur::sql {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// Names and calls as in Lisp. Other nodes show only their arguments.
std::string shape(const ExprPtr& expr) {
  if (expr->kind == Expr::Kind::kName) return formatName(expr->name);
  if (expr->kind == Expr::Kind::kLiteral) {
    return expr->type.is(TypeKind::kString) ? "'" + expr->value.asString() + "'" : sqlTypeName(expr->type);
  }
  std::string text = "(" + join(expr->name, ".");
  for (const auto& arg : expr->args) text += " " + shape(arg);
  return text + ")";
}

Error errorOf(const std::string& text) {
  try {
    parseStatement(text);
  } catch (const Error& error) {
    return error;
  }
  return {ErrorCode::kInternal, "it parsed"};
}

template <typename Node>
Node parsed(std::string_view text, const Properties& settings = {}) {
  return std::get<Node>(parseStatement(text, settings).node);
}

Select selectOf(std::string_view text, const Properties& settings = {}) {
  return std::get<Select>(parsed<QueryPtr>(text, settings)->body);
}

std::string repeated(std::string_view text, size_t count) {
  std::string out;
  for (size_t i = 0; i < count; ++i) out += text;
  return out;
}

using Cases = std::vector<std::pair<std::string, std::string>>;

TEST(SqlExpressions, BindAsInSpark) {
  for (const auto& [text, expected] : Cases{
           {"a + b * c - d", "(- (+ a (* b c)) d)"},
           {"a | b ^ c & d + e", "(| a (^ b (& c (+ d e))))"},
           {"a || b + c", "(+ (concat a b) c)"},
           {"-a * b DIV c", "(div (* (negative a) b) c)"},
           {"NOT a = b AND c OR d", "(or (and (not (= a b)) c) d)"},
           {"a != b IS NULL", "(isnull (not (= a b)))"},
           {"a BETWEEN b AND c AND d", "(and (and (>= a b) (<= a c)) d)"},
           {"a ! IN (b, c)", "(not (in a b c))"},
           {"a NOT LIKE ANY (b, c)", "(or (not (like a b)) (not (like a c)))"},
           {"a IS DISTINCT FROM b", "(not (<=> a b))"},
           {"TRIM(LEADING a FROM b)", "(ltrim a b)"},
           {"datediff(day, a, b)", "(timestampdiff 'DAY' a b)"},
           {"datediff(day, a)", "(datediff day a)"},
           {"count(*)", "(count int)"},
           {"t.`a``b`.1st", "t.`a``b`.`1st`"},
           {"order + end", "(+ order end)"},
       }) {
    EXPECT_EQ(shape(parseExpression(text)), expected) << text;
  }
}

TEST(SqlExpressions, LiteralsHaveSparksTypesAndText) {
  for (const auto& [text, expected] : Cases{
           {"-2147483648", "int"},
           {"2147483648", "bigint"},
           {"9223372036854775808", "decimal(19,0)"},
           {"1.50", "decimal(3,2)"},
           {".001", "decimal(3,3)"},
           {"1e2", "double"},
           {"1Y", "tinyint"},
           {"1.5f", "float"},
           {"INTERVAL 1 day 2 hours", "interval day to hour"},
           {R"('it''s' "x")", "'it'sx'"},
           {R"('\u6c37\101\t\%\q')", "'氷A\t\\%q'"},
           {R"('\uD83E\uDDCA')", "'🧊'"},
           {R"(r'\d')", R"('\d')"},
       }) {
    EXPECT_EQ(shape(parseExpression(text)), expected) << text;
  }
  EXPECT_EQ(parseExpression("INTERVAL -'1 02:03' DAY TO MINUTE")->value.asInt(), -93'780'000'000);
}

TEST(SqlQueries, GroupingSetsAreMultipliedOut) {
  using Set = std::vector<size_t>;
  EXPECT_THAT(selectOf("SELECT 1 FROM t GROUP BY a, ROLLUP(b, c)").groupBy.value_or(GroupBy{}).sets,
              ElementsAre(Set{0, 1, 2}, Set{0, 1}, Set{0}));
}

TEST(SqlQueries, TimeTravelComesBeforeTheAlias) {
  const RelationPtr from =
      selectOf("SELECT * FROM delta.`a/b` FOR SYSTEM_VERSION AS OF 9007199254740993 v").from;
  const auto& table = std::get<TableRef>(from->node);
  EXPECT_THAT(table.name, ElementsAre("delta", "a/b"));
  EXPECT_EQ(table.version->value.asInt(), 9007199254740993);
  EXPECT_EQ(from->alias, "v");
}

TEST(SqlStatements, CreateTable) {
  const auto table = parsed<CreateTable>(
      "create table if not exists a.t (id bigint not null comment 'n', m map<string,array<int>>) using "
      "ICEBERG "
      "partitioned by (days(ts), truncate(s, 4), kind string) tblproperties (a.b = 1) comment 'c'");
  EXPECT_EQ(table.mode, CreateTable::Mode::kIfNotExists);
  ASSERT_EQ(table.columns.size(), 3);
  EXPECT_TRUE(table.columns[0].required);
  EXPECT_EQ(sqlTypeName(table.columns[1].type), "map<string,array<int>>");
  ASSERT_EQ(table.partitioning.size(), 3);
  EXPECT_EQ(table.partitioning[0].transform.name(), "day");
  EXPECT_EQ(table.partitioning[1].transform.parameter, 4);
  EXPECT_EQ(table.properties, (Properties{{"a.b", "1"}, {"comment", "c"}}));
}

TEST(SqlStatements, BranchRetention) {
  const auto alter = parsed<AlterTable>(
      "ALTER TABLE t CREATE OR REPLACE BRANCH b AS OF VERSION 7 RETAIN 2 DAYS WITH SNAPSHOT RETENTION 3 "
      "SNAPSHOTS 1 HOURS");
  const auto& ref = std::get<CreateRef>(alter.changes.at(0));
  EXPECT_EQ(ref.snapshotId, 7);
  EXPECT_EQ(ref.maxRefAgeMs, 172'800'000);
  EXPECT_EQ(ref.minSnapshotsToKeep, 3);
  EXPECT_EQ(ref.maxSnapshotAgeMs, 3'600'000);
}

TEST(SqlStatements, SetKeepsItsValueAsWritten) {
  EXPECT_EQ(parsed<Set>("SET a.b = s3a://x/y=1 z -- why\n;").value, "s3a://x/y=1 z");
  EXPECT_EQ(parsed<Set>("SET a.b=x--y").value, "x--y");
  EXPECT_EQ(parsed<Set>("SET `a b`=`/*;`").value, "/*;");
  EXPECT_EQ(parsed<Set>("SET TIME ZONE INTERVAL -90 MINUTES").value, "-01:30");
}

TEST(SqlScripts, VariablesAreSubstitutedOrRefused) {
  const Select select = selectOf("SELECT '${x}-$', ${hivevar:x} /* ${unset} */", {{"x", "a"}});
  EXPECT_EQ(shape(select.items.at(0)), "'a-$'");
  EXPECT_EQ(shape(select.items.at(1)), "a");
  for (const char* text : {"SELECT '${x}'", "SELECT ${x}", "SET y = ${x}"}) {
    EXPECT_THAT(errorOf(text).what(), HasSubstr("is not set"));
  }
  EXPECT_THROW(parseStatement("SELECT ${x}", {{"x", "1; SELECT 2"}}), Error);
}

TEST(SqlScripts, EachStatementComesBeforeALaterOneFails) {
  ScriptParser parser("\xEF\xBB\xBFSELECT ';' -- ;\r\n;; /* ; /* ; */ */ SELECT `氷;`; SELECT 'open");
  EXPECT_EQ(parser.next().value_or(Statement{}).position.column, 1);
  const Position second = parser.next().value_or(Statement{}).position;
  EXPECT_EQ(std::pair(second.line, second.column), std::pair(2, 20));
  EXPECT_THROW(parser.next(), Error);
}

TEST(SqlScripts, AShellWaitsForTheEndOfQuotesCommentsAndStatements) {
  for (const char* text : {"", "-- a\n", "SELECT 1;", "SELECT 1; -- a", "nonsense;", "BEGIN SELECT 1; END;"})
    EXPECT_TRUE(isComplete(text)) << text;
  for (const char* text :
       {"SELECT 1", "SELECT ';", "SELECT 1 -- ;", "SELECT 1; /* ;", "SELECT 1; SELECT", "BEGIN SELECT 1;"}) {
    EXPECT_FALSE(isComplete(text)) << text;
  }
}

TEST(SqlErrors, NameTheCauseThePlaceAndTheRemedy) {
  for (const auto& [text, message] : Cases{
           {"SELECT '氷河',\n  FROM t", "at 'FROM': expected an expression (line 2, column 3)"},
           {"SELECT * FROM my-table", "needs `back quotes` (line 1, column 17)"},
           {"SELECT 128Y", "does not fit the type tinyint"},
           {"SELECT '\xE9'", "not UTF-8"},
           {"SELECT INTERVAL '1-12' YEAR TO MONTH", "too many months"},
           {"VALUES (1, 2), (3)", "Row 2 of VALUES"},
           {"SELECT rank() OVER w", "the window w"},
           {"SELECT 1; SELECT 2", "a second begins"},
       }) {
    EXPECT_THAT(errorOf(text).what(), HasSubstr(message));
  }
}

TEST(SqlErrors, WhatSparkKnowsIsRefusedByName) {
  for (const auto& [text, name] : Cases{{"CREATE INDEX i ON t (a)", "CREATE INDEX"},
                                        {"GRANT SELECT ON t TO u", "GRANT"},
                                        {"CREATE TABLE t (a int) STORED AS orc", "STORED AS"},
                                        {"SELECT * FROM t TABLESAMPLE (5M)", "TABLESAMPLE"}}) {
    EXPECT_EQ(errorOf(text).code(), ErrorCode::kUnsupported) << text;
    EXPECT_THAT(errorOf(text).what(), StartsWith(name));
  }
}

TEST(SqlLimits, EveryKindOfNestingIsBounded) {
  struct Nesting {
    std::string_view head, open, core, close;
  };
  for (const auto& [head, open, core, close] : std::vector<Nesting>{
           {"SELECT ", "(", "1", ")"},
           {"SELECT ", "f(", "1", ")"},
           {"SELECT ", "NOT ", "a", ""},
           {"SELECT ", "- ", "a", ""},
           {"SELECT ", "", "a", " + a"},
           {"SELECT ", "", "a", "[0]"},
           {"SELECT ", "x -> ", "a", ""},
           {"SELECT ", "CASE WHEN a THEN ", "a", " END"},
           {"", "(", "SELECT 1", ")"},
           {"", "SELECT * FROM (", "SELECT 1", ")"},
           {"", "WITH a AS (", "SELECT 1", ") SELECT 1"},
           {"", "", "SELECT 1", " EXCEPT SELECT 1"},
           {"SELECT * FROM ", "(", "t", ")"},
           {"SELECT * FROM ", "", "t", " JOIN t"},
           {"SELECT 1 GROUP BY ", "GROUPING SETS (", "a", ")"},
           {"", "EXPLAIN ", "SELECT 1", ""},
           {"", "BEGIN ", "SELECT 1", "; END"},
           {"ALTER TABLE t ADD COLUMN a ", "array<", "int", ">"},
       }) {
    const auto nested = [&](size_t depth) {
      return fmt::format("{}{}{}{}", head, repeated(open, depth), core, repeated(close, depth));
    };
    EXPECT_NO_THROW(parseStatement(nested(60))) << nested(1);
    EXPECT_EQ(errorOf(nested(kMaxDepth + 1)).code(), ErrorCode::kLimit) << nested(1);
  }
}

TEST(SqlLimits, LongListsAreNotDeep) {
  EXPECT_NO_THROW(parseStatement("SELECT a" + repeated(" OR a = 1 AND b", 2000)));
  EXPECT_NO_THROW(parseStatement("SELECT 1" + repeated(" UNION ALL SELECT 1", 2000)));
  EXPECT_NO_THROW(parseStatement("SELECT CASE" + repeated(" WHEN a THEN b", 2000) + " END"));
}

TEST(SqlLimits, WhatTheParserRepeatsCountsEachTime) {
  EXPECT_EQ(errorOf("SELECT " + repeated("(", 30) + "a" + repeated(" BETWEEN b AND c)", 30)).code(),
            ErrorCode::kLimit);
  EXPECT_EQ(errorOf("SELECT 1 GROUP BY CUBE (a" + repeated(", a", 12) + ")").code(), ErrorCode::kLimit);
}

TEST(SqlErrors, AMistypedStatementParsesOrHasAPlace) {
  const auto words = split(
      "WITH s AS ( SELECT a , sum ( b ) OVER ( ORDER BY a ROWS 1 PRECEDING ) , INTERVAL '1' DAY FROM t "
      "LATERAL VIEW "
      "explode ( c ) v AS d WHERE a IN ( 1 , 2 ) GROUP BY ROLLUP ( a ) ) MERGE INTO t USING s ON t . a = s . "
      "a WHEN "
      "MATCHED THEN UPDATE SET b = CAST ( c [ 0 ] AS decimal ( 9 , 2 ) ) WHEN NOT MATCHED THEN INSERT *",
      ' ');
  ASSERT_NO_THROW(parseStatement(join(words, " ")));
  for (size_t from = 0; from < words.size(); ++from) {
    for (size_t count = 1; count <= 8 && from + count <= words.size(); ++count) {
      auto rest = words;
      rest.erase(rest.begin() + static_cast<ptrdiff_t>(from),
                 rest.begin() + static_cast<ptrdiff_t>(from + count));
      const Error error = errorOf(join(rest, " "));
      if (error.code() != ErrorCode::kInternal) EXPECT_THAT(error.what(), HasSubstr("(line 1, column "));
    }
  }
}

}  // namespace
}  // namespace sandur::sql
