#pragma once

#include <optional>
#include <string>

#include "delta/log.h"
#include "iceberg/model/table.h"
#include "shortcut/record.h"
#include "shortcut/services.h"
#include "shortcut/translate/cursor.h"

namespace sandur::shortcut {

// A Delta table that shows an Iceberg table.
struct Shortcut {
  std::string name;
  std::string folder;  // the one that holds _delta_log, in normal form
  Record record;

  // Absolute, in normal form.
  std::string source() const;

  delta::Log log(const Services& services) const;

  // The source as it is now. Throws when it is gone, or when another table has taken its place.
  iceberg::Table loadSource(const Services& services) const;
};

Cursor cursorAt(const delta::Log& log, int64_t version);
// Empty before the first version.
std::optional<Cursor> latestCursor(const delta::Log& log);

}  // namespace sandur::shortcut
