#include "shortcut/readers.h"

#include <fmt/format.h>

#include "storage/location.h"

namespace sandur::shortcut {

std::string readersLostTo(std::string_view feature, const SchemaTranslation& translation) {
  if (feature == kColumnMappingFeature && translation.mapping == delta::ColumnMapping::kId) {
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
  if (feature == kVariantFeature) {
    return "variant (reader version 3), which Direct Lake, Fabric's SQL endpoint and Delta on Spark 3.5 "
           "cannot read";
  }
  return "type widening (reader version 3), which deltalake's PyArrow reader and Delta on Spark 3.5 cannot "
         "read; a shortcut created without --type-widening copies files instead";
}

std::vector<std::string> readerLimits(const Options& options, const SchemaTranslation& translation,
                                      const Schema& schema) {
  std::vector<std::string> limits;
  for (const std::string& feature : translation.features)
    limits.push_back(readersLostTo(feature, translation));
  if (options.layout == Layout::kAbsolute) {
    limits.emplace_back(
        "absolute paths, which deltalake's PyArrow reader and DuckDB cannot read; "
        "--layout relative and in-place suit them too");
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

std::string readersInFabric(const Directory& directory, const Shortcut& shortcut,
                            const SchemaTranslation& translation) {
  const Layout layout = shortcut.record.options.layout;
  const std::optional<Place> place = directory.tables().placeOf(shortcut.folder);
  const std::string start = fmt::format("In Fabric, shortcut {} is read by ", shortcut.name);
  if (layout == Layout::kAbsolute) {
    return start +
           "Spark. The SQL endpoint shows no table whose data lies outside Tables/, and Direct Lake may "
           "not follow absolute paths. With --layout relative all three read it.";
  }
  if (layout == Layout::kInPlace) {
    return start +
           "Spark, by its path. The SQL endpoint and Direct Lake need a OneLake shortcut to its folder, "
           "where OneLake's own conversion of Iceberg may take over. --layout relative is certain.";
  }
  if (place && place->schema.empty() && directory.tables().hasSchemas())
    return start + "Spark, by its path. The SQL endpoint and Direct Lake see only the tables in a schema.";

  std::string readers = "Spark, the SQL endpoint and Direct Lake";
  if (translation.features.contains(kVariantFeature)) {
    readers = "the Spark of Runtime 2.0 alone, since the others lack variant";
  } else if (translation.features.contains(kTimestampNtzFeature)) {
    readers = "Spark alone, since the SQL endpoint and Direct Lake lack timestamp_ntz";
  } else if (translation.mapping == delta::ColumnMapping::kId) {
    readers = "Spark and Direct Lake, but not the SQL endpoint, which lacks column mapping by id";
  }
  return start + readers +
         (storage::isOneLake(shortcut.folder) ? "." : ", through a OneLake shortcut to it.") +
         (translation.features.contains(kTypeWideningFeature) ? " Spark needs Runtime 2.0 for type widening."
                                                              : "");
}

}  // namespace sandur::shortcut
