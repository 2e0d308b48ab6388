#include "session/views/view_settings.h"

#include "session/settings/session_settings.h"
#include "table/collation.h"

namespace sandur::session {

Properties viewSettingsOf(const dialect::FunctionContext& functions) {
  Properties settings = functions.modes.asSettings();
  settings["spark.sql.session.timeZone"] = functions.timeZone;
  return settings;
}

void applyViewSettings(const Properties& settings, dialect::FunctionContext& functions) {
  functions.timeZone = timeZoneOf(settings);
  functions.modes = sql::Modes::of(settings);
  functions.defaultCollation = propertyOr(settings, kDefaultCollationKey, "");
}

}  // namespace sandur::session
