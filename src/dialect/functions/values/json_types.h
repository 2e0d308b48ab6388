#pragma once

#include <string_view>
#include <vector>

#include "dialect/functions/values/json_tokens.h"
#include "dialect/functions/values/text_options.h"

// The types that Spark infers for JSON.
namespace sandur::dialect {

// As schema_of_json(). Throws kBadValue for malformed text.
Type inferJsonType(std::string_view text, const TextOptions& options);

// Makes what is still unknown a string, or leaves it out. Empty for a struct without fields, and for an array
// of those.
std::optional<Type> settledType(const Type& type, bool dropsUnknown);

// Finds the columns of records that are objects, or arrays of them.
class JsonColumns {
 public:
  // The options must outlive it.
  explicit JsonColumns(const TextOptions& options);

  // False for any other record, which adds nothing.
  bool add(std::string_view record);
  void add(const Type& record);

  // A struct with sorted fields, in which void stands for what is not known yet.
  const Type& found() const { return found_; }
  std::vector<Field> columns() const;

  Type typeOfValue(JsonTokens& tokens) const;

 private:
  Type typeOfScalar(JsonTokens& tokens) const;
  bool holds(const Type& type, JsonTokens& tokens) const;

  const TextOptions& options_;
  JsonLeniency leniency_;
  bool primitivesAsString_;
  bool prefersDecimal_;
  bool infersTimestamps_;
  Type found_ = Type::structOf({});
};

}  // namespace sandur::dialect
