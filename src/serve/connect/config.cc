#include "serve/connect/config.h"

#include "session/settings/session_settings.h"
#include "session/settings/setting_registry.h"

namespace sandur::connect {
namespace {

bool isStaticInSpark(std::string_view key) {
  return key == "spark.sql.warehouse.dir" || key == "spark.sql.extensions" ||
         key == "spark.sql.catalogImplementation" || key == "spark.sql.globalTempDatabase";
}

}  // namespace

void changeSettings(session::StatementContext& context, const proto::ConfigRequest::Operation& operation) {
  for (const auto& pair : operation.set().pairs()) {
    if (!pair.has_value())
      fail(ErrorCode::kInvalidArgument, "The setting {} cannot be None; use unset()", pair.key());
    session::execute(context, {sql::Set{pair.key(), pair.value()}});
  }
  for (const std::string& key : operation.unset().keys()) {
    if (!key.empty()) session::execute(context, {sql::Reset{key}});
  }
}

void readSettings(const Properties& shown, const proto::ConfigRequest::Operation& operation,
                  proto::ConfigResponse& response) {
  const auto add = [&](const std::string& key, const std::optional<std::string>& value) {
    proto::KeyValue& pair = *response.add_pairs();
    pair.set_key(key);
    if (value) pair.set_value(*value);
  };
  for (const std::string& key : operation.get().keys()) {
    const auto value = session::settingAmong(shown, key);
    if (!value) {
      throw errorOfClass("SQL_CONF_NOT_FOUND"_class, fmt::format("The setting {} is not set", key))
          .withParameters({{"sqlConf", fmt::format("\"{}\"", key)}});
    }
    add(key, value);
  }
  for (const std::string& key : operation.get_option().keys()) add(key, session::settingAmong(shown, key));
  for (const auto& pair : operation.get_with_default().pairs()) {
    const auto fallback = pair.has_value() ? std::optional(pair.value()) : std::nullopt;
    add(pair.key(), shown.contains(pair.key()) ? shown.at(pair.key()) : fallback);
  }
  for (const auto& [key, value] : operation.has_get_all() ? shown : Properties{}) {
    const std::string& prefix = operation.get_all().prefix();
    if (key.starts_with(prefix)) add(key.substr(prefix.size()), value);
  }
  for (const std::string& key : operation.is_modifiable().keys()) {
    const session::Setting* setting = session::findSetting(key);
    const bool live = setting != nullptr ? setting->use == session::Setting::Use::kLive
                                         : key.starts_with("spark.sql.") && !isStaticInSpark(key);
    add(key, live ? "true" : "false");
  }
}

}  // namespace sandur::connect
