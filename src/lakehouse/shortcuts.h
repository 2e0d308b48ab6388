#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/table/rows.h"
#include "iceberg/model/table.h"
#include "lakehouse/context.h"

// What statements need of the lakehouse's shortcuts.
namespace sandur::lakehouse {

// Brings the table's shortcuts up to date. Call it after every commit. It never throws: a failure
// becomes a notice, and the shortcut's last error.
void syncShortcuts(Context& context, const iceberg::Table& table) noexcept;

// The folder that `delta.NAME` stands for: a table or shortcut in Tables/, or an in-place shortcut.
std::optional<std::string> findDeltaTable(Context& context, std::string_view name);

// For upkeep, before it expires snapshots or deletes files. Catches the shortcuts up, and returns the
// locations, in normal form, of the table's files that are needed by one that could not follow.
std::set<std::string> catchUpShortcuts(Context& context, const iceberg::Table& table);

// For upkeep, after it expired snapshots: removes the copies and vectors that only those needed.
void removeExpiredShortcutFiles(Context& context, const iceberg::Table& table);

// For DROP TABLE, before it takes the folder away: the notice to give afterwards, if there are shortcuts.
std::optional<std::string> shortcutsLeftByDrop(Context& context, const iceberg::Table& table);

}  // namespace sandur::lakehouse
