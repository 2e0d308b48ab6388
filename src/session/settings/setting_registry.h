#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/strings.h"

// All that Sandur knows of Spark's settings. One that is not here changes no result: it tunes Spark, or is
// the user's own.
namespace sandur::session {

struct Setting {
  enum class Type : uint8_t { kText, kBoolean, kInteger, kChoice, kTimeZone, kSecret };
  enum class Use : uint8_t {
    kLive,     // acted on as it stands, by Sandur or by its client
    kAtStart,  // read once, when the session starts
    kFixed,    // changes Spark's results, so it may have only the values whose results Sandur gives
  };

  std::string_view key;  // * stands for any text
  Use use = Use::kLive;
  Type type = Type::kText;
  std::string_view standard;  // its value unless it is set; empty for none
  std::string_view choices;   // of kChoice and kFixed: the other values that it may have, between spaces
};

std::span<const Setting> knownSettings();
// Null for an unknown key.
const Setting* findSetting(std::string_view key);

// By the registry, by the words of the key, or by a part of the value such as "password=".
bool isSecret(std::string_view key, std::string_view value);
// The same for one of `settings`, and also by their spark.redaction.regex.
bool isSecretAmong(const Properties& settings, const std::string& key);

// Throws for a value of another type, and for one under which Spark would give other results than Sandur.
void checkSetting(std::string_view key, std::string_view value);

// The value or the default of a known setting, in lower case.
std::string choiceOf(const Properties& settings, std::string_view key);

// For a session that runs no queries, since Spark does: without what only Spark can act on.
Properties besideSpark(Properties settings);

}  // namespace sandur::session
