#pragma once

#include <string>

#include "base/table/rows.h"
#include "engine/engine.h"
#include "sql/statement.h"

// The settings that a session acts on, and the statements that change them.
namespace sandur::lakehouse {

class Context;

std::string timeZoneOf(const Properties& settings);
// A setting as users may see it: secrets are hidden.
std::optional<std::string> shownSetting(const Properties& settings, const std::string& key);

engine::EngineOptions engineOptionsOf(const Properties& settings);

// Refuses a setting under which Spark would give other answers than Sandur does.
void checkSettings(const Properties& settings);

// Nothing reads a mistyped spark.sandur.* key, and the user should know.
void noticeUnknownSetting(const Context& context, std::string_view key);

Rows run(Context& context, const sql::Set& statement);
Rows run(Context& context, const sql::Reset& statement);

}  // namespace sandur::lakehouse
