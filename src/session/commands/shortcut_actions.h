#pragma once

#include <functional>
#include <string>
#include <vector>

#include "session/names/catalogs.h"
#include "session/session_state.h"
#include "shortcut/lifecycle.h"
#include "shortcut/shortcuts.h"
#include "table/rows.h"

// What the shortcut command and the shortcut procedures share.
namespace sandur::session {

// The rows of work on several shortcuts, and a message for each one that failed.
struct ShortcutOutcome {
  Rows rows;
  std::vector<std::string> failures;
};

// In the rows of creating and syncing.
inline constexpr size_t kNewVersionsColumn = 4;

// The named shortcuts, or all for no names. One that does not exist becomes a failure.
shortcut::Directory::Folders chooseShortcuts(SessionState& session, const std::vector<std::string>& names,
                                             ShortcutOutcome& outcome);

// `source` is a table, a namespace, which gets a shortcut for each of its tables, or a path. For a single
// table it throws instead. `asTable` resolves `source` as a name, where that is not left to the session.
ShortcutOutcome createShortcuts(SessionState& session, const std::string& source, const std::string& name,
                                const Properties& options, const std::function<TableName()>& asTable = {});
ShortcutOutcome syncNamedShortcuts(SessionState& session, const std::vector<std::string>& names);
ShortcutOutcome verifyShortcuts(SessionState& session, const std::vector<std::string>& names,
                                bool allVersions);
// Returns its full name.
std::string dropShortcut(SessionState& session, const std::string& name);
Rows listShortcuts(SessionState& session);
Rows shortcutHistory(SessionState& session, const std::string& name);

}  // namespace sandur::session
