#include <algorithm>

#include "base/error.h"
#include "sql/column_definition.h"
#include "sql/grammar.h"
#include "table/collation.h"

namespace sandur::sql {
namespace {

// A list that may stand in parentheses.
template <typename Parse>
auto readLooseList(Cursor& in, Parse parse) {
  return in.at("(") ? in.listInParentheses(parse) : in.list(parse);
}

Name readColumnPath(Cursor& in) { return in.name("a column"); }

std::optional<ColumnPosition> tryColumnPosition(Cursor& in) {
  if (in.accept("FIRST")) return ColumnPosition{};
  if (in.accept("AFTER")) return ColumnPosition{in.identifier("a column")};
  return std::nullopt;
}

TableChange readAddColumn(Cursor& in) {
  AddColumn add;
  add.parent = readColumnPath(in);
  add.field = readColumnDefinition(in, add.parent.back(), add.rule);
  add.parent.pop_back();
  add.position = tryColumnPosition(in);
  if (in.accept("COMMENT")) add.field.doc = readString(in);
  return add;
}

std::vector<TableChange> readDropColumns(Cursor& in) {
  const bool ifExists = in.accept("IF EXISTS");
  return readLooseList(
      in, [ifExists](Cursor& list) -> TableChange { return DropColumn{readColumnPath(list), ifExists}; });
}

AlterColumn readAlterColumn(Cursor& in) {
  AlterColumn alter;
  alter.column = readColumnPath(in);
  if (in.accept("SET DEFAULT")) {
    alter.defaultValue = readDefault(in);
  } else if (in.accept("DROP DEFAULT")) {
    alter.defaultValue = "";
  }
  alter.syncsIdentity = !alter.defaultValue && in.accept("SYNC IDENTITY");
  if (alter.defaultValue || alter.syncsIdentity) return alter;
  // Hive's form repeats the name before the type.
  const bool repeated = equalsIgnoreCase(in.peek().text, alter.column.back()) && in.peek(1).isIdentifier();
  if (repeated) in.take();
  if (repeated || in.accept("TYPE")) {
    const Type declared = readDeclaredType(in);
    alter.type = withoutLengths(declared);
    alter.declaredType = declaredTypeOf(declared);
  }
  if (in.at("NOT NULL", 1) && in.atAny({"SET", "DROP"})) {
    alter.required = equalsIgnoreCase(in.take().text, "SET");
    in.expect("NOT NULL");
  }
  if (in.accept("COMMENT")) alter.comment = readString(in);
  alter.position = tryColumnPosition(in);
  if (!alter.type && !alter.required && !alter.comment && !alter.position) {
    in.expected("TYPE, COMMENT, SET NOT NULL, DROP NOT NULL, SET DEFAULT, FIRST or AFTER");
  }
  return alter;
}

ChangePartitionField readPartitionFieldChange(Cursor& in) {
  ChangePartitionField change;
  const std::string verb = toUpper(in.take().text);
  in.expect("PARTITION FIELD");
  if (verb != "ADD") change.drop = readTransform(in);
  if (verb == "DROP") return change;
  if (verb == "REPLACE") in.expect("WITH");
  change.add = readTransform(in);
  if (in.accept("AS")) change.name = in.identifier();
  return change;
}

SetWriteOrder readWriteOrder(Cursor& in) {
  SetWriteOrder write;
  bool distributed = in.accept("DISTRIBUTED BY PARTITION");
  if (in.accept("UNORDERED")) {
    write.distribution = "none";
  } else if (in.accept("LOCALLY ORDERED BY")) {
    write.order = readSortOrder(in);
  } else if (in.accept("ORDERED BY")) {
    write.order = readSortOrder(in);
    write.distribution = "range";
  } else if (!distributed) {
    in.expected("ORDERED BY, LOCALLY ORDERED BY, UNORDERED or DISTRIBUTED BY PARTITION");
  }
  distributed = distributed || in.accept("DISTRIBUTED BY PARTITION");
  if (distributed) write.distribution = "hash";
  return write;
}

int64_t readRetentionMillis(Cursor& in) {
  const Position position = in.position();
  const int64_t amount = in.integer();
  int64_t minutes = 1;
  if (in.accept("DAYS")) {
    minutes = int64_t{24} * 60;
  } else if (in.accept("HOURS")) {
    minutes = 60;
  } else if (!in.accept("MINUTES")) {
    in.expected("DAYS, HOURS or MINUTES");
  }
  int64_t millis = 0;
  if (amount < 1 || __builtin_mul_overflow(amount, minutes * 60'000, &millis)) {
    failAt(ErrorCode::kSyntax, position,
           "The time to retain must be positive, and fit a bigint of milliseconds");
  }
  return millis;
}

bool readRefKind(Cursor& in) {
  if (in.accept("TAG")) return false;
  if (!in.accept("BRANCH")) in.expected("BRANCH or TAG");
  return true;
}

CreateRef readCreateRef(Cursor& in) {
  CreateRef ref;
  ref.create = in.accept("CREATE");
  ref.replace = in.accept(ref.create ? "OR REPLACE" : "REPLACE");
  ref.branch = readRefKind(in);
  ref.ifNotExists = !ref.replace && in.accept("IF NOT EXISTS");
  ref.name = in.identifier();
  if (in.accept("AS")) {
    in.expect("OF VERSION");
    ref.snapshotId = in.integer();
  }
  if (in.accept("RETAIN")) ref.maxRefAgeMs = readRetentionMillis(in);
  if (ref.branch && in.accept("WITH")) {
    in.expect("SNAPSHOT RETENTION");
    if (in.at("SNAPSHOTS", 1)) {
      ref.minSnapshotsToKeep = in.integer();
      in.take();
    }
    if (!ref.minSnapshotsToKeep || !in.atEnd()) ref.maxSnapshotAgeMs = readRetentionMillis(in);
  }
  return ref;
}

std::vector<TableChange> readAlterColumns(Cursor& in) {
  in.accept("COLUMN");
  std::vector<TableChange> changes;
  do {
    const Position position = in.position();
    AlterColumn alter = readAlterColumn(in);
    for (const TableChange& change : changes) {
      const AlterColumn& earlier = std::get<AlterColumn>(change);
      if (alter.syncsIdentity || earlier.syncsIdentity) in.refuse("SYNC IDENTITY beside other changes");
      const auto [mine, theirs] = std::ranges::mismatch(alter.column, earlier.column, equalsIgnoreCase);
      if (mine == alter.column.end() || theirs == earlier.column.end()) {
        failAt("NOT_SUPPORTED_CHANGE_SAME_COLUMN"_class, position,
               formatName(alter.column) + " is changed twice; use a statement for each change");
      }
    }
    changes.emplace_back(std::move(alter));
  } while (in.accept(","));
  return changes;
}

std::optional<AlterPartitions> tryPartitionChange(Cursor& in) {
  using Action = AlterPartitions::Action;
  AlterPartitions alter;
  const auto readOne = [&] {
    if (!in.at("PARTITION (")) in.expected("PARTITION (column = value)");
    alter.partitions.push_back(readStaticPartition(in));
    if (in.atAny({"LOCATION", "SET LOCATION"}))
      in.refuse("A partition's LOCATION", "move its files to its key=value folder in the table's");
  };
  if (in.atAny({"ADD PARTITION (", "ADD IF NOT EXISTS"})) {
    in.take();
    alter = {.action = Action::kAdd, .tolerant = in.accept("IF NOT EXISTS")};
    do readOne();
    while (!in.atEnd());
  } else if (in.atAny({"DROP PARTITION (", "DROP IF EXISTS"})) {
    in.take();
    alter = {.action = Action::kDrop, .tolerant = in.accept("IF EXISTS")};
    do readOne();
    while (in.accept(","));
    in.accept("PURGE");
  } else if (in.at("PARTITION")) {
    alter.action = Action::kRename;
    readOne();
    in.expect("RENAME TO");
    readOne();
  } else if (!in.accept("RECOVER PARTITIONS")) {
    return std::nullopt;
  }
  return alter;
}

TableChange readTableChange(Cursor& in) {
  if (in.accept("ADD CONSTRAINT")) return readCheck(in);
  if (in.accept("DROP CONSTRAINT")) {
    const bool ifExists = in.accept("IF EXISTS");
    return DropCheck{toLower(in.identifier("a constraint's name")), ifExists};
  }
  if (in.accept("CLUSTER BY")) return SetClustering{readClustering(in)};
  if (in.at("PARTITION FIELD", 1) && in.atAny({"ADD", "DROP", "REPLACE"}))
    return readPartitionFieldChange(in);
  for (const auto* change :
       {"REPLACE COLUMNS", "SET LOCATION", "SET SERDE", "SET SERDEPROPERTIES", "DROP FEATURE"}) {
    if (in.at(change)) in.refuse(std::string("ALTER TABLE ... ") + change);
  }
  if (in.accept("RENAME TO")) return RenameTable{readTableName(in)};
  if (in.accept("RENAME")) {
    in.expect("COLUMN");
    Name column = readColumnPath(in);
    in.expect("TO");
    return RenameColumn{std::move(column), in.identifier()};
  }

  if (in.accept("DEFAULT COLLATION")) return SetProperties{{{kDefaultCollationKey, readCollation(in)}}};
  if (in.accept("SET TBLPROPERTIES")) return SetProperties{readProperties(in)};
  if (in.accept("UNSET TBLPROPERTIES")) {
    const bool ifExists = in.accept("IF EXISTS");
    return UnsetProperties{in.listInParentheses(readPropertyKey), ifExists};
  }
  if (in.accept("WRITE")) return readWriteOrder(in);
  if (in.accept("SET IDENTIFIER FIELDS")) return ChangeIdentifierFields{false, in.list(readColumnPath)};
  if (in.accept("DROP IDENTIFIER FIELDS")) return ChangeIdentifierFields{true, in.list(readColumnPath)};
  if (in.atAny({"CREATE", "REPLACE"})) return readCreateRef(in);
  if (in.accept("DROP")) {
    if (!in.atAny({"BRANCH", "TAG"}))
      in.expected("COLUMN, CONSTRAINT, PARTITION FIELD, IDENTIFIER FIELDS, BRANCH or TAG");
    DropRef drop;
    drop.branch = readRefKind(in);
    drop.ifExists = in.accept("IF EXISTS");
    drop.name = in.identifier();
    return drop;
  }
  if (in.accept("ADD")) in.expected("COLUMN, CONSTRAINT or PARTITION FIELD");
  in.expected("a change, such as ADD COLUMN, RENAME COLUMN, ALTER COLUMN or SET TBLPROPERTIES");
}

}  // namespace

std::vector<SortColumn> readSortOrder(Cursor& in) {
  return readLooseList(in, [](Cursor& list) {
    SortColumn field{readTransform(list)};
    readDirection(list, field.descending, field.nullsFirst);
    return field;
  });
}

decltype(Statement::node) readAlterTable(Cursor& in) {
  AlterTable alter;
  alter.table = readTableName(in);
  if (std::optional<AlterPartitions> partitions = tryPartitionChange(in)) {
    partitions->table = std::move(alter.table);
    return std::move(*partitions);
  }
  if (in.acceptAny({"ADD COLUMNS", "ADD COLUMN"})) {
    alter.changes = readLooseList(in, readAddColumn);
  } else if (in.acceptAny({"DROP COLUMNS", "DROP COLUMN"})) {
    alter.changes = readDropColumns(in);
  } else if (in.acceptAny({"ALTER", "CHANGE"})) {
    alter.changes = readAlterColumns(in);
  } else {
    alter.changes.push_back(readTableChange(in));
  }
  return alter;
}

}  // namespace sandur::sql
