#pragma once

#include <string>
#include <string_view>

#include "sql/modes.h"

namespace sandur::dialect {

// Bytes as spark.sql.binaryOutputStyle says. Where that is not set, each caller has its own `usual` style:
// "utf8", "basic", "base64", "hex" or "hex_discrete".
std::string binaryText(std::string_view bytes, const sql::Modes& modes, std::string_view usual);

}  // namespace sandur::dialect
