#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "shortcut/to_delta/schema_translation.h"

// Whether Delta readers get from a Parquet file what Iceberg readers do.
namespace sandur::shortcut {

enum class CopyReason : uint8_t {
  kNames,
  kNoFieldIds,
  kTypes,
  kMissingValues,
  kDeletes,
  kListedTwice,
  kElsewhere,
  kShredded
};

// Completes "Copied because ...".
std::string_view describe(CopyReason reason);

bool hasFieldIds(const std::vector<Field>& footer);

// The columns of a footer that has no field ids, with those that the table's name mapping gives them. A
// name that matches only in another case gets -1: readers disagree about it.
std::vector<Field> withMappedIds(std::vector<Field> footer, const std::vector<MappedField>& mapping);

struct FitCheck {
  const SchemaTranslation& translation;
  const Schema& schema;
  const std::vector<Field>& columns;  // see storedColumns

  // Why a file with these columns and identity partition values needs a corrected copy, if it does.
  // `mapped` says that the ids are not the file's own.
  std::optional<CopyReason> misfit(const std::vector<Field>& footer, bool mapped,
                                   const std::map<int, Value>& constants) const;
};

}  // namespace sandur::shortcut
