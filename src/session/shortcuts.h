#pragma once

#include <set>
#include <string>
#include <vector>

#include "formats/iceberg/model/table.h"
#include "session/context.h"
#include "table/rows.h"

// What statements need of the lakehouse's shortcuts.
namespace sandur::session {

// Brings the table's shortcuts up to date. Call it after every commit. It never throws: a failure
// becomes a notice, and the shortcut's last error.
void syncShortcuts(Context& context, const iceberg::Table& table) noexcept;

// For upkeep, before it expires snapshots or deletes files. Catches the shortcuts up, and returns the
// locations, in normal form, of the table's files that are needed by one that could not follow.
std::set<std::string> catchUpShortcuts(Context& context, const iceberg::Table& table);

// For upkeep, after it expired snapshots: removes the copies and vectors that only those needed.
void removeExpiredShortcutFiles(Context& context, const iceberg::Table& table);

// For DROP TABLE, before it takes the folder away: drops the shortcuts to the table in it, and returns their
// names. One that is in place is left to go with the folder. `uuid` is empty for a damaged table.
std::vector<std::string> dropShortcutsTo(Context& context, const std::string& tableFolder,
                                         const std::string& uuid);

}  // namespace sandur::session
