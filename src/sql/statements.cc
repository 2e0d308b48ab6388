#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.h"
#include "sql/column_definition.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

using StatementNode = decltype(Statement::node);

constexpr std::string_view kTimeZoneSetting = "spark.sql.session.timeZone";

struct RefusedStatement {
  std::string_view phrase;
  std::string_view remedy = {};
};

constexpr std::string_view kUseTemporaryView = "use CREATE OR REPLACE TEMPORARY VIEW";
constexpr std::string_view kNoTransactions = "each statement commits by itself";
constexpr auto kRefusedStatements = std::to_array<RefusedStatement>({
    {"CREATE TEMPORARY TABLE", kUseTemporaryView},
    {"CREATE TEMP TABLE", kUseTemporaryView},
    {"CREATE INDEX"},
    {"DROP INDEX"},
    {"LOAD DATA", "use sandur import, or INSERT ... SELECT from format.`path`"},
    {"ADD JAR"},
    {"ADD FILE"},
    {"ADD ARCHIVE"},
    {"LIST"},
    {"GRANT"},
    {"REVOKE"},
    {"SET ROLE"},
    {"START TRANSACTION", kNoTransactions},
    {"BEGIN TRANSACTION", kNoTransactions},
    {"BEGIN ;", kNoTransactions},
    {"COMMIT", kNoTransactions},
    {"ROLLBACK", "use RESTORE TABLE"},
    {"FSCK", "RESTORE a version that has all its files"},
});

bool acceptNamespaceWord(Cursor& in) { return in.acceptAny({"NAMESPACE", "DATABASE", "SCHEMA"}); }

StatementNode readCreate(Cursor& in) {
  if (in.accept("EXTERNAL TABLE")) {
    CreateTable table = readCreateTable(in, CreateTable::Mode::kCreate);
    const auto isPath = [](const auto& option) { return equalsIgnoreCase(option.first, "path"); };
    if (!table.location && std::ranges::none_of(table.properties, isPath))
      in.expected("LOCATION, which an external table needs");
    return table;
  }
  const bool replace = in.accept("OR REPLACE");
  if (in.accept("TABLE")) {
    return readCreateTable(in, replace ? CreateTable::Mode::kCreateOrReplace : CreateTable::Mode::kCreate);
  }
  if (in.acceptAny({"TEMPORARY VIEW", "TEMP VIEW"})) return readCreateView(in, ViewKind::kLocal, replace);
  if (in.acceptAny({"GLOBAL TEMPORARY VIEW", "GLOBAL TEMP VIEW"}))
    return readCreateView(in, ViewKind::kGlobal, replace);
  if (in.accept("VIEW")) return readCreateView(in, ViewKind::kStored, replace);
  if (replace || !acceptNamespaceWord(in)) in.expected("TABLE, NAMESPACE, VIEW or TEMPORARY VIEW");
  return readCreateNamespace(in);
}

StatementNode readDrop(Cursor& in) {
  const bool table = in.accept("TABLE");
  const bool view = !table && in.accept("VIEW");
  if (!table && !view && !acceptNamespaceWord(in)) in.expected("TABLE, NAMESPACE or VIEW");
  const bool ifExists = in.accept("IF EXISTS");
  Name name = readTableName(in);
  if (table) return DropTable{std::move(name), ifExists, in.accept("PURGE")};
  if (view) return DropView{std::move(name), ifExists};
  return DropNamespace{std::move(name), ifExists, !in.accept("RESTRICT") && in.accept("CASCADE")};
}

Call readProcedureCall(Cursor& in) {
  Call call;
  call.procedure = in.name("a procedure");
  in.expect("(");
  if (in.accept(")")) return call;
  do {
    Call::Argument argument;
    if (in.at("=>", 1)) {
      argument.name = toLower(in.identifier());
      in.take();
    } else if (!call.arguments.empty() && !call.arguments.back().name.empty()) {
      in.expected("name => value, since the argument before has a name");
    }
    argument.value = readExpression(in);
    call.arguments.push_back(std::move(argument));
  } while (in.accept(","));
  in.expect(")");
  return call;
}

