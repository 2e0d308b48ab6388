#include <set>

#include "base/error.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

void readInsertDirectory(Cursor& in, Insert& insert) {
  const Position position = in.position();
  const bool isLocal = in.accept("LOCAL");
  in.expect("DIRECTORY");
  Properties& options = insert.directoryOptions.emplace();
  if (in.atString()) options["path"] = readString(in);
  if (in.at("STORED AS PARQUET")) {
    in.expect("STORED AS");
  } else if (!in.accept("USING")) {
    in.refuse("INSERT OVERWRITE DIRECTORY in a format of Hive", "write USING parquet, csv, json or text");
  }
  const std::string format = join(in.name("a format, such as parquet"), ".");
  for (auto& [key, value] : in.accept("OPTIONS") ? readProperties(in) : Properties{}) {
    if (!options.emplace(toLower(key), std::move(value)).second)
      failAt(ErrorCode::kSyntax, position, "The directory's " + key + " is given twice");
  }
  const auto path = options.extract("path");
  if (!path || path.mapped().empty()) failAt(ErrorCode::kSyntax, position, "The directory needs a 'path'");
  if (isLocal && path.mapped().find("://") != std::string::npos && !path.mapped().starts_with("file:"))
    failAt(ErrorCode::kSyntax, position, "A LOCAL directory cannot have a remote address");
  insert.table = {format, path.mapped()};
}

void readInsertTable(Cursor& in, Insert& insert) {
  in.accept("TABLE");
  insert.table = readTableName(in);
  insert.partition = readPartition(in);
  if (in.at("IF NOT EXISTS")) in.refuse("INSERT ... IF NOT EXISTS");
  insert.byName = in.accept("BY NAME");
  if (!insert.byName && in.at("(") && !in.atQuery()) insert.columns = in.identifierList();
  if (!insert.overwrite && in.accept("REPLACE WHERE")) insert.replaceWhere = readExpression(in);
}

// `from` is the FROM clause that came before INSERT, or null.
Insert readInsert(Cursor& in, std::vector<CommonTable> with, const RelationPtr& from = nullptr) {
  Insert insert;
  insert.overwrite = in.accept("OVERWRITE");
  if (!insert.overwrite && !in.accept("INTO")) in.expected("INTO or OVERWRITE");
  const bool isDirectory =
      in.at("LOCAL DIRECTORY") || (in.at("DIRECTORY") && (in.atString(1) || in.at("USING", 1)));
  insert.overwrite&& isDirectory ? readInsertDirectory(in, insert) : readInsertTable(in, insert);
  insert.query = from ? readSelectOver(in, from) : readQuery(in);
  if (!with.empty()) {
    Query outer;
    outer.position = insert.query->position;
    outer.with = std::move(with);
    outer.body = insert.query;
    insert.query = makeQuery(std::move(outer));
  }
  return insert;
}

bool atMultiInsert(const Cursor& in) {
  if (!in.at("FROM")) return false;
  for (size_t ahead = 1; !in.atEnd(ahead); ahead += in.peek(ahead).span + 1) {
    if (in.atAny({"INSERT INTO", "INSERT OVERWRITE"}, ahead)) return true;
  }
  return false;
}

MultiInsert readMultiInsert(Cursor& in, const std::vector<CommonTable>& with) {
  in.expect("FROM");
  const RelationPtr from = readFrom(in);
  MultiInsert statement;
  do {
    in.expect("INSERT");
    statement.inserts.push_back(readInsert(in, with, from));
  } while (in.at("INSERT"));
  return statement;
}

Target readTarget(Cursor& in, std::vector<CommonTable> with) {
  Target target;
  target.position = in.position();
  target.with = std::move(with);
  target.table = readTableName(in);
  std::vector<std::string> columns;
  readTableAlias(in, target.alias, columns);
  if (!columns.empty()) {
    failAt(ErrorCode::kSyntax, target.position, "The table that is changed cannot have column aliases");
  }
  return target;
}

Assignment readAssignedColumn(Cursor& in) {
  Assignment assignment;
  assignment.position = in.position();
  assignment.column = in.name("a column");
  return assignment;
}

Assignment readAssignment(Cursor& in) {
  Assignment assignment = readAssignedColumn(in);
  if (!in.accept("==")) in.expect("=");
  assignment.value = readExpression(in);
  return assignment;
}

ExprPtr readOptionalWhere(Cursor& in) { return in.accept("WHERE") ? readExpression(in) : nullptr; }

