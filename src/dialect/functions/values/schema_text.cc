#include "dialect/functions/values/schema_text.h"

#include "sql/ast.h"

namespace sandur::dialect {

std::string schemaText(const Type& type, std::string_view structWord) {
  if (type.is(TypeKind::kList)) return fmt::format("ARRAY<{}>", schemaText(type.element(), structWord));
  if (!type.is(TypeKind::kStruct)) return toUpper(sqlTypeName(type));
  std::vector<std::string> fields;
  for (const Field& field : type.fields)
    fields.push_back(sql::quoteIdentifier(field.name) + ": " + schemaText(field.type, structWord));
  return fmt::format("{}<{}>", structWord, join(fields, ", "));
}

}  // namespace sandur::dialect
