#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/iceberg/model/table_metadata.h"

// Iceberg finds a column in a Parquet file by its field id, and most Delta readers by its name. So each
// field id gets one physical name for good: the name that it first had, as Iceberg's writers store it, with
// the id appended if an earlier field of the same struct took that name.
namespace sandur::iceberg {

// `schema` with the names under which Sandur's data files store its fields, at every depth. It is one of
// the table's schemas, or the one that is about to be added.
Schema withPhysicalNames(const TableMetadata& metadata, const Schema& schema);

// The same by field id, for the struct fields of all the table's schemas.
std::map<int, std::string> physicalNamesOf(const TableMetadata& metadata);

// The names that are in use in each struct, compared without case as Spark does.
class NameClaims {
 public:
  // False when the name is taken.
  bool claim(int parentId, std::string_view name);
  // Takes `name`, or else a free name made from it and the field's id.
  std::string claimLike(int parentId, std::string name, int fieldId);

 private:
  std::set<std::pair<int, std::string>> taken_;
};

// Visits the fields that have names of their own, which are those of structs, parents first. The parent
// of a column is 0.
void forEachNamedField(const std::vector<Field>& fields,
                       const std::function<void(int parentId, const Field& field)>& visit);

// `fields` with the names that `names` has for their ids, at every depth.
std::vector<Field> renamed(std::vector<Field> fields, const std::map<int, std::string>& names);

}  // namespace sandur::iceberg
