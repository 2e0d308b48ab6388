#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "base/error.h"
#include "sql/column_definition.h"
#include "sql/grammar.h"
#include "table/collation.h"

namespace sandur::sql {
namespace {

constexpr std::array<std::pair<std::string_view, Transform::Kind>, 13> kTransformNames = {{
    {"identity", Transform::Kind::kIdentity},
    {"year", Transform::Kind::kYear},
    {"years", Transform::Kind::kYear},
    {"month", Transform::Kind::kMonth},
    {"months", Transform::Kind::kMonth},
    {"day", Transform::Kind::kDay},
    {"days", Transform::Kind::kDay},
    {"date", Transform::Kind::kDay},
    {"hour", Transform::Kind::kHour},
    {"hours", Transform::Kind::kHour},
    {"date_hour", Transform::Kind::kHour},
    {"bucket", Transform::Kind::kBucket},
    {"truncate", Transform::Kind::kTruncate},
}};

int readTransformParameter(Cursor& in) {
  const Position position = in.position();
  const int64_t value = in.integer();
  if (value < 1 || value > std::numeric_limits<int>::max()) {
    failAt(ErrorCode::kSyntax, position, "The number of buckets, or the width, must be a positive int");
  }
  return static_cast<int>(value);
}

std::string readPropertyValue(Cursor& in) {
  if (in.atAny({"TRUE", "FALSE"})) return toLower(in.take().text);
  const std::string sign = in.accept("-") ? "-" : "";
  if (in.peek().kind == Token::Kind::kNumber) return sign + std::string(in.take().text);
  if (!sign.empty() || !in.atString()) in.expected("a 'value'");
  return readString(in);
}

void readTableColumn(Cursor& in, CreateTable& table) {
  ColumnRule rule;
  const std::string name = in.identifier("a column's name");
  in.accept(":");
  table.columns.push_back(readColumnDefinition(in, name, rule));
  if (rule != ColumnRule{}) table.rules.columns[name] = std::move(rule);
}

void readTableElements(Cursor& in, CreateTable& table) {
  in.expect("(");
  do {
    const Position position = in.position();
    if (in.at("CONSTRAINT") && in.atAny({"CHECK", "PRIMARY", "FOREIGN", "UNIQUE"}, 2)) {
      in.take();
      const auto [name, condition] = readCheck(in);
      if (!table.rules.checks.emplace(name, condition).second)
        failAt(ErrorCode::kSyntax, position, "The constraint " + name + " is given twice");
    } else {
      readTableColumn(in, table);
    }
  } while (in.accept(","));
  in.expect(")");
}

// An entry is a transform or, as in Hive, a new column with its type.
void readPartitioning(Cursor& in, CreateTable& table) {
  in.expect("(");
  do {
    if (in.peek(1).isIdentifier()) {
      readTableColumn(in, table);
      table.partitioning.push_back({{table.columns.back().name}});
    } else {
      table.partitioning.push_back(readTransform(in));
    }
  } while (in.accept(","));
  in.expect(")");
}

// Plain files take any, since they keep no buckets.
std::vector<ColumnTransform> readBucketing(Cursor& in, const std::string& provider) {
  const std::vector<std::string> columns = in.identifierList();
  if ((columns.size() > 1 || in.at("SORTED")) && provider != "parquet" && provider != "csv" &&
      provider != "json")
    in.refuse("CLUSTERED BY with several columns or SORTED BY");
  if (in.accept("SORTED BY")) {
    in.listInParentheses([](Cursor& list) {
      std::string column = list.identifier("a column");
      list.accept("ASC");
      return column;
    });
  }
  in.expect("INTO");
  const Transform bucket{Transform::Kind::kBucket, readTransformParameter(in)};
  in.expect("BUCKETS");
  std::vector<ColumnTransform> terms;
  for (const std::string& column : columns) terms.push_back({{column}, bucket});
  return terms;
}

void readTableClauses(Cursor& in, CreateTable& table) {
  std::vector<ColumnTransform> buckets;
  std::set<std::string_view> seen;
  while (true) {
    for (const auto* clause :
         {"PARTITIONED", "CLUSTERED BY", "CLUSTER BY", "OPTIONS", "TBLPROPERTIES", "COMMENT", "LOCATION"}) {
      if (in.at(clause) && !seen.insert(clause).second)
        failAt("DUPLICATE_CLAUSES"_class, in.position(), fmt::format("{} is given twice", clause));
    }
    for (const auto* clause : {"STORED AS", "STORED BY", "ROW FORMAT", "SKEWED BY"}) {
      if (in.at(clause))
        in.refuse(clause, "write USING delta or USING iceberg, with PARTITIONED BY if needed");
    }
    if (in.accept("PARTITIONED")) {
      in.expect("BY");
      readPartitioning(in, table);
    } else if (in.accept("CLUSTERED BY")) {
      buckets = readBucketing(in, table.provider);
    } else if (in.accept("CLUSTER BY")) {
      table.clustering = readClustering(in);
    } else if (in.accept("OPTIONS")) {
      // The option `comment` of CSV is not the table's.
      const bool areProperties = table.provider != "csv" && table.provider != "json";
      for (auto& [key, value] : readProperties(in)) {
        const bool isPath = equalsIgnoreCase(key, "path");
        if (areProperties && !isPath) table.properties[key] = value;
        (isPath ? table.location.emplace() : table.options[toLower(key)]) = std::move(value);
      }
    } else if (in.accept("TBLPROPERTIES")) {
      for (auto& [key, value] : readProperties(in)) table.properties[key] = std::move(value);
    } else if (in.accept("COMMENT")) {
      table.properties["comment"] = readString(in);
    } else if (in.accept("DEFAULT COLLATION")) {
      const std::string& collation = table.properties[kDefaultCollationKey] = readCollation(in);
      for (Field& column : table.columns) {
        const auto rule = table.rules.columns.find(column.name);
        applyDefaultCollation(collation, rule == table.rules.columns.end() ? ColumnRule{} : rule->second,
                              column);
      }
    } else if (in.accept("LOCATION")) {
      table.location = readString(in);
    } else {
      break;
    }
  }
  table.partitioning.insert(table.partitioning.end(), buckets.begin(), buckets.end());
  if (!table.partitioning.empty() && !table.clustering.empty())
    failAt(ErrorCode::kSyntax, in.position(), "A table takes CLUSTER BY or PARTITIONED BY, but not both");
}

// Of type void unless one is written.
Field readViewColumn(Cursor& in) {
  Field column{.name = in.identifier("a column's name")};
  if (in.peek().isIdentifier() && !in.at("COMMENT")) column.type = readType(in);
  if (in.accept("COMMENT")) column.doc = readString(in);
  return column;
}

// What follows USING.
void readViewSource(Cursor& in, CreateView& view) {
  Relation relation;
  relation.position = in.position();
  const std::string format = toLower(in.name("a format").back());
  Properties options;
  if (in.accept("OPTIONS")) {
    for (auto& [key, value] : readProperties(in)) options[toLower(key)] = std::move(value);
  }
  if (format == "csv" || format == "json" || format == "parquet" || format == "text" ||
      format == "binaryfile") {
    view.format = format;
    view.options = std::move(options);
    return;
  }
  const auto path = options.extract("path");
  if (!path) failAt(ErrorCode::kSyntax, relation.position, "The view's OPTIONS need a path");
  relation.node = TableRef{.name = {format, path.mapped()}, .options = std::move(options)};
  view.query = selectAll(makeRelation(std::move(relation)));
}

}  // namespace

ColumnTransform readTransform(Cursor& in) {
  if (!in.at("(", 1)) return {in.name("a column or a transform")};
  const auto* found = std::ranges::find_if(
      kTransformNames, [&](const auto& entry) { return equalsIgnoreCase(entry.first, in.peek().text); });
  if (found == kTransformNames.end()) in.expected("year, month, day, hour, bucket or truncate");
  Transform transform{found->second};
  in.take();
  in.expect("(");
  const bool hasParameter =
      transform.is(Transform::Kind::kBucket) || transform.is(Transform::Kind::kTruncate);
  const bool parameterFirst = hasParameter && !in.peek().isIdentifier();
  if (parameterFirst) {
    transform.parameter = readTransformParameter(in);
    in.expect(",");
  }
  Name column = in.name("a column");
  if (hasParameter && !parameterFirst) {
    if (!in.accept(",")) in.expected(fmt::format("a number too, as in {}(16, id)", found->first));
    transform.parameter = readTransformParameter(in);
  }
  in.expect(")");
  return {std::move(column), std::move(transform)};
}

std::string readPropertyKey(Cursor& in) {
  // A value may follow without =.
  return in.atString() ? readOneString(in) : join(in.name("a property's 'key'"), ".");
}

Properties readProperties(Cursor& in) {
  Properties properties;
  in.expect("(");
  do {
    const Position position = in.position();
    const std::string key = readPropertyKey(in);
    in.accept("=");
    if (!properties.emplace(key, readPropertyValue(in)).second) {
      failAt("DUPLICATE_KEY"_class, position, "The property " + key + " is given twice");
    }
  } while (in.accept(","));
  in.expect(")");
  return properties;
}

CreateNamespace readCreateNamespace(Cursor& in) {
  CreateNamespace create;
  create.ifNotExists = in.accept("IF NOT EXISTS");
  create.name = readTableName(in);
  while (true) {
    if (in.atAny({"COMMENT", "LOCATION"})) {
      const std::string key = toLower(in.take().text);
      create.properties[key] = readString(in);
    } else if (in.acceptAny({"WITH DBPROPERTIES", "WITH PROPERTIES"})) {
      create.properties.merge(readProperties(in));
    } else {
      refuseSchemaCollation(in);
      return create;
    }
  }
}

CreateTable readCreateTable(Cursor& in, CreateTable::Mode mode) {
  CreateTable table;
  const bool ifNotExists = mode == CreateTable::Mode::kCreate && in.accept("IF NOT EXISTS");
  table.mode = ifNotExists ? CreateTable::Mode::kIfNotExists : mode;
  table.name = readTableName(in);
  if (in.accept("LIKE")) {
    table.like = readTableName(in);
    readTableClauses(in, table);
    if (in.accept("USING")) table.provider = toLower(join(in.name("a format, such as delta"), "."));
    readTableClauses(in, table);
    if (!table.partitioning.empty() || !table.clustering.empty())
      failAt(ErrorCode::kSyntax, in.position(), "With LIKE, a table has the partitioning of its source");
    return table;
  }
  if (in.atAny({"DEEP CLONE", "CLONE"}))
    in.refuse("A deep clone", "write SHALLOW CLONE, or CREATE TABLE ... AS SELECT to copy the rows");
  if (in.accept("SHALLOW CLONE")) {
    table.clone = TableRef{readTableName(in)};
    readTimeTravel(in, *table.clone);
    readTableClauses(in, table);
    if (!table.partitioning.empty() || !table.clustering.empty())
      failAt(ErrorCode::kSyntax, in.position(), "A clone has the partitioning and clustering of its source");
    return table;
  }
  if (in.at("(") && !(in.at("( SELECT") && in.atQuery())) readTableElements(in, table);
  if (in.accept("USING")) table.provider = toLower(join(in.name("a format, such as iceberg"), "."));
  readTableClauses(in, table);
  const Position position = in.position();
  if (in.accept("AS") || in.atQuery()) table.query = readQuery(in);
  if (table.query && !table.columns.empty()) {
    failAt(ErrorCode::kSyntax, position,
           "A table made from a query takes its columns from it; leave out the list of columns");
  }
  // With a location, it may be a table that exists there.
  if (!table.query && table.columns.empty() && !table.location)
    in.expected("a list of columns after the table's name, or AS and a query");
  return table;
}

CreateView readCreateView(Cursor& in, ViewKind kind, bool replace) {
  CreateView view{.kind = kind, .replace = replace};
  if (kind == ViewKind::kStored) {
    view.ifNotExists = readIfNotExists(in, replace);
  } else if (in.at("IF NOT EXISTS")) {
    in.refuse("IF NOT EXISTS for a temporary view", "write CREATE OR REPLACE");
  }
  view.name = in.reference("a view's name");
  if (kind != ViewKind::kStored && view.name.size() > 1)
    failAt("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS"_class, in.position(), "A temporary view has no namespace");
  const Position position = in.position();
  std::vector<Field> columns;
  if (in.at("(")) columns = in.listInParentheses(readViewColumn);
  readViewClauses(in, view);
  if (kind != ViewKind::kStored && in.accept("USING")) {
    readViewSource(in, view);
  } else {
    in.expect("AS");
    view.query = readQueryAndText(in, view.text);
  }
  const auto isUntyped = [](const Field& column) { return column.type.is(TypeKind::kNull); };
  if (std::ranges::all_of(columns, isUntyped)) {
    view.columns = std::move(columns);
  } else if (view.format.empty()) {
    failAt(ErrorCode::kUnsupported, position,
           "A type for a view's column is not supported but with USING csv, json or parquet; cast the column "
           "in the view's query");
  } else if (std::ranges::any_of(columns, isUntyped)) {
    failAt(ErrorCode::kSyntax, position, "Give each column of the view a type, or none");
  } else {
    view.schema = std::move(columns);
  }
  return view;
}

}  // namespace sandur::sql
