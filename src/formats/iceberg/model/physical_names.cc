#include "formats/iceberg/model/physical_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace sandur::iceberg {
namespace {

// Iceberg's writers make a valid Avro name: "first name" becomes "first_x20name". They keep letters
// beyond ASCII, and disagree about the other characters there, which are therefore left alone.
std::string storedSpelling(std::string_view name) {
  std::string stored;
  for (const char c : name) {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
    const bool digit = c >= '0' && c <= '9';
    if (digit && stored.empty()) stored += '_';
    if (letter || digit) {
      stored += c;
    } else {
      stored += fmt::format("_x{:X}", static_cast<int>(c));
    }
  }
  return stored;
}

void visitNamed(const std::vector<Field>& fields, int parentId, bool named,
                const std::function<void(int, const Field&)>& visit) {
  for (const Field& field : fields) {
    if (named) visit(parentId, field);
    visitNamed(field.type.fields, field.id, field.type.is(TypeKind::kStruct), visit);
  }
}

std::map<int, std::string> assignNames(const TableMetadata& metadata, const Schema* next) {
  std::vector<const Schema*> schemas;
  for (const Schema& schema : metadata.schemas) schemas.push_back(&schema);
  std::ranges::stable_sort(schemas, {}, &Schema::id);
  if (next != nullptr) schemas.push_back(next);

  std::map<int, std::string> names;
  NameClaims claims;
  for (const Schema* schema : schemas) {
    forEachNamedField(schema->fields, [&](int parentId, const Field& field) {
      if (names.contains(field.id)) return;
      names[field.id] = claims.claimLike(parentId, storedSpelling(field.name), field.id);
    });
  }
  return names;
}

}  // namespace

Schema withPhysicalNames(const TableMetadata& metadata, const Schema& schema) {
  Schema stored = schema;
  stored.fields = renamed(std::move(stored.fields), assignNames(metadata, &schema));
  return stored;
}

std::map<int, std::string> physicalNamesOf(const TableMetadata& metadata) {
  return assignNames(metadata, nullptr);
}

bool NameClaims::claim(int parentId, std::string_view name) {
  return taken_.emplace(parentId, toLower(name)).second;
}

std::string NameClaims::claimLike(int parentId, std::string name, int fieldId) {
  while (!claim(parentId, name)) name += fmt::format("_{}", fieldId);
  return name;
}

void forEachNamedField(const std::vector<Field>& fields,
                       const std::function<void(int, const Field&)>& visit) {
  visitNamed(fields, 0, true, visit);
}

std::vector<Field> renamed(std::vector<Field> fields, const std::map<int, std::string>& names) {
  for (Field& field : fields) {
    if (const auto name = names.find(field.id); name != names.end()) field.name = name->second;
    field.type.fields = renamed(std::move(field.type.fields), names);
  }
  return fields;
}

}  // namespace sandur::iceberg
