#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/iceberg/commit/update.h"
#include "table/definition.h"

namespace sandur::iceberg {

// Numbers the fields from lastId + 1, level by level as Java does. A field keeps the id of the one with its
// name in `earlier`, if that one's values can be read as the new type. Refuses names that differ only in
// case.
void assignFieldIds(std::vector<Field>& fields, int& lastId, const std::vector<Field>& earlier = {});

// Changes to the current schema that no existing file contradicts. Others throw kAnalysis. Columns are
// paths of names, which go through "element", "key" and "value" to reach into lists and maps.
class SchemaChange {
 public:
  using Path = std::vector<std::string>;

  explicit SchemaChange(const TableMetadata& metadata);

  const Schema& schema() const { return schema_; }

  // Returns the new column's path.
  Path add(Path parent, Field field);
  void drop(const Path& column);
  void rename(const Path& column, const std::string& name);
  void widen(const Path& column, const Type& type);
  void setComment(const Path& column, std::string comment);
  void setRequired(const Path& column, bool required);
  // To the front of its struct, or behind the sibling `after`.
  void move(const Path& column, const std::optional<std::string>& after);
  void setIdentifiers(const std::vector<Path>& columns);
  void dropIdentifiers(const std::vector<Path>& columns);

  // The name mapping and the properties that name a column follow the schema.
  Updates updates() const;

 private:
  Field& columnAt(const Path& column);
  Field& changeableColumnAt(const Path& column);
  std::vector<Field>& siblingsOf(const Path& column);

  const TableMetadata& metadata_;
  Schema schema_;
  int lastId_;
};

}  // namespace sandur::iceberg
