#include "session/settings/session_settings.h"

#include "base/did_you_mean.h"
#include "base/error.h"
#include "session/session_state.h"
#include "session/settings/setting_registry.h"

namespace sandur::session {

std::string timeZoneOf(const Properties& settings) {
  return propertyOr(settings, "spark.sql.session.timeZone", "UTC");
}

engine::EngineOptions engineOptionsOf(const Properties& settings) {
  return {.threads = integerProperty(settings, "spark.sandur.threads", 0),
          .memoryLimit = propertyOr(settings, "spark.sandur.memoryLimit", ""),
          .spillFolder = propertyOr(settings, "spark.sandur.spillFolder", "")};
}

Properties startingSettings(const SessionState& session) {
  Properties settings = session.initialSettings;
  std::erase_if(settings, [&](const auto& entry) {
    return session.served && isSecretAmong(session.initialSettings, entry.first);
  });
  return settings;
}

Properties shownSettings(const SessionState& session) {
  Properties shown = session.settings;
  for (const auto& [key, value] : session.initialSettings) {
    // A client must not learn whether a value that it set is the server's.
    const bool own = shown.contains(key) && (session.served || shown.at(key) != value);
    if (!own && isSecretAmong(session.initialSettings, key)) shown[key] = "*********(redacted)";
  }
  return shown;
}

std::optional<std::string> shownSetting(const SessionState& session, const std::string& key) {
  return settingAmong(shownSettings(session), key);
}

std::optional<std::string> settingAmong(const Properties& shown, const std::string& key) {
  if (shown.contains(key)) return shown.at(key);
  // These two had no "pyspark" in their keys before Spark 3.
  if (key == "spark.sql.execution.arrow.pyspark.enabled" ||
      key == "spark.sql.execution.arrow.pyspark.fallback.enabled") {
    const std::string older = std::string(key).erase(key.find("pyspark."), 8);
    if (shown.contains(older)) return shown.at(older);
  }
  const Setting* setting = findSetting(key);
  if (setting == nullptr || setting->standard.empty()) return std::nullopt;
  return std::string(setting->standard);
}

void admitSetting(const SessionState& session, std::string_view key, std::string_view value) {
  checkSetting(key, value);
  constexpr std::string_view kPrefix = "spark.sandur.";
  if (findSetting(key) != nullptr || !equalsIgnoreCase(key.substr(0, kPrefix.size()), kPrefix)) return;
  std::vector<std::string> known;
  for (const Setting& setting : knownSettings()) {
    if (setting.key.starts_with(kPrefix)) known.emplace_back(setting.key);
  }
  session.notice(fmt::format("Sandur has no setting {}{}.", key, didYouMean(key, known)));
}

Rows run(SessionState& session, const sql::Set& statement) {
  const std::string key = statement.key.substr(statement.key.starts_with("hivevar:") ? sizeof "hivevar" : 0);
  if (statement.value) {
    const Setting* setting = findSetting(key);
    if (setting != nullptr && setting->use == Setting::Use::kAtStart)
      fail(ErrorCode::kInvalidArgument, "{} is read when the session starts; give it with --conf", key);
    admitSetting(session, key, *statement.value);
    session.settings[key] = *statement.value;
  }
  const Properties shown =
      statement.key.empty() ? shownSettings(session)
                            : Properties{{statement.key, shownSetting(session, key).value_or("<undefined>")}};
  const Type text = Type::of(TypeKind::kString);
  Rows rows{.columns = {{.name = "key", .type = text}, {.name = "value", .type = text}}};
  for (const auto& [name, value] : shown)
    rows.rows.push_back({Value::ofString(name), Value::ofString(value)});
  return rows;
}

Rows run(SessionState& session, const sql::Reset& statement) {
  if (statement.key.empty()) session.settings.clear();
  session.settings.erase(statement.key);
  session.settings.merge(startingSettings(session));
  return {};
}

}  // namespace sandur::session
