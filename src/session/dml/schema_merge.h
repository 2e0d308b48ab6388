#pragma once

#include <vector>

#include "table/write.h"

// Schema evolution by a write: the option mergeSchema, and Delta's autoMerge.
namespace sandur::session {

// What a write brings along. Without columns, it changes nothing.
struct SchemaMerge {
  std::vector<Field> columns;
  bool widens = false;  // whether a column of the table takes the wider type of its namesake
};

// Whether the session asks for it in every write.
bool mergesSchemaInMerge(const Properties& settings);

// Adds the columns and the nested fields that the table lacks, by name, in the write's own commit. So a write
// that fails leaves the schema as it was.
void mergeSchema(Write& write, const SchemaMerge& merge);

// `given` with the names that `fields` have at the same positions, at every depth.
std::vector<Field> namedByPosition(std::vector<Field> given, const std::vector<Field>& fields);

}  // namespace sandur::session
