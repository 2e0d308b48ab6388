#include "table/type_tree.h"

#include <fmt/format.h>

namespace sandur {
namespace {

void appendTree(std::string& out, const Type& type, const std::string& margin, int levels) {
  if (levels <= 0) return;
  const char* flag = type.is(TypeKind::kList)  ? "containsNull"
                     : type.is(TypeKind::kMap) ? "valueContainsNull"
                                               : "nullable";
  for (const Field& field : type.fields) {
    out += fmt::format("{}-- {}: {}", margin, field.name, treeName(field.type));
    const bool isKey = type.is(TypeKind::kMap) && &field == &type.fields.front();
    out += isKey ? "\n" : fmt::format(" ({} = {})\n", flag, !field.required);
    appendTree(out, field.type, margin + "    |", levels - 1);
  }
}

}  // namespace

std::string treeName(const Type& type) {
  switch (type.kind) {
    case TypeKind::kByte: return "byte";
    case TypeKind::kShort: return "short";
    case TypeKind::kInt: return "integer";
    case TypeKind::kLong: return "long";
    case TypeKind::kList: return "array";
    case TypeKind::kMap: return "map";
    case TypeKind::kStruct: return "struct";
    default: return sqlTypeName(type);
  }
}

std::string typeTree(const std::vector<Field>& columns, int levels) {
  std::string text = "root\n";
  appendTree(text, Type::structOf(columns), " |", levels);
  return text;
}

}  // namespace sandur
