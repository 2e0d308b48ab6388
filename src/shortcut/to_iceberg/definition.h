#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "formats/delta/snapshot.h"
#include "formats/iceberg/model/table_metadata.h"
#include "shortcut/to_iceberg/field_ids.h"

// The columns and the partitioning of a Delta version, and what they are in Iceberg.
namespace sandur::shortcut::to_iceberg {

struct Definition {
  delta::Protocol protocol;
  delta::Metadata metadata;
  delta::TableSchema source;
  Schema schema;                         // pairs with the source's by position, at every depth
  std::vector<size_t> partitionColumns;  // their positions
  bool hasStoredIds = true;              // false if column mapping puts other ids into the files

  // These are set by enterDefinition(). Iceberg's readers take the specs and the bounds of every snapshot by
  // the current schema, so an earlier one cannot have those of a column that has gone or changed its type.
  int specId = 0;
  std::vector<size_t> specColumns;  // those of `partitionColumns` that the spec has
  // The same without doubles, for a file whose value there PyIceberg would round and then filter by.
  int roughSpecId = 0;
  std::vector<size_t> roughSpecColumns;
  std::set<int> unbounded;

  bool isMapped() const { return source.mapping != delta::ColumnMapping::kNone; }
  bool hasVariants() const;  // which need format version 3
  // The columns as a copy stores them.
  std::vector<Field> storedColumns() const;

  // Visits each field of the source with its own in `schema`, parents first. The parent of a column is 0.
  using VisitPair = std::function<void(const Field& source, const Field& shown, int parentId)>;
  void forEachPair(const VisitPair& visit) const;
};

// A field takes the id that `ids` has for its stored name. A new one takes Delta's if that is free, or with
// `spare` one that column mapping will never give. Throws kUnsupported, naming the column, for what Iceberg
// cannot express.
Definition translateDefinition(const delta::Protocol& protocol, const delta::Metadata& metadata,
                               const std::string& table, FieldIds& ids, bool spare = false);

// The metadata with `definition` as its current schema and spec. `newest` is the schema that it will end on.
// Throws kUnsupported.
iceberg::TableMetadata enterDefinition(iceberg::TableMetadata metadata, Definition& definition,
                                       const Schema& newest, const std::string& table);

// Whether the snapshots of `metadata` would be misread, or new files need copies, once `next` is current.
bool contradicts(const iceberg::TableMetadata& metadata, const Definition& next);

// Whether a file that is right under `before`, the current definition of `metadata`, is so under `after`.
bool keepsFiles(const iceberg::TableMetadata& metadata, const Definition& before, const Definition& after);

}  // namespace sandur::shortcut::to_iceberg
