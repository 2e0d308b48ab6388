#pragma once

#include <string>
#include <string_view>

namespace sandur {

// UTF-8 text as a JSON string, with its quotes. It escapes only what RFC 8259, 7 demands, and spells that as
// Jackson does, and so Spark's to_json: \n where there is a short form, else \u001F.
void appendJsonString(std::string& out, std::string_view text);
std::string quoteJson(std::string_view text);

}  // namespace sandur
