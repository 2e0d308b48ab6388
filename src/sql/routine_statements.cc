// The statements about variables and functions.
#include <set>

#include "sql/column_definition.h"
#include "sql/grammar.h"

namespace sandur::sql {
namespace {

Name readVariableName(Cursor& in) { return in.name("a variable"); }

DeclareVariable readDeclare(Cursor& in) {
  DeclareVariable declare{.replace = in.accept("OR REPLACE")};
  // A variable may itself be called var.
  if (in.peek(1).isIdentifier() && !in.at("DEFAULT", 1) && !in.atEnd(2) && !in.atAny({"<", "("}, 2))
    in.acceptAny({"VARIABLE", "VAR"});
  const Position position = in.position();
  declare.names = in.list([](Cursor& list) { return list.reference("a variable"); });
  if (in.at("NOT")) in.expected("a type or DEFAULT");
  if (!in.atEnd() && !in.atAny({"DEFAULT", "="})) declare.type = readType(in);
  if (in.acceptAny({"DEFAULT", "="})) {
    declare.initial = readExpression(in);
  } else if (declare.type) {
    declare.initial = makeLiteral({}, {}, position);
  } else {
    failAt("INVALID_SQL_SYNTAX.VARIABLE_TYPE_OR_DEFAULT_REQUIRED"_class, position,
           "A variable needs a type, or a DEFAULT to take it from");
  }
  return declare;
}

ExecuteImmediate readExecuteImmediate(Cursor& in) {
  ExecuteImmediate execute{.text = readExpression(in)};
  if (in.accept("INTO")) execute.into = in.list(readVariableName);
  if (!in.accept("USING")) return execute;
  const bool enclosed = in.at("(") && in.atEnd(in.peek().span + 1) && !in.atQuery();
  execute.arguments = enclosed ? in.listInParentheses(readNamedExpression) : in.list(readNamedExpression);
  std::set<std::string> names;
  for (const ExprPtr& argument : execute.arguments) {
    if (argument->kind != Expr::Kind::kAlias || names.insert(argument->name[0]).second) continue;
    failAt("EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES"_class, argument->position,
           fmt::format("USING gives {} twice", argument->name[0]));
  }
  return execute;
}

Type readRoutineType(Cursor& in) {
  const Position position = in.position();
  const Type declared = readDeclaredType(in);
  if (!declaredTypeOf(declared).empty()) {
    failAt("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING"_class, position,
           "A function takes and gives no char or varchar; write string");
  }
  return withoutLengths(declared);
}

Field readRoutineColumn(Cursor& in) {
  Field field{.name = in.identifier()};
  in.accept(":");
  field.type = readRoutineType(in);
  if (in.at("NOT NULL")) {
    failAt("USER_DEFINED_FUNCTIONS.NOT_NULL_ON_FUNCTION_PARAMETERS"_class, in.position(),
           "A function's parameters and columns cannot be NOT NULL");
  }
  if (in.accept("COMMENT")) field.doc = readString(in);
  return field;
}

FunctionParameter readFunctionParameter(Cursor& in) {
  FunctionParameter parameter{readRoutineColumn(in)};
  if (in.at("GENERATED")) {
    failAt("INVALID_SQL_SYNTAX.CREATE_FUNC_WITH_GENERATED_COLUMNS_AS_PARAMETERS"_class, in.position(),
           "A parameter cannot be GENERATED");
  }
  if (in.atAny({"CONSTRAINT", "CHECK", "UNIQUE", "PRIMARY", "REFERENCES"})) {
    failAt("INVALID_SQL_SYNTAX.CREATE_FUNC_WITH_COLUMN_CONSTRAINTS"_class, in.position(),
           "A parameter takes no constraint");
  }
  if (in.accept("DEFAULT")) {
    const Token& first = in.peek();
    readExpression(in);
    parameter.defaultText = in.textSince(first);
  }
  if (in.accept("COMMENT")) parameter.field.doc = readString(in);
  return parameter;
}

void readFunctionSignature(Cursor& in, CreateFunction& create) {
  if (!in.accept("( )")) create.parameters = in.listInParentheses(readFunctionParameter);
  if (in.at("RETURNS NULL") || !in.accept("RETURNS")) return;
  create.givesRows = in.accept("TABLE");
  if (!create.givesRows) {
    create.result = readRoutineType(in);
  } else if (in.at("(")) {
    create.result = Type::structOf(in.listInParentheses(readRoutineColumn));
  }
}

void readFunctionTraits(Cursor& in, CreateFunction& create) {
  while (!in.accept("RETURN")) {
    if (in.at("LANGUAGE") && !in.at("SQL", 1))
      in.refuse("A function in another language than SQL", "register a Python one with spark.udf.register");
    for (const char* trait : {"RETURNS NULL ON NULL INPUT", "SQL SECURITY", "NO SQL", "MODIFIES SQL DATA"}) {
      if (in.at(trait)) in.refuse(trait);
    }
    if (in.accept("COMMENT")) {
      create.comment = readString(in);
    } else if (in.atAny({"DETERMINISTIC", "NOT DETERMINISTIC"})) {
      create.deterministic = !in.accept("NOT");
      in.take();
    } else if (in.accept("CONTAINS SQL")) {
      create.readsData = false;
    } else if (in.accept("READS SQL DATA")) {
      create.readsData = true;
    } else if (!in.acceptAny({"LANGUAGE SQL", "CALLED ON NULL INPUT"})) {
      in.expected("RETURN and the function's body");
    }
  }
}

void readFunctionBody(Cursor& in, CreateFunction& create) {
  const Token& first = in.peek();
  if (create.givesRows) {
    if (!in.atQuery()) {
      failAt("USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY"_class, first.position,
             "A function that RETURNS TABLE must return a query");
    }
    create.query = readQueryAndText(in, create.text);
    return;
  }
  const bool isQuery =
      in.atQuery() && (!in.at("(") || in.atAny({"UNION", "EXCEPT", "MINUS", "INTERSECT"}, first.span + 1));
  const auto subquery = newExpr(Expr::Kind::kScalarSubquery, first.position);
  if (isQuery) subquery->query = readQuery(in);
  create.query = selectOf({isQuery ? subquery : readExpression(in)});
  create.text = fmt::format("SELECT ({})", in.textSince(first));
}

CreateFunction readCreateFunction(Cursor& in) {
  in.expect("CREATE");
  CreateFunction create;
  create.replace = in.accept("OR REPLACE");
  create.temporary = in.acceptAny({"TEMPORARY", "TEMP"});
  in.expect("FUNCTION");
  const Position position = in.position();
  create.ifNotExists = in.accept("IF NOT EXISTS");
  if (create.ifNotExists && (create.replace || create.temporary)) {
    failAt(create.replace ? "INVALID_SQL_SYNTAX.CREATE_ROUTINE_WITH_IF_NOT_EXISTS_AND_REPLACE"_class
                          : "INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_IF_NOT_EXISTS"_class,
           position, "IF NOT EXISTS goes neither with OR REPLACE nor with TEMPORARY");
  }
  create.name = in.reference("a function's name");
  if (create.temporary && create.name.size() > 1) {
    failAt("INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_DATABASE"_class, position,
           "The name of a temporary function has one part");
  }
  if (in.at("AS"))
    in.refuse("A function of a Java class",
              "write it in SQL, or register a Python one with spark.udf.register");
  readFunctionSignature(in, create);
  readFunctionTraits(in, create);
  readFunctionBody(in, create);
  return create;
}

FunctionCommand readDropFunction(Cursor& in, bool temporary) {
  FunctionCommand drop{.temporary = temporary, .ifExists = in.accept("IF EXISTS")};
  const Position position = in.position();
  drop.name = in.reference("a function's name");
  if (temporary && drop.name.size() > 1) {
    failAt("INVALID_SQL_SYNTAX.MULTI_PART_NAME"_class, position,
           "The name of a temporary function has one part");
  }
  return drop;
}

// Perhaps in quotes, or an operator.
FunctionCommand readDescribeFunction(Cursor& in) {
  if (!in.atEnd(1)) in.accept("EXTENDED");
  FunctionCommand describe{.action = FunctionCommand::Action::kDescribe};
  if (in.atString()) {
    describe.name = {readString(in)};
  } else if (in.peek().kind == Token::Kind::kSymbol) {
    describe.name = {std::string(in.take().text)};
  } else {
    describe.name = in.reference("a function's name");
  }
  return describe;
}

}  // namespace

QueryPtr selectOf(std::vector<ExprPtr> items) {
  Query query;
  query.position = items[0]->position;
  for (ExprPtr& item : items) item = makeAlias(item, "value");
  query.body.emplace<Select>().items = std::move(items);
  return makeQuery(std::move(query));
}

SetVariable readSetVariable(Cursor& in) {
  SetVariable set;
  if (in.at("(")) {
    set.names = in.listInParentheses(readVariableName);
    in.expect("=");
    set.query = readQueryInParentheses(in);
    return set;
  }
  std::vector<ExprPtr> values;
  do {
    set.names.push_back(readVariableName(in));
    in.expect("=");
    values.push_back(readExpression(in));
  } while (in.accept(","));
  set.query = selectOf(std::move(values));
  return set;
}

std::optional<Statement> tryRoutineStatement(Cursor& in) {
  const Position position = in.position();
  const auto statement = [position](auto node) { return Statement{std::move(node), position}; };
  if (in.accept("DECLARE")) return statement(readDeclare(in));
  if ((in.peek(2).isIdentifier() || in.at("(", 2)) && in.acceptAny({"SET VARIABLE", "SET VAR"}))
    return statement(readSetVariable(in));
  if (in.acceptAny(
          {"DROP TEMPORARY VARIABLE", "DROP TEMPORARY VAR", "DROP TEMP VARIABLE", "DROP TEMP VAR"})) {
    const bool ifExists = in.accept("IF EXISTS");
    return statement(DropVariable{in.reference("a variable"), ifExists});
  }
  if (in.accept("EXECUTE IMMEDIATE")) return statement(readExecuteImmediate(in));
  if (in.at("CREATE") &&
      in.atAny({"FUNCTION", "TEMPORARY FUNCTION", "TEMP FUNCTION"}, in.at("OR REPLACE", 1) ? 3 : 1)) {
    return statement(readCreateFunction(in));
  }
  if (in.accept("DROP FUNCTION")) return statement(readDropFunction(in, false));
  if (in.acceptAny({"DROP TEMPORARY FUNCTION", "DROP TEMP FUNCTION"}))
    return statement(readDropFunction(in, true));
  if (in.accept("REFRESH FUNCTION"))
    return statement(FunctionCommand{FunctionCommand::Action::kRefresh, in.reference("a function's name")});
  if (!in.atEnd(2) && in.acceptAny({"DESCRIBE FUNCTION", "DESC FUNCTION"}))
    return statement(readDescribeFunction(in));
  return std::nullopt;
}

}  // namespace sandur::sql
