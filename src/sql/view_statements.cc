// The statements about views, but for the file source of a temporary one. Those of materialized lake views
// follow Fabric's "Spark SQL reference for materialized lake views".
#include <algorithm>

#include "base/error.h"
#include "sql/column_definition.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

template <typename Read>
std::string textReadBy(Cursor& in, const Read& read) {
  const Token* first = &in.peek();
  read();
  return {first->text.begin(), (&in.peek() - 1)->text.end()};
}

ViewSchemaMode readSchemaMode(Cursor& in) {
  in.expect("WITH SCHEMA");
  for (size_t mode = 0; mode < std::size(kViewSchemaModes); ++mode) {
    if (in.accept(kViewSchemaModes[mode])) return static_cast<ViewSchemaMode>(mode);
  }
  in.expected("BINDING, COMPENSATION, TYPE EVOLUTION or EVOLUTION");
}

// CONSTRAINT name CHECK (...) [ON MISMATCH DROP | FAIL], or a REFRESH_HINT, which only saves Fabric work.
void readViewConstraint(Cursor& in, CreateMaterializedView& view) {
  if (in.accept("REFRESH_HINT")) {
    in.identifier("a hint's name");
    in.expect("UNIQUE");
    in.identifierList();
    return;
  }
  in.expect("CONSTRAINT");
  const Position position = in.position();
  ViewConstraint constraint{in.identifier("a constraint's name")};
  const auto isNamesake = [&](const ViewConstraint& other) {
    return equalsIgnoreCase(other.name, constraint.name);
  };
  if (std::ranges::any_of(view.constraints, isNamesake))
    failAt(ErrorCode::kSyntax, position, "The constraint " + constraint.name + " is given twice");
  in.expect("CHECK (");
  constraint.condition = textReadBy(in, [&] { readExpression(in); });
  in.expect(")");
  if (in.accept("ON")) {
    in.expect("MISMATCH");
    constraint.drops = in.accept("DROP");
    if (!constraint.drops && !in.accept("FAIL")) in.expected("DROP or FAIL");
  }
  view.constraints.push_back(std::move(constraint));
}

CreateMaterializedView readCreateMaterializedView(Cursor& in, bool replace) {
  CreateMaterializedView view{.replace = replace, .ifNotExists = readIfNotExists(in, replace)};
  view.name = readTableName(in);
  while (in.accept("(")) {
    do readViewConstraint(in, view);
    while (in.accept(","));
    in.expect(")");
  }
  if (in.at("USING"))
    in.refuse("A materialized lake view USING files",
              "write AS SELECT ... FROM parquet.`path`, or from a table");
  while (!in.accept("AS")) {
    if (in.accept("PARTITIONED BY")) {
      view.partitioning = in.identifierList();
    } else if (in.accept("COMMENT")) {
      view.properties["comment"] = readString(in);
    } else if (in.accept("TBLPROPERTIES")) {
      view.properties.merge(readProperties(in));
    } else {
      in.expected("PARTITIONED BY, COMMENT, TBLPROPERTIES or AS");
    }
  }
  view.query = readQueryAndText(in, view.text);
  return view;
}

}  // namespace

QueryPtr readQueryAndText(Cursor& in, std::string& text) {
  QueryPtr query;
  text = textReadBy(in, [&] { query = readQuery(in); });
  return query;
}

bool readIfNotExists(Cursor& in, bool replace) {
  if (replace && in.at("IF NOT EXISTS"))
    in.expected("a name, since OR REPLACE does not go with IF NOT EXISTS");
  return in.accept("IF NOT EXISTS");
}

void readViewClauses(Cursor& in, CreateView& view) {
  const bool isStored = view.kind == ViewKind::kStored;
  while (true) {
    if (in.accept("COMMENT")) {
      view.comment = readString(in);
    } else if (in.accept("DEFAULT COLLATION")) {
      view.collation = readCollation(in);
    } else if (isStored && in.accept("TBLPROPERTIES")) {
      view.properties = readProperties(in);
    } else if (isStored && in.at("WITH SCHEMA")) {
      view.schemaMode = readSchemaMode(in);
    } else {
      return;
    }
  }
}

AlterView readAlterView(Cursor& in) {
  AlterView alter{readTableName(in)};
  if (in.accept("RENAME TO")) {
    alter.newName = readTableName(in);
  } else if (in.accept("SET TBLPROPERTIES")) {
    alter.set = readProperties(in);
  } else if (in.accept("UNSET TBLPROPERTIES")) {
    in.accept("IF EXISTS");
    alter.unset = in.listInParentheses(readPropertyKey);
  } else if (in.at("WITH SCHEMA")) {
    alter.schemaMode = readSchemaMode(in);
  } else {
    if (!in.accept("AS") && !in.atQuery())
      in.expected("AS, RENAME TO, SET TBLPROPERTIES or UNSET TBLPROPERTIES");
    alter.query = readQueryAndText(in, alter.text);
  }
  return alter;
}

std::optional<Statement> tryMaterializedView(Cursor& in) {
  using Action = MaterializedViewCommand::Action;
  const Position position = in.position();
  const bool replace = in.accept("CREATE OR REPLACE MATERIALIZED");
  if (replace || in.accept("CREATE MATERIALIZED")) {
    in.expect("LAKE VIEW");
    return Statement{readCreateMaterializedView(in, replace), position};
  }
  MaterializedViewCommand command;
  if (in.accept("SHOW MATERIALIZED")) {
    in.expect("LAKE VIEWS");
    command.action = Action::kList;
    if (in.acceptAny({"IN", "FROM"})) command.name = readTableName(in);
    return Statement{std::move(command), position};
  }
  if (in.accept("REFRESH MATERIALIZED")) {
    command.action = Action::kRefresh;
  } else if (in.accept("SHOW CREATE MATERIALIZED")) {
    command.action = Action::kShowCreate;
  } else if (in.accept("ALTER MATERIALIZED")) {
    command.action = Action::kRename;
  } else if (in.accept("DROP MATERIALIZED")) {
    command.action = Action::kDrop;
  } else {
    return std::nullopt;
  }
  in.expect("LAKE VIEW");
  command.ifExists = command.action == Action::kDrop && in.accept("IF EXISTS");
  command.name = readTableName(in);
  if (command.action == Action::kRefresh) in.accept("FULL");
  if (command.action == Action::kRename) {
    in.expect("RENAME TO");
    command.newName = readTableName(in);
  }
  return Statement{std::move(command), position};
}

}  // namespace sandur::sql
