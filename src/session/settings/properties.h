#pragma once

#include <string>
#include <string_view>

#include "base/strings.h"

namespace sandur::session {

// Reads the format of spark-defaults.conf, which is that of Java's properties files, in UTF-8. Values are
// trimmed, and a later key wins. `source` names the text in errors, which are kInvalidArgument.
Properties parseProperties(std::string_view text, std::string_view source);

}  // namespace sandur::session
