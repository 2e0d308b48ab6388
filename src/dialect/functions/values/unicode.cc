#include "dialect/functions/values/unicode.h"

#include <unicode/locid.h>
#include <unicode/stringoptions.h>
#include <unicode/unistr.h>

#include "base/error.h"
#include "base/strings.h"

namespace sandur::dialect {
namespace {

std::string utf8Of(const icu::UnicodeString& text) {
  std::string result;
  return text.toUTF8String(result);
}

}  // namespace

std::string upperCase(std::string_view text) {
  return isAscii(text) ? toUpper(text)
                       : utf8Of(icu::UnicodeString::fromUTF8(text).toUpper(icu::Locale::getRoot()));
}

std::string lowerCase(std::string_view text) {
  return isAscii(text) ? toLower(text)
                       : utf8Of(icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()));
}

std::string capitalized(std::string_view word) {
  if (isAscii(word)) return word.empty() ? "" : toUpper(word.substr(0, 1)) + toLower(word.substr(1));
  return utf8Of(icu::UnicodeString::fromUTF8(word).toTitle(
      nullptr, icu::Locale::getRoot(), U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT));
}

void checkResultSize(int64_t bytes) {
  if (bytes > int64_t{1} << 30) fail(ErrorCode::kLimit, "a string or an array would take more than 1 GiB");
}

}  // namespace sandur::dialect
