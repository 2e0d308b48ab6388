#include "engine/dialect/functions/values/java_regex.h"

#include <unicode/regex.h>

#include "base/error.h"
#include "engine/dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

// In ICU's steps of about a millisecond.
constexpr int32_t kMatchStepLimit = 20'000;
constexpr int32_t kMatchStackBytes = 256 << 20;

// Java's classes hold only ASCII, where ICU's hold all of Unicode.
constexpr std::pair<std::string_view, std::string_view> kAsciiClasses[] = {{"d", "0-9"},
                                                                           {"w", "a-zA-Z0-9_"},
                                                                           {"s", R"(\t-\r\x20)"},
                                                                           {"{Digit}", "0-9"},
                                                                           {"{Lower}", "a-z"},
                                                                           {"{Upper}", "A-Z"},
                                                                           {"{Alpha}", "a-zA-Z"},
                                                                           {"{Alnum}", "a-zA-Z0-9"},
                                                                           {"{Graph}", "!-~"},
                                                                           {"{Print}", R"(\x20-~)"},
                                                                           {"{Blank}", R"(\t\x20)"},
                                                                           {"{XDigit}", "0-9a-fA-F"},
                                                                           {"{Space}", R"(\t-\r\x20)"},
                                                                           {"{Cntrl}", R"(\x00-\x1f\x7f)"},
                                                                           {"{Punct}", R"(!-/\:-@\[-`\{-~)"}};

class RegexTranslator {
 public:
  explicit RegexTranslator(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  std::string translate() {
    while (!rest_.empty()) {
      const bool afterClass = std::exchange(afterClass_, false);
      if (rest_[0] == '\\') {
        escape();
      } else if (depth_ > 0) {
        inSet(afterClass);
      } else {
        outsideSet();
      }
    }
    if (flags_.find('U') != std::string::npos) refuse("the flag U");
    if (flags_.find('i') != std::string::npos && flags_.find('u') == std::string::npos &&
        !isAscii(pattern_)) {
      refuse("(?i) and letters outside ASCII; write (?iu)");
    }
    return out_;
  }

 private:
  void copy(size_t count) {
    out_ += rest_.substr(0, count);
    rest_.remove_prefix(std::min(count, rest_.size()));
  }
  void copyThrough(std::string_view end) { copy(std::min(rest_.find(end), rest_.size()) + end.size()); }

  [[noreturn]] void refuse(std::string_view what) const {
    fail(ErrorCode::kUnsupported, "the regular expression '{}' is not supported: it has {}", pattern_, what);
  }

  void escape() {
    if (rest_.starts_with("\\Q")) return copyThrough("\\E");
    const char letter = rest_.size() > 1 ? rest_[1] : '\0';
    const bool property = letter == 'p' || letter == 'P';
    const char lower = static_cast<char>(letter | 0x20);
    const std::string_view name =
        property ? rest_.substr(2, rest_.find('}') - 1) : std::string_view(&lower, 1);
    for (const auto& [known, members] : kAsciiClasses) {
      if (known != name || !isAsciiLetter(letter)) continue;
      out_ += fmt::format("[{}{}]", letter == lower ? "" : "^", members);
      rest_.remove_prefix(property ? name.size() + 2 : 2);
      afterClass_ = true;
      return;
    }
    afterClass_ = property;
    if ((property || letter == 'x' || letter == 'N') && rest_.substr(2, 1) == "{") return copyThrough("}");
    copy(2);
  }

  void openSet() {
    ++depth_;
    copy(rest_.starts_with("[^") ? 2 : 1);
    if (rest_.starts_with(']')) {
      out_ += '\\';
      copy(1);
    }
  }

  void inSet(bool afterClass) {
    const char c = rest_[0];
    if (c == '[') return openSet();
    if (rest_.starts_with("&&")) return copy(2);
    if (c == ']') --depth_;
    const bool plainDash =
        c == '-' && (afterClass || out_.ends_with('-') || out_.ends_with('[') || rest_.starts_with("-["));
    if (plainDash || c == '&' || c == ':') out_ += '\\';
    copy(1);
  }

  void outsideSet() {
    const char c = rest_[0];
    if (c == '[') return openSet();
    if (c == '{') return copyThrough("}");
    if (rest_.starts_with("(?")) flags_ += rest_.substr(2, rest_.find_first_not_of("idmsuxU-", 2) - 2);
    if (c == '.' && flags_.find_first_of("sd") == std::string::npos) {
      out_ += R"([^\n\r\x85\u2028\u2029])";
      rest_.remove_prefix(1);
      return;
    }
    if (c == '}') out_ += '\\';
    copy(1);
  }

  std::string_view pattern_;
  std::string_view rest_;
  std::string out_;
  std::string flags_;  // all that were named so far
  int depth_ = 0;
  bool afterClass_ = false;
};

}  // namespace

struct JavaRegex::Matcher {
  std::unique_ptr<icu::RegexMatcher> icu;
  icu::LocalUTextPointer text;
};

JavaRegex::JavaRegex(std::string_view pattern) : matcher_(std::make_unique<Matcher>()) {
  UErrorCode status = U_ZERO_ERROR;
  const std::string translated = RegexTranslator(pattern).translate();
  matcher_->icu = std::make_unique<icu::RegexMatcher>(icu::UnicodeString::fromUTF8(translated), 0, status);
  matcher_->icu->setTimeLimit(kMatchStepLimit, status);
  matcher_->icu->setStackLimit(kMatchStackBytes, status);
  if (U_FAILURE(status))
    fail(ErrorCode::kBadValue, "'{}' is not a valid regular expression ({})", pattern, u_errorName(status));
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
    fail(ErrorCode::kBadValue, "the regular expression has no group {}; 0 is the whole match", index);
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
      fail(ErrorCode::kBadValue, "the replacement '{}' has a stray {}; put a backslash before it",
           replacement, c);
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
