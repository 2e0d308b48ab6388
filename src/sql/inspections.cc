#include <algorithm>

#include "base/error.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

bool matchesWildcards(std::string_view name, std::string_view pattern) {
  const auto pieces = split(pattern, '*');
  if (pieces.size() < 2) return name == pattern;
  if (!name.starts_with(pieces.front())) return false;
  name.remove_prefix(pieces.front().size());
  for (size_t i = 1; i + 1 < pieces.size(); ++i) {
    const size_t found = name.find(pieces[i]);
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + pieces[i].size());
  }
  return name.ends_with(pieces.back());
}

Show readListing(Cursor& in, Show::Kind kind) {
  Show show;
  show.kind = kind;
  if (kind != Show::Kind::kCatalogs && in.acceptAny({"FROM", "IN"})) show.name = readTableName(in);
  if ((in.accept("LIKE") && kind != Show::Kind::kFunctions) || in.atString()) {
    const Position position = in.position();
    show.pattern = readString(in);
    // Spark hands the rest of the pattern to a regular expression.
    if (show.pattern->find_first_of(R"(.?+[](){}^$\)") != std::string::npos) {
      failAt(ErrorCode::kUnsupported, position, "In a pattern of SHOW, only * and | are supported");
    }
  } else if (kind == Show::Kind::kFunctions && !in.atEnd()) {
    show.pattern = in.name().back();
  }
  return show;
}

// What follows the table's name.
void readDescribedPart(Cursor& in, Describe& describe) {
  if (in.at("PARTITION (")) describe.partition = readStaticPartition(in);
  if (!in.atEnd() && !in.at("AS JSON")) describe.column = in.name("a column");
  const Position position = in.position();
  describe.asJson = in.accept("AS JSON");
  if (!describe.column.empty() && !describe.partition.empty())
    failAt("UNSUPPORTED_FEATURE.DESC_TABLE_COLUMN_PARTITION"_class, position,
           "DESCRIBE takes a column or a partition, but not both");
  if (describe.asJson && !describe.extended)
    failAt("DESCRIBE_JSON_NOT_EXTENDED"_class, position, "AS JSON needs DESCRIBE EXTENDED");
  if (describe.asJson && !describe.column.empty())
    failAt("UNSUPPORTED_FEATURE.DESC_TABLE_COLUMN_JSON"_class, position, "AS JSON describes a whole table");
}

}  // namespace

bool matchesPattern(std::string_view name, std::string_view pattern) {
  const std::string folded = toLower(name);
  return std::ranges::any_of(split(toLower(trim(pattern)), '|'),
                             [&](const std::string& choice) { return matchesWildcards(folded, choice); });
}

Show readShow(Cursor& in) {
  using Kind = Show::Kind;
  if (in.accept("CATALOGS")) return readListing(in, Kind::kCatalogs);
  if (in.acceptAny({"NAMESPACES", "DATABASES", "SCHEMAS"})) return readListing(in, Kind::kNamespaces);
  if (in.accept("TABLES")) return readListing(in, Kind::kTables);
  if (in.accept("TABLE EXTENDED")) {
    Show show = readListing(in, Kind::kTablesExtended);
    if (!show.pattern) in.expected("LIKE and a 'pattern', such as '*'");
    if (in.at("PARTITION"))
      in.refuse("SHOW TABLE EXTENDED of a partition", "select from the table's partitions table");
    return show;
  }
  if (in.accept("VIEWS")) return readListing(in, Kind::kViews);
  const bool ofUser = !in.at("SYSTEM");
  const bool ofSystem = !in.at("USER");
  if (in.acceptAny({"FUNCTIONS", "ALL FUNCTIONS", "SYSTEM FUNCTIONS", "USER FUNCTIONS"})) {
    Show show = readListing(in, Kind::kFunctions);
    show.ofUser = ofUser;
    show.ofSystem = ofSystem;
    return show;
  }
  Show show;
  if (in.acceptAny({"CURRENT NAMESPACE", "CURRENT DATABASE", "CURRENT SCHEMA"})) {
    show.kind = Kind::kCurrentNamespace;
  } else if (in.accept("CREATE TABLE")) {
    show.kind = Kind::kCreateTable;
    show.name = readTableName(in);
    in.accept("AS SERDE");
  } else if (in.acceptAny({"COLUMNS FROM", "COLUMNS IN"})) {
    show.kind = Kind::kColumns;
    show.name = readTableName(in);
    if (in.acceptAny({"FROM", "IN"})) {
      const Position position = in.position();
      const Name space = readTableName(in);
      if (show.name.size() == 1) {
        show.name.insert(show.name.begin(), space.begin(), space.end());
      } else if (!equalsIgnoreCase(space.back(), show.name[show.name.size() - 2])) {
        failAt("SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE"_class, position,
               formatName(show.name) + " does not lie in " + formatName(space));
      }
    }
  } else if (in.accept("PARTITIONS")) {
    show.kind = Kind::kPartitions;
    show.name = readTableName(in);
    show.partition = readPartition(in);
  } else if (in.accept("TBLPROPERTIES")) {
    show.kind = Kind::kProperties;
    show.name = readTableName(in);
    if (in.accept("(")) {
      show.pattern = readPropertyKey(in);
      in.expect(")");
    }
  } else {
    in.expected(
        "TABLES, NAMESPACES, CATALOGS, VIEWS, FUNCTIONS, COLUMNS IN, PARTITIONS, TBLPROPERTIES or CREATE "
        "TABLE");
  }
  return show;
}

Describe readDescribe(Cursor& in) {
  Describe describe;
  // Each of these words is a table's name when no name follows it.
  const auto acceptBeforeName = [&in](Cursor::Phrases words) {
    return in.peek(1).isIdentifier() && in.acceptAny(words);
  };
  const bool tableFollows = in.peek(1).isIdentifier() || in.atString(1);
  if (tableFollows && in.accept("DETAIL")) {
    describe.kind = Describe::Kind::kDetail;
    describe.name = readTableOrPath(in);
  } else if (tableFollows && in.accept("HISTORY")) {
    describe.kind = Describe::Kind::kHistory;
    describe.name = readTableOrPath(in);
    if (in.accept("LIMIT")) describe.limit = in.integer();
  } else if ((in.atQuery(1) && in.accept("QUERY")) || (in.atQuery() && !in.at("TABLE"))) {
    describe.kind = Describe::Kind::kQuery;
    describe.query = readQuery(in);
  } else {
    if (acceptBeforeName({"NAMESPACE", "DATABASE", "SCHEMA"})) {
      describe.kind = Describe::Kind::kNamespace;
    } else {
      acceptBeforeName({"TABLE"});
    }
    describe.extended = acceptBeforeName({"EXTENDED", "FORMATTED"});
    describe.name = readTableName(in);
    if (describe.kind == Describe::Kind::kTable) readDescribedPart(in, describe);
  }
  return describe;
}

}  // namespace sandur::sql
