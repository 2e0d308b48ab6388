#include "dialect/functions/values/java_regex.h"

#include <unicode/regex.h>

#include "base/error.h"
#include "dialect/functions/values/regex_translator.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

// In ICU's steps of about a millisecond.
constexpr int32_t kMatchStepLimit = 20'000;
constexpr int32_t kMatchStackBytes = 256 << 20;

}  // namespace

struct JavaRegex::Matcher {
  std::unique_ptr<icu::RegexMatcher> icu;
  icu::LocalUTextPointer text;
};

JavaRegex::JavaRegex(std::string_view pattern) : matcher_(std::make_unique<Matcher>()) {
  UErrorCode status = U_ZERO_ERROR;
  const std::string translated = translateJavaRegex(pattern);
  matcher_->icu = std::make_unique<icu::RegexMatcher>(icu::UnicodeString::fromUTF8(translated), 0, status);
  if (status == U_REGEX_LOOK_BEHIND_LIMIT) {
    fail(ErrorCode::kUnsupported,
         "the regular expression '{}' is not supported: it looks behind without a bound", pattern);
  }
  matcher_->icu->setTimeLimit(kMatchStepLimit, status);
  matcher_->icu->setStackLimit(kMatchStackBytes, status);
  if (U_FAILURE(status))
    fail(ErrorCode::kBadValue, "INVALID_PARAMETER_VALUE.PATTERN"_class,
         "'{}' is not a valid regular expression ({})", pattern, u_errorName(status));
  search("");
  matchesNothing_ = find() && pattern.find_first_of("^$") == std::string_view::npos;
}

JavaRegex::~JavaRegex() = default;

void JavaRegex::search(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  text_ = text;
  insidePair_ = false;
  matcher_->text.adoptInstead(
      utext_openUTF8(matcher_->text.orphan(), text.data(), static_cast<int64_t>(text.size()), &status));
  matcher_->icu->reset(matcher_->text.getAlias());
}

bool JavaRegex::next() {
  if (std::exchange(insidePair_, false)) {
    fail(ErrorCode::kUnsupported,
         "an empty match of a regular expression at a character past U+FFFF is not supported, "
         "since Spark cuts that character in two; make the expression match at least one character");
  }
  if (!find()) return false;
  if (matchesNothing_) {
    const std::string_view match = group(0).value();
    const size_t at = match.data() - text_.data();
    insidePair_ = match.empty() && at < text_.size() && static_cast<unsigned char>(text_[at]) >= 0xf0;
  }
  return true;
}

bool JavaRegex::find() {
  UErrorCode status = U_ZERO_ERROR;
  const bool found = matcher_->icu->find(status);
  if (U_FAILURE(status))
    fail(ErrorCode::kLimit, "a regular expression backtracks too much ({}); simplify it",
         u_errorName(status));
  return found;
}

std::optional<std::string_view> JavaRegex::group(int64_t index) const {
  UErrorCode status = U_ZERO_ERROR;
  const int64_t start = matcher_->icu->start64(static_cast<int32_t>(index), status);
  const int64_t end = matcher_->icu->end64(static_cast<int32_t>(index), status);
  if (U_FAILURE(status))
    fail(ErrorCode::kBadValue, "INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX"_class,
         "the regular expression has no group {}; 0 is the whole match", index);
  return start < 0 ? std::nullopt : std::optional(text_.substr(start, end - start));
}

void JavaRegex::appendReplacement(std::string& out, std::string_view replacement) const {
  for (size_t at = 0; at < replacement.size();) {
    const char c = replacement[at++];
    if (c != '\\' && c != '$') {
      out += c;
      continue;
    }
    UErrorCode status = at == replacement.size() ? U_ILLEGAL_ARGUMENT_ERROR : U_ZERO_ERROR;
    if (c == '\\' && U_SUCCESS(status)) {
      out += replacement[at++];
      continue;
    }
    int32_t index = 0;
    if (U_SUCCESS(status) && isAsciiDigit(replacement[at])) {
      do {
        index = index * 10 + (replacement[at++] - '0');
      } while (at < replacement.size() && isAsciiDigit(replacement[at]) &&
               index * 10 + (replacement[at] - '0') <= matcher_->icu->groupCount());
    } else if (const size_t end = replacement.find('}', at);
               end != std::string_view::npos && replacement[at] == '{') {
      index = matcher_->icu->pattern().groupNumberFromName(
          icu::UnicodeString::fromUTF8(replacement.substr(at + 1, end - at - 1)), status);
      at = end + 1;
    } else {
      status = U_ILLEGAL_ARGUMENT_ERROR;
    }
    if (U_FAILURE(status))
      fail(ErrorCode::kBadValue, "INVALID_REGEXP_REPLACE"_class,
           "the replacement '{}' has a stray {}; put a backslash before it", replacement, c);
    out += group(index).value_or("");
  }
}

std::string JavaRegex::replaceAll(std::string_view text, std::string_view replacement) {
  std::string out;
  const char* done = text.data();
  for (search(text); replacement.empty() ? find() : next();) {
    const std::string_view match = group(0).value();
    out.append(done, match.data());
    appendReplacement(out, replacement);
    checkResultSize(static_cast<int64_t>(out.size()));
    done = match.data() + match.size();
  }
  return out.append(done, text.data() + text.size());
}

std::vector<std::string_view> JavaRegex::split(std::string_view text, int64_t limit) {
  std::vector<std::string_view> parts;
  const char* done = text.data();
  for (search(text); (limit <= 0 || parts.size() + 1 < limit) && next();) {
    const std::string_view match = group(0).value();
    if (match.empty() && match.data() == text.data()) continue;
    parts.emplace_back(done, match.data());
    done = match.data() + match.size();
  }
  parts.emplace_back(done, text.data() + text.size());
  return parts;
}

}  // namespace sandur::dialect