StatementNode readSetTimeZone(Cursor& in) {
  const std::string key(kTimeZoneSetting);
  if (in.accept("LOCAL")) return Reset{key};
  if (in.atString()) return Set{key, readString(in)};
  if (!in.at("INTERVAL")) in.expected("LOCAL, a 'zone', or an interval");
  const Position position = in.position();
  const ExprPtr offset = tryInterval(in);
  constexpr int64_t kSecond = 1'000'000;
  const Value::Items parts = !offset                                        ? Value::Items{}
                             : offset->type.is(TypeKind::kCalendarInterval) ? offset->value.items()
                             : offset->type.is(TypeKind::kDayTimeInterval)
                                 ? Value::Items{Value::ofInt(0), Value::ofInt(0), offset->value}
                                 : Value::Items{};
  const int64_t seconds = parts.empty() ? 0 : parts[2].asInt() / kSecond;
  const int64_t size = std::abs(seconds);
  if (parts.empty() || parts[0].asInt() != 0 || parts[1].asInt() != 0 || parts[2].asInt() % kSecond != 0 ||
      size > int64_t{18} * 3600) {
    failAt("INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE"_class, position,
           "A zone's interval has whole seconds, up to 18 hours");
  }
  return Set{key, fmt::format("{}{:02}:{:02}{}", seconds < 0 ? '-' : '+', size / 3600, size / 60 % 60,
                              size % 60 == 0 ? "" : fmt::format(":{:02}", size % 60))};
}

