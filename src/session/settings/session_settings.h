#pragma once

#include <string>

#include "engine/engine.h"
#include "sql/statement.h"
#include "table/rows.h"

// The settings that a session acts on, and the statements that change them.
namespace sandur::session {

class SessionState;

std::string timeZoneOf(const Properties& settings);
engine::EngineOptions engineOptionsOf(const Properties& settings);

// What `session.settings` is at the start and after RESET. A served session never holds a secret of the
// server's there, so no statement can read one, copy it to a table, or have it named in an error.
Properties startingSettings(const SessionState& session);
// All that are set, as users may see them: the secrets that the session was started with are hidden.
Properties shownSettings(const SessionState& session);
// One of those, or else its default.
std::optional<std::string> shownSetting(const SessionState& session, const std::string& key);
// The same, from what shownSettings gave.
std::optional<std::string> settingAmong(const Properties& shown, const std::string& key);

// Refuses a wrong value. Nothing reads a mistyped spark.sandur.* key, so that gets a notice.
void admitSetting(const SessionState& session, std::string_view key, std::string_view value);

Rows run(SessionState& session, const sql::Set& statement);
Rows run(SessionState& session, const sql::Reset& statement);

}  // namespace sandur::session
