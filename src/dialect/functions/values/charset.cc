#include "dialect/functions/values/charset.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/error.h"
#include "base/utf8.h"

namespace sandur::dialect {

Charset::Charset(std::string_view name, const sql::Modes& modes)
    : name_(toUpper(name)),
      replaces_(modes.replacesBadCharacters),
      hasByteOrder_(name_ == "UTF-16" || name_ == "UTF-32"),
      converter_(nullptr, ucnv_close) {
  const std::vector<std::string> usual = {"US-ASCII", "ISO-8859-1", "UTF-8", "UTF-16BE",
                                          "UTF-16LE", "UTF-16",     "UTF-32"};
  // ICU would take a name with other characters for a path, or for one with options.
  const bool isName = !name.empty() && std::ranges::all_of(name, [](char c) {
    return isAsciiLetter(c) || isAsciiDigit(c) || c == '-' || c == '_';
  });
  if (modes.javaCharsets ? isName : std::ranges::count(usual, name_) > 0)
    converter_ = open(hasByteOrder_ ? name_ + "BE" : name_);
  if (converter_) return;
  fail(ErrorCode::kBadValue, "INVALID_PARAMETER_VALUE.CHARSET"_class, "the character set '{}' is {}", name,
       modes.javaCharsets
           ? "unknown"
           : fmt::format("none of {}; spark.sql.legacy.javaCharsets allows others", join(usual, ", ")));
}

Charset::Converter Charset::open(const std::string& name) const {
  UErrorCode status = U_ZERO_ERROR;
  Converter converter(ucnv_open(name.c_str(), &status), ucnv_close);
  if (replaces_) {
    ucnv_setSubstString(converter.get(), u"?", 1, &status);
  } else {
    ucnv_setFromUCallBack(converter.get(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  }
  return converter;
}

void Charset::refuse(std::string_view what) const {
  fail(ErrorCode::kBadValue, "MALFORMED_CHARACTER_CODING"_class,
       "the value has {} {}; spark.sql.legacy.codingErrorAction replaces them", what, name_);
}

std::string Charset::encode(std::string_view text) {
  if (name_ == "UTF-8" || text.empty()) return std::string(text);
  auto units = icu::UnicodeString::fromUTF8(text);
  if (name_ == "UTF-16") units.insert(0, u'\ufeff');
  UErrorCode status = U_ZERO_ERROR;
  std::string bytes(
      UCNV_GET_MAX_BYTES_FOR_STRING(int64_t{units.length()}, ucnv_getMaxCharSize(converter_.get())), '\0');
  const int32_t size =
      units.extract(bytes.data(), static_cast<int32_t>(std::min<size_t>(bytes.size(), INT32_MAX)),
                    converter_.get(), status);
  if (U_FAILURE(status)) refuse("characters that are not in");
  bytes.resize(size);
  return bytes;
}

std::string Charset::decode(std::string_view bytes) {
  if (name_ == "UTF-8") {
    if (!replaces_ && !isValidUtf8(bytes)) refuse("bytes that are not");
    return repairedUtf8(std::string(bytes));
  }
  const std::string_view littleMark("\xff\xfe\0\0", name_ == "UTF-16" ? 2 : 4);
  const Converter little =
      hasByteOrder_ && bytes.starts_with(littleMark) ? open(name_ + "LE") : Converter(nullptr, ucnv_close);
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString units(bytes.data(), static_cast<int32_t>(bytes.size()),
                           (little ? little : converter_).get(), status);
  if (U_FAILURE(status)) refuse("bytes that are not");
  if (hasByteOrder_ && units.startsWith(u"\ufeff", 1)) units.remove(0, 1);
  std::string text;
  units.toUTF8String(text);
  return text;
}

std::string repairedUtf8(std::string bytes) {
  // Java replaces a surrogate that is written as UTF-8 once, and ICU once for each byte.
  for (size_t at = 0; (at = bytes.find('\xed', at)) != std::string::npos; ++at) {
    if ((bytes[at + 1] & 0xe0) == 0xa0) bytes.replace(at, startsCharacter(bytes[at + 2]) ? 2 : 3, "\ufffd");
  }
  return replaceInvalidUtf8(bytes);
}

}  // namespace sandur::dialect
