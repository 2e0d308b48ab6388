#include "cli/command_secrets.h"

#include <algorithm>
#include <string_view>

#include "session/settings/setting_registry.h"

namespace sandur::cli {
namespace {

// The value of the option at `argv`, if it is this one. It follows "=", or is the next argument.
char* valueOf(std::string_view option, char** argv) {
  const std::string_view word = *argv;
  if (word == option) return argv[1];
  return word.starts_with(option) && word[option.size()] == '=' ? *argv + option.size() + 1 : nullptr;
}

void blank(char* text) { std::fill_n(text, std::string_view(text).size(), '*'); }

}  // namespace

void hideSecrets(char** argv) {
  for (; *argv != nullptr; ++argv) {
    if (char* token = valueOf("--token", argv)) blank(token);
    char* setting = valueOf("--conf", argv);
    const std::string_view entry = setting != nullptr ? setting : "";
    const size_t equals = entry.find('=');
    if (equals != std::string_view::npos &&
        session::isSecret(entry.substr(0, equals), entry.substr(equals + 1)))
      blank(setting + equals + 1);
  }
}

}  // namespace sandur::cli