// A setting's key and value are the text as written, or what one pair of back quotes holds.
std::string unquotedSetting(std::string_view text) {
  text = trim(text);
  const bool quoted = text.size() >= 2 && text.starts_with('`') && text.ends_with('`');
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

StatementNode readSet(Cursor& in) {
  if (in.accept("TIME ZONE")) return readSetTimeZone(in);
  if (in.at("CATALOG") && !in.atEnd(1) && in.atEnd(2)) {
    in.take();
    return Use{Use::Kind::kCatalog,
               in.atString() ? Name{readString(in)} : Name{join(in.reference("a catalog"), ".")}};
  }
  if (in.accept("- V") || in.atEnd()) return Set{};
  const Position position = in.position();
  const std::string_view text = in.takeRest();
  if (const size_t open = text.find("${");
      open != std::string_view::npos && text.find('}', open) != std::string_view::npos) {
    failAt(ErrorCode::kAnalysis, position,
           "The variable in this value is not set, or is a secret of the server; give it with SET or --conf");
  }
  const size_t equals = text.find('=');
  Set set{unquotedSetting(text.substr(0, equals)), std::nullopt};
  if (set.key.empty() ||
      (!text.starts_with('`') && set.key.find_first_of(" \t\r\n'\"") != std::string::npos)) {
    failAt("INVALID_SET_SYNTAX"_class, position, "Syntax error: expected SET key = value");
  }
  if (equals != std::string_view::npos) set.value = unquotedSetting(text.substr(equals + 1));
  return set;
}

StatementNode readCache(Cursor& in) {
  const bool lazy = in.accept("LAZY");
  in.expect("TABLE");
  Name name = readTableName(in);
  if (in.accept("OPTIONS")) readProperties(in);
  if (in.atEnd()) return Refresh{std::move(name), false, Refresh::Kind::kCache, lazy};
  if (name.size() > 1) in.expected("the end of the statement, since a cached query's name has no namespace");
  in.accept("AS");
  return CreateView{.name = std::move(name), .query = readQuery(in), .cached = true};
}

Explain readExplain(Cursor& in) {
  const Cursor::Level level(in);
  Explain explain;
  if (in.atAny({"EXTENDED", "FORMATTED", "COST", "CODEGEN", "LOGICAL"}))
    explain.mode = toLower(in.take().text);
  explain.statement = std::make_shared<const Statement>(readStatement(in));
  return explain;
}

AlterTable readTableComment(Cursor& in) {
  Name table = readTableName(in);
  in.expect("IS");
  if (in.accept("NULL")) return {std::move(table), {UnsetProperties{{"comment"}, true}}};
  return {std::move(table), {SetProperties{{{"comment", readString(in)}}}}};
}

AlterNamespace readAlterNamespace(Cursor& in) {
  AlterNamespace alter{readTableName(in)};
  refuseSchemaCollation(in);
  if (in.acceptAny({"SET DBPROPERTIES", "SET PROPERTIES"})) {
    alter.set = readProperties(in);
  } else if (in.acceptAny({"UNSET DBPROPERTIES", "UNSET PROPERTIES"})) {
    alter.unset = in.listInParentheses(readPropertyKey);
  } else if (in.accept("SET LOCATION")) {
    alter.set["location"] = readString(in);
  } else {
    in.expected("SET DBPROPERTIES or UNSET DBPROPERTIES");
  }
  return alter;
}

AlterNamespace readNamespaceComment(Cursor& in) {
  Name name = readTableName(in);
  in.expect("IS");
  if (in.accept("NULL")) return {std::move(name), {}, {"comment"}};
  return {std::move(name), {{"comment", readString(in)}}};
}

Analyze readAnalyze(Cursor& in) {
  Analyze analyze{.ofNamespace = in.accept("TABLES")};
  if (!analyze.ofNamespace) in.expect("TABLE");
  if (!analyze.ofNamespace || in.acceptAny({"IN", "FROM"})) analyze.name = readTableName(in);
  readPartition(in);
  in.expect("COMPUTE STATISTICS");
  if (in.accept("FOR COLUMNS")) {
    analyze.columns = in.list([](Cursor& list) { return list.identifier("a column"); });
  } else {
    in.acceptAny({"NOSCAN", "FOR ALL COLUMNS"});
  }
  return analyze;
}

StatementNode readSessionCommand(Cursor& in) {
  if (in.accept("USE")) {
    const bool space = in.peek(1).isIdentifier() && acceptNamespaceWord(in);
    const bool catalog = !space && in.peek(1).isIdentifier() && in.accept("CATALOG");
    return Use{space ? Use::Kind::kNamespace : (catalog ? Use::Kind::kCatalog : Use::Kind::kAny),
               readTableName(in)};
  }
  if (in.accept("SET")) return readSet(in);
  if (in.accept("RESET")) return Reset{unquotedSetting(in.takeRest())};
  if (in.accept("CACHE")) return readCache(in);
  if (in.accept("CLEAR CACHE")) return Refresh{.kind = Refresh::Kind::kUncache};
  const auto kind = in.at("UNCACHE") ? Refresh::Kind::kUncache : Refresh::Kind::kRefresh;
  if (in.acceptAny({"REFRESH TABLE", "UNCACHE TABLE"})) {
    const bool ifExists = in.accept("IF EXISTS");
    return Refresh{readTableName(in), ifExists, kind};
  }

  if (in.acceptAny({"MSCK REPAIR TABLE", "REPAIR TABLE"})) {
    AlterPartitions repair{readTableName(in)};
    in.acceptAny({"ADD PARTITIONS", "DROP PARTITIONS", "SYNC PARTITIONS"});
    return repair;
  }
  if (!in.accept("REFRESH")) in.expected("a statement, such as SELECT, INSERT, CREATE or SHOW");
  return Refresh{.path = readString(in)};
}

StatementNode readCommand(Cursor& in) {
  for (const auto& [phrase, remedy] : kRefusedStatements) {
    if (in.at(phrase)) in.refuse(phrase, remedy);
  }
  if (in.accept("CREATE")) return readCreate(in);
  if (in.accept("REPLACE TABLE")) return readCreateTable(in, CreateTable::Mode::kReplace);
  if (in.accept("DROP")) return readDrop(in);
  if (in.accept("ALTER")) {
    if (in.accept("VIEW")) return readAlterView(in);
    if (acceptNamespaceWord(in)) return readAlterNamespace(in);
    in.expect("TABLE");
    return readAlterTable(in);
  }
  if (in.accept("COMMENT ON TABLE")) return readTableComment(in);
  if (in.acceptAny({"COMMENT ON NAMESPACE", "COMMENT ON DATABASE", "COMMENT ON SCHEMA"}))
    return readNamespaceComment(in);
  if (in.accept("ANALYZE")) return readAnalyze(in);
  if (in.accept("TRUNCATE")) {
    in.expect("TABLE");
    return Truncate{readTableName(in), readStaticPartition(in)};
  }
  if (in.accept("OPTIMIZE")) return readOptimize(in);
  if (in.accept("REORG")) return readReorg(in);
  if (in.accept("VACUUM")) return readVacuum(in);
  if (in.accept("RESTORE")) return readRestore(in);
  if (in.accept("CONVERT")) return readConvert(in);
  if (in.accept("GENERATE")) return readGenerate(in);
  if (in.accept("CALL")) return readProcedureCall(in);
  if (in.accept("SHOW")) return readShow(in);
  if (in.acceptAny({"DESCRIBE", "DESC"})) return readDescribe(in);
  if (in.accept("EXPLAIN")) return readExplain(in);
  return readSessionCommand(in);
}

}  // namespace

Statement readStatement(Cursor& in) {
  if (in.atAny({"SELECT", "WITH", "(", "VALUES", "FROM", "TABLE", "INSERT", "DELETE", "UPDATE", "MERGE",
                "MAP", "REDUCE"})) {
    return readQueryOrWrite(in);
  }
  if (std::optional<Statement> statement = tryRoutineStatement(in)) return std::move(*statement);
  if (std::optional<Statement> statement = tryMaterializedView(in)) return std::move(*statement);
  const Position position = in.position();
  return {readCommand(in), position};
}

}  // namespace sandur::sql