void readMergeInsert(Cursor& in, MergeClause& clause) {
  in.expect("INSERT");
  clause.action = MergeClause::Action::kInsert;
  clause.star = in.accept("*");
  if (clause.star) return;
  if (!in.at("(")) in.expected("* or a list of columns");
  clause.assignments = in.listInParentheses(readAssignedColumn);
  const Position position = in.position();
  in.expect("VALUES");
  const auto values = in.listInParentheses(readExpression);
  if (values.size() != clause.assignments.size()) {
    failAt(
        ErrorCode::kSyntax, position,
        fmt::format("INSERT names {} columns, but has {} values", clause.assignments.size(), values.size()));
  }
  for (size_t i = 0; i < values.size(); ++i) clause.assignments[i].value = values[i];
}

MergeClause readMergeClause(Cursor& in) {
  using When = MergeClause::When;
  MergeClause clause;
  clause.position = in.position();
  in.expect("WHEN");
  if (in.accept("NOT MATCHED BY SOURCE")) {
    clause.when = When::kNotMatchedBySource;
  } else if (in.acceptAny({"NOT MATCHED BY TARGET", "NOT MATCHED"})) {
    clause.when = When::kNotMatched;
  } else {
    in.expect("MATCHED");
  }
  if (in.accept("AND")) clause.condition = readExpression(in);
  in.expect("THEN");
  if (clause.when == When::kNotMatched) {
    readMergeInsert(in, clause);
  } else if (!in.accept("DELETE")) {
    if (!in.accept("UPDATE SET")) in.expected("DELETE or UPDATE SET");
    clause.action = MergeClause::Action::kUpdate;
    clause.star = clause.when == When::kMatched && in.accept("*");
    if (!clause.star) clause.assignments = in.list(readAssignment);
  }
  return clause;
}

Merge readMerge(Cursor& in, Cursor::Level& level, std::vector<CommonTable> with) {
  Merge merge;
  merge.mergeSchema = in.accept("WITH SCHEMA EVOLUTION");
  in.expect("INTO");
  merge.target = readTarget(in, std::move(with));
  in.expect("USING");
  merge.source = readRelationPrimary(in);
  in.expect("ON");
  merge.on = readExpression(in);
  do {
    MergeClause clause = readMergeClause(in);
    for (const auto& earlier : merge.clauses) {
      if (earlier.when == clause.when && !earlier.condition) {
        failAt(clause.when == MergeClause::When::kMatched ? "NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION"_class
               : clause.when == MergeClause::When::kNotMatched
                   ? "NON_LAST_NOT_MATCHED_BY_TARGET_CLAUSE_OMIT_CONDITION"_class
                   : "NON_LAST_NOT_MATCHED_BY_SOURCE_CLAUSE_OMIT_CONDITION"_class,
               earlier.position, "Among WHEN clauses of one kind, only the last may lack a condition");
      }
    }
    merge.clauses.push_back(std::move(clause));
    level.deepen();
  } while (in.at("WHEN"));
  return merge;
}

}  // namespace

std::vector<PartitionValue> readPartition(Cursor& in) {
  if (!in.accept("PARTITION")) return {};
  std::set<std::string> names;
  return in.listInParentheses([&](Cursor& list) {
    const Position position = list.position();
    PartitionValue entry{list.identifier("a partition column"), nullptr};
    if (!names.insert(toLower(entry.column)).second)
      failAt("DUPLICATE_KEY"_class, position, "PARTITION names " + entry.column + " twice");
    if (list.accept("=")) {
      entry.value = tryConstant(list);
      if (!entry.value) list.expected("a constant");
    }
    return entry;
  });
}

std::vector<PartitionValue> readStaticPartition(Cursor& in) {
  const Position position = in.position();
  std::vector<PartitionValue> partition = readPartition(in);
  for (const PartitionValue& entry : partition) {
    if (!entry.value)
      failAt("INVALID_SQL_SYNTAX.EMPTY_PARTITION_VALUE"_class, position,
             "PARTITION needs a value for " + entry.column);
  }
  return partition;
}

Statement readQueryOrWrite(Cursor& in) {
  Cursor::Level level(in);
  const Position position = in.position();
  auto with = readWith(in, level);
  if (in.accept("INSERT")) return {readInsert(in, std::move(with)), position};
  if (atMultiInsert(in)) return {readMultiInsert(in, with), position};
  if (in.accept("MERGE")) return {readMerge(in, level, std::move(with)), position};
  if (in.accept("DELETE")) {
    in.expect("FROM");
    return {Delete{readTarget(in, std::move(with)), readOptionalWhere(in)}, position};
  }
  if (in.accept("UPDATE")) {
    Target target = readTarget(in, std::move(with));
    in.expect("SET");
    return {Update{std::move(target), in.list(readAssignment), readOptionalWhere(in)}, position};
  }
  return {readQueryBody(in, level, std::move(with)), position};
}

}  // namespace sandur::sql
