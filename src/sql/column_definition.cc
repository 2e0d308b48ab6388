#include "sql/column_definition.h"

#include "base/error.h"
#include "sql/grammar.h"
#include "table/collation.h"

namespace sandur::sql {
namespace {

std::span<const Token> tokensReadBy(Cursor& in, ExprPtr (*read)(Cursor&)) {
  const Token* first = &in.peek();
  read(in);
  return {first, &in.peek()};
}

std::string textAsWritten(std::span<const Token> tokens) {
  return {tokens.front().text.begin(), tokens.back().text.end()};
}

std::string spellDeclared(const Type& type) {
  std::vector<std::string> parts;
  for (const Field& field : type.fields)
    parts.push_back((type.is(TypeKind::kStruct) ? quoteIdentifier(field.name) + ":" : "") +
                    spellDeclared(field.type));
  if (type.isNested()) {
    return fmt::format("{}<{}>",
                       type.is(TypeKind::kStruct) ? "struct"
                       : type.is(TypeKind::kMap)  ? "map"
                                                  : "array",
                       join(parts, ","));
  }
  if (!type.is(TypeKind::kString) || type.length == 0) return sqlTypeName(type);
  return fmt::format("{}({})", type.precision > 0 ? "char" : "varchar", type.length);
}

// What follows AS IDENTITY.
Identity readIdentity(Cursor& in, bool takesValues) {
  Identity identity{.takesValues = takesValues};
  if (!in.accept("(")) return identity;
  while (!in.accept(")")) {
    if (in.accept("START WITH")) {
      identity.start = in.integer();
    } else if (in.accept("INCREMENT BY")) {
      identity.step = in.integer();
    } else {
      in.expected("START WITH, INCREMENT BY or ')'");
    }
  }
  return identity;
}

// What follows GENERATED.
void readGeneration(Cursor& in, ColumnRule& rule) {
  if (in.accept("BY DEFAULT AS IDENTITY")) {
    rule.identity = readIdentity(in, true);
    return;
  }
  in.expect("ALWAYS AS");
  if (in.accept("IDENTITY")) {
    rule.identity = readIdentity(in, false);
    return;
  }
  in.expect("(");
  rule.generated = textAsWritten(tokensReadBy(in, readExpression));
  in.expect(")");
}

}  // namespace

Type parseDeclaredType(std::string_view text) {
  Cursor in(Lexer(text).statement());
  Type type = readDeclaredType(in);
  in.expectEnd();
  return type;
}

Type withoutLengths(Type declared) {
  if (declared.is(TypeKind::kString)) return collatedString(declared.collation);
  for (Field& field : declared.fields) field.type = withoutLengths(std::move(field.type));
  return declared;
}

std::string declaredTypeOf(const Type& declared) {
  const std::string text = spellDeclared(declared);
  return text == spellDeclared(withoutLengths(declared)) ? "" : text;
}

std::string readCollation(Cursor& in) { return parseCollation(join(in.name("a collation"), ".")).name; }

void applyDefaultCollation(std::string_view collation, const ColumnRule& rule, Field& column) {
  if (column.type.isNested() || rule.declaredType.empty())
    column.type = withDefaultCollation(std::move(column.type), collation);
}

void refuseSchemaCollation(const Cursor& in) {
  if (!in.at("DEFAULT COLLATION")) return;
  failAt("UNSUPPORTED_FEATURE.SCHEMA_LEVEL_COLLATIONS"_class, in.position(),
         "A schema has no DEFAULT COLLATION. Give one to each table or view");
}

bool tryFieldOption(Cursor& in, Field& field) {
  if (in.accept("NOT")) {
    in.expect("NULL");
    field.required = true;
    return true;
  }
  if (!in.accept("COMMENT")) return false;
  field.doc = readString(in);
  return true;
}

Field readColumnDefinition(Cursor& in, std::string name, ColumnRule& rule) {
  const Type declared = readDeclaredType(in);
  rule.declaredType = declaredTypeOf(declared);
  Field field{.name = std::move(name), .type = withoutLengths(declared)};
  for (bool hasValue = false;;) {
    if (tryFieldOption(in, field)) continue;
    if (!in.atAny({"DEFAULT", "GENERATED"})) return field;
    if (hasValue) failAt(ErrorCode::kSyntax, in.position(), "A column takes only one DEFAULT or GENERATED");
    hasValue = true;
    if (in.accept("DEFAULT")) {
      rule.defaultValue = readDefault(in);
    } else {
      in.take();
      readGeneration(in, rule);
    }
  }
}

std::string readDefault(Cursor& in) { return textAsWritten(tokensReadBy(in, readValue)); }

// Delta keeps a constraint's name in lower case, and its tokens with a space between them.
AddCheck readCheck(Cursor& in) {
  AddCheck check{toLower(in.identifier("a constraint's name"))};
  if (in.atAny({"PRIMARY", "FOREIGN", "UNIQUE"})) in.refuse("A constraint other than CHECK");
  in.expect("CHECK (");
  std::vector<std::string> words;
  for (const Token& token : tokensReadBy(in, readExpression)) words.emplace_back(token.text);
  check.condition = join(words, " ");
  in.expect(")");
  return check;
}

std::vector<ColumnPath> readClustering(Cursor& in) {
  if (in.accept("NONE")) return {};
  return in.listInParentheses([](Cursor& list) { return list.name("a column"); });
}

}  // namespace sandur::sql
