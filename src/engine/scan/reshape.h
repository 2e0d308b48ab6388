#pragma once

#include <duckdb/common/types/value.hpp>
#include <duckdb/planner/expression.hpp>
#include <optional>
#include <vector>

#include "engine/scan/julian.h"
#include "table/type.h"

namespace duckdb {
class ExtensionLoader;
}

namespace sandur::engine {

// How to make a value of one type from a value of another. DuckDB's casts pair struct fields by name and
// move timestamps between zones, and neither is right for a stored value.
struct Shape {
  duckdb::LogicalType type;
  // For a struct's field: which field of the source it comes from. Without one it is `constant`.
  std::optional<size_t> source;
  duckdb::Value constant = duckdb::Value();
  // A struct's fields, a list's element, or a map's entry, which is a struct.
  std::vector<Shape> children;
  // For a primitive: the type that it has on the way, as when 16 bytes become a uuid and then text.
  std::optional<duckdb::LogicalType> via;
  std::optional<JulianColumn> julian;
  std::optional<Type> variant;  // for one of these: the group that stores it
  std::string ifNanosLost;      // if set, the error for a timestamp that microseconds cannot hold

  bool operator==(const Shape& other) const;
};

// Whether a stored primitive of one type can be read as the other without changing what it means.
bool canReadAs(const duckdb::LogicalType& stored, const duckdb::LogicalType& wanted);

duckdb::unique_ptr<duckdb::Expression> reshaped(duckdb::unique_ptr<duckdb::Expression> input, Shape shape);

// sandur_reshape(value, NULL::type) pairs struct fields by position.
inline constexpr const char* kReshapeFunction = "sandur_reshape";
void registerReshapeFunction(duckdb::ExtensionLoader& loader);

}  // namespace sandur::engine
