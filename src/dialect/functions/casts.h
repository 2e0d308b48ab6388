#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "dialect/functions/context.h"
#include "dialect/functions/types.h"

// Spark's casts and type coercion. A cast of a literal is a literal, unless it fails. What Spark's analysis
// refuses throws kAnalysis.
namespace sandur::dialect {

// Gives `input` itself when it already has the type. Under ANSI a value that does not fit is an error.
ExprPtr castTo(const FunctionContext& context, ExprPtr input, const Type& type);
ExprPtr tryCastTo(const FunctionContext& context, ExprPtr input, const Type& type);

// The timestamp of `type` that is `shift` microseconds further from the epoch than `input`, whatever the
// kinds of the two. For a date it gives the day of that timestamp_ntz.
ExprPtr shiftedMicros(ExprPtr input, const Type& type, int64_t shift = 0);

// DATE 'text' and its like. `kind` is kDate, kTime, kTimestampTz or kTimestampNtz. Throws kSyntax.
// With `followsText`, it is an instant if the text has a zone.
ExprPtr typedLiteral(const FunctionContext& context, TypeKind kind, std::string_view text, bool followsText);

// The type that all of `types` widen to, as in set operations, CASE and coalesce; void for no types.
// In VALUES, a string has no common type with any other.
std::optional<Type> widerType(const sql::Modes& modes, const std::vector<Type>& types,
                              bool promoteStrings = true);

// Casts both sides to the type in which Spark compares them.
void coerceForComparison(const FunctionContext& context, ExprPtr& left, ExprPtr& right);

// `input` with the fields that `type` has and it lacks, as NULL, in its structs at any depth. Fields are
// matched by name, and a struct that has one which `type` lacks stays as it is.
ExprPtr withMissingFields(const ExprPtr& input, const Type& type);

// `input` as a value of the table column `target`, by Spark's ANSI store assignment. Overflow, and NULL in
// a required field at any depth, fail with kBadValue when the row is reached. The fields of structs are
// matched by position, or with `byName` by their names. `rule` may allow more types.
ExprPtr storeAssign(const FunctionContext& context, ExprPtr input, const Field& target, bool byName = false,
                    CastRule rule = CastRule::kAssignment);

// `input`, which has the column's type. It fails with that class where it is NULL.
ExprPtr requiredFor(ExprPtr input, const Field& target, ErrorClass errorClass);

// As CAST(input AS STRING), for any type, but with binary in hexadecimal. NULL stays NULL.
ExprPtr toText(const FunctionContext& context, ExprPtr input);

// As the spark-sql shell prints it. NULL stays NULL.
ExprPtr toShellText(const FunctionContext& context, ExprPtr input);

// A string that holds one JSON value; never NULL, but "null". It is spelled as to_json() does, but takes any
// type, and timestamps keep every digit.
ExprPtr toJsonText(const FunctionContext& context, ExprPtr input);

}  // namespace sandur::dialect
