#pragma once

#include <optional>
#include <vector>

#include "lakehouse/context.h"

namespace sandur::lakehouse {

// A column of a text file, not yet converted.
struct TextColumn {
  dialect::Column column;
  Type guess = Type::of(TypeKind::kString);  // DuckDB's, from a sample
  std::optional<Type> declared;              // by the user or the table
  bool nameless = false;                     // its header cell is empty, so it must hold nothing
};

// Gives the string columns of `rows` their types, after checking every value. A guess that does not hold
// exactly leaves the column as text; a declared type that does not, or an ambiguous spelling, is an error.
dialect::PlanPtr convertTextColumns(Context& context, const dialect::PlanPtr& rows,
                                    const std::vector<TextColumn>& columns, const Properties& options);

}  // namespace sandur::lakehouse
