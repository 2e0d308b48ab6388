#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/delta/actions.h"
#include "formats/delta/schema.h"
#include "formats/iceberg/model/table_metadata.h"
#include "shortcut/options.h"

namespace sandur::shortcut {

inline constexpr std::string_view kColumnMappingFeature = "columnMapping";
inline constexpr std::string_view kDeletionVectorsFeature = "deletionVectors";
inline constexpr std::string_view kTimestampNtzFeature = "timestampNtz";
inline constexpr std::string_view kTypeWideningFeature = "typeWidening";
inline constexpr std::string_view kVariantFeature = "variantType";

using Features = std::set<std::string, std::less<>>;

// How a Delta version shows an Iceberg schema. With that schema, it gives the protocol and the metadata.
struct SchemaTranslation {
  struct FixedName {
    int parentId = 0;
    std::string name;

    bool operator==(const FixedName& other) const = default;
  };

  int schemaId = 0;
  delta::ColumnMapping mapping = delta::ColumnMapping::kNone;
  // The physical names that are not the fields' own, and those of dropped fields, which stay reserved.
  std::map<int, FixedName> names;
  std::vector<int> statsIds;  // the columns that files have statistics for
  Features features;          // what readers must support; it only grows

  bool operator==(const SchemaTranslation& other) const = default;
};

// The translation of `schema`, after `before` if there is one. A field that is new to the shortcut takes the
// name that `observed` has for its id, as a data file stores it, if that is free. Statistics columns are only
// ever taken away here. Throws kUnsupported for a schema that Delta cannot express.
SchemaTranslation translateSchema(const iceberg::TableMetadata& metadata, const Schema& schema,
                                  const Options& options, const SchemaTranslation* before,
                                  const std::map<int, std::string>& observed = {});

// The columns as Delta readers look for them in a file: with physical names and Delta's types.
std::vector<Field> storedColumns(const SchemaTranslation& translation, const Schema& schema);

// Whether a reader with type widening takes a stored `from` for a `to`.
bool widens(const Type& from, const Type& to);

delta::Protocol protocolOf(const SchemaTranslation& translation, const Options& options);
// Leaves the table's id and creation time empty.
delta::Metadata metadataOf(const SchemaTranslation& translation, const Options& options,
                           const iceberg::TableMetadata& metadata, const Schema& schema);

}  // namespace sandur::shortcut
