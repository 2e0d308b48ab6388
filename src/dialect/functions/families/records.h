#pragma once

#include "dialect/functions/definition.h"
#include "dialect/functions/values/text_options.h"

// What the JSON, CSV and XML functions share.
namespace sandur::dialect {

// Without field ids, comments and defaults, and nullable but for the keys of maps.
Type withoutConstraints(Type type);

// The type that a constant argument spells, as 'a INT, b STRING', as 'array<int>' or in Spark's JSON.
Type typeArgument(const FunctionCall& call, size_t index);
// The same, if text can be read as it.
Type schemaArgument(const FunctionCall& call, size_t index);

// The map of options at `index`, if there is one. Beside the options of TextOptions, it gives those in
// `known`, separated by spaces. Any other is refused if Spark would act on it, and else ignored.
Properties optionsArgument(const FunctionCall& call, size_t index, std::string_view known);
// Calls the definition's kernel with the first argument and the options.
ExprPtr kernelWithOptions(FunctionCall& call, const Properties& options, const Type& result);
inline const TextOptions& optionsOf(Row& row) { return row.prepared<TextOptions>(1, row.zone()); }

// Throws unless the first argument is a constant that is not NULL.
void requireSampleText(const FunctionCall& call);

}  // namespace sandur::dialect
