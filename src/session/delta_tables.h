#pragma once

#include <optional>
#include <string>

#include "formats/delta/log.h"
#include "session/context.h"
#include "shortcut/directory.h"

// Finding and reading the lakehouse's Delta tables, shortcuts or not.
namespace sandur::session {

// What delta.NAME or delta.SCHEMA.NAME stands for: a table in Tables/, or an in-place shortcut.
std::optional<shortcut::Directory::Found> findDeltaTable(Context& context, const shortcut::Place& name);

// The shortcut that NAME or SCHEMA.NAME stands for in the same way. Throws kNotFound.
shortcut::Directory::Found requireShortcut(Context& context, const std::string& name);
// The same for a name that may leave no doubt, and is looked for in no other schema.
shortcut::Directory::Found requireShortcutToDrop(Context& context, const std::string& name);

// The table that is meant by a location in Tables/ where there is none, as Tables/orders means
// Tables/dbo/orders in a lakehouse with schemas.
std::optional<shortcut::Directory::Found> findDeltaTableMeantBy(Context& context,
                                                                const std::string& location);

// The rows at the version that a FROM clause asks for. A shortcut is checked against its source, and
// `tellsOfLag` says whether what is found is worth a notice.
dialect::PlanPtr readDeltaTable(Context& context, const delta::Log& log, const dialect::TableRequest& request,
                                bool tellsOfLag = true);

// Syncs the table if it is one of the lakehouse's shortcuts and lags. Throws if it then still does.
void requireCaughtUp(Context& context, const delta::Log& log);

// The notices and the error that reading its latest version would give, if the table is a shortcut.
void checkShortcut(Context& context, const delta::Log& log);

}  // namespace sandur::session
