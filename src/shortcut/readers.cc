#include "shortcut/readers.h"

#include <fmt/format.h>

namespace sandur::shortcut {

std::string readersLostTo(std::string_view feature, const Shape& shape) {
  if (feature == kColumnMappingFeature && shape.mapping == delta::ColumnMapping::kId) {
    return "column mapping by id, which suits Spark, Databricks and Direct Lake; Fabric's SQL endpoint lacks "
           "it, and DuckDB and deltalake may read wrong values without an error";
  }
  if (feature == kColumnMappingFeature) {
    return "column mapping (reader version 2), which deltalake's PyArrow reader cannot read; a shortcut "
           "created with --column-mapping none copies files instead";
  }
  if (feature == kDeletionVectorsFeature) {
    return "deletion vectors (reader version 3), which deltalake's PyArrow reader and Delta before 2.3 "
           "cannot read; a shortcut created with --deletes rewrite copies files instead";
  }
  if (feature == kTimestampNtzFeature) {
    return "timestamp_ntz (reader version 3), which Direct Lake, Fabric's SQL endpoint and Delta before 2.4 "
           "cannot read; give the table's columns the type timestamp for them";
  }
  return "type widening (reader version 3), which deltalake's PyArrow reader and Delta on Spark 3.5 cannot "
         "read; a shortcut created without --type-widening copies files instead";
}

std::vector<std::string> readerLimits(const Options& options, const Shape& shape, const Schema& schema) {
  std::vector<std::string> limits;
  for (const std::string& feature : shape.features) limits.push_back(readersLostTo(feature, shape));
  if (options.layout == Layout::kAbsolute) {
    limits.emplace_back(
        "absolute paths, which deltalake's PyArrow reader and DuckDB cannot read and Direct Lake may not; "
        "--layout in-place suits every reader");
  }
  std::vector<std::string> names;
  for (const Field& column : schema.fields) {
    const Type& type = column.type;
    if (type.isNested() || type.is(TypeKind::kBinary) || type.is(TypeKind::kFixed))
      names.push_back(column.name);
  }
  if (!names.empty()) {
    limits.push_back(fmt::format(
        "nested or binary types, which Direct Lake cannot read; leave {} out of a model", join(names, ", ")));
  }
  return limits;
}

}  // namespace sandur::shortcut
