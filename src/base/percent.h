#pragma once

#include <functional>
#include <string>
#include <string_view>

// Percent-encoding (RFC 3986, 2.1). A plus sign is no space here: that is a rule of HTML's forms.
namespace sandur {

// Writes each byte as %XX, but for ASCII's letters and digits and the `kept` marks.
std::string percentEncode(std::string_view text, std::string_view kept);
// The same for all bytes but those that `isKept` takes.
std::string percentEncode(std::string_view text, const std::function<bool(char)>& isKept);

bool startsWithPercentEscape(std::string_view text);
// Turns each %XX into its byte, and leaves any other percent sign. The result need not be UTF-8.
std::string percentDecode(std::string_view text);

}  // namespace sandur
