#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dialect/functions/values/json_tokens.h"
#include "table/type.h"

namespace sandur::files {

// The type that holds all of some JSON values, as `sandur import` finds it. Values of several kinds are text,
// and whole numbers past 64 bits are decimals.
class JsonShape {
 public:
  // Where a key stands: the file, the piece in it, and a count within that.
  using Place = std::pair<std::pair<size_t, size_t>, int64_t>;

  // Takes the value at the current token, and moves `place` on. Throws for a key that an object repeats.
  void add(dialect::JsonTokens& tokens, Place& place);
  void add(const JsonShape& other);

  // Those of objects, in the order in which they first came, or else sorted. `given` may choose their types.
  std::vector<Field> fields(bool sorted,
                            const std::function<std::optional<Type>(const std::string&)>& given = {}) const;

 private:
  void widen(TypeKind kind);
  Type type(bool sorted) const;

  TypeKind kind_ = TypeKind::kNull;
  Place first_;
  int64_t lastObject_ = -1;                   // the count of the object that had this key last
  std::map<std::string, JsonShape> members_;  // of objects
  std::vector<JsonShape> element_;            // of arrays: one at most
};

}  // namespace sandur::files
