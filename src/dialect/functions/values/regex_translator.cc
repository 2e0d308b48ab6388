#include "dialect/functions/values/regex_translator.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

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

// The two differ on which characters end a line, and on which make a word.
constexpr std::string_view kLineEnd = R"(\r\n|(?<!\r)\n|[\r\x85\u2028\u2029])";
constexpr std::string_view kAfterLineEnd = R"((?<=[\n\x85\u2028\u2029])|(?<=\r)(?!\n))";
constexpr std::string_view kAfterWord = R"((?<=[\p{L}\p{Nd}_])|(?<=\p{Mn})(?<=[\p{L}\p{Nd}]\p{Mn}{1,8}))";

class RegexTranslator {
 public:
  explicit RegexTranslator(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  std::string translate() {
    while (!rest_.empty()) {
      if (depth_ == 0) atom_ = out_.size();
      const bool isSetOrEscape = depth_ > 0 || rest_[0] == '\\';
      if (rest_[0] == '\\') {
        escape();
      } else if (depth_ > 0) {
        inSet();
      } else {
        outsideSet();
      }
      if (isSetOrEscape && depth_ == 0 && foldsOnlyAscii()) foldAtomOnlyForAscii();
    }
    return out_;
  }

 private:
  // In a set, a dash makes a range only after a character that did not end one.
  enum class Range { kNone, kAfterStart, kAfterDash };

  void replace(size_t count, std::string_view text) {
    out_ += text;
    rest_.remove_prefix(std::min(count, rest_.size()));
  }
  void copy(size_t count) { replace(count, rest_.substr(0, count)); }
  void copyThrough(std::string_view end) { copy(std::min(rest_.find(end), rest_.size()) + end.size()); }
  bool has(char flag) const { return flags_.find(flag) != std::string::npos; }

  [[noreturn]] void refuse(std::string_view what) const {
    fail(ErrorCode::kUnsupported, "the regular expression '{}' is not supported: it has {}", pattern_, what);
  }

  std::string endAnchor(bool ofAnyLine) const {
    const std::string_view end = has('d') ? "\\n" : kLineEnd;
    return ofAnyLine ? fmt::format(R"((?:(?={}|\z)))", end) : fmt::format(R"((?:(?=(?:{})?\z)))", end);
  }

  bool foldsOnlyAscii() const { return has('i') && !has('u'); }

  // ICU's (?i)[a-z] would take the Kelvin sign, and its (?i)\xe9 an É. Java does fold a property such as Lu.
  void foldAtomOnlyForAscii() {
    const std::string atom = out_.substr(atom_);
    const bool isSurrogate = toLower(atom).starts_with("\\ud") && atom.size() > 3 && atom[3] >= '8';
    const bool isOneCharacter =
        atom.starts_with('[') || atom.starts_with("\\x") || (atom.starts_with("\\u") && !isSurrogate);
    if (!isOneCharacter || toLower(atom).find("\\p{") != std::string::npos) return;
    out_.resize(atom_);
    out_ += fmt::format(R"((?:(?-i:(?![\x00-\x7f]){0})|(?-i:(?=[\x00-\x7f])){0}))", atom);
  }

  void quotedOfAnyCase() {
    rest_.remove_prefix(2);
    while (!rest_.empty() && !rest_.starts_with("\\E")) {
      if (isAsciiLetter(rest_[0]) || !isAscii(rest_.substr(0, 1))) {
        letterOfAnyCase();
      } else {
        replace(1, fmt::format("\\x{:02x}", static_cast<int>(rest_[0])));
      }
    }
    replace(2, "");
    atom_ = out_.size();
  }

  void escape() {
    passCharacter();
    if (rest_.starts_with("\\Q") && depth_ == 0 && foldsOnlyAscii()) return quotedOfAnyCase();
    if (rest_.starts_with("\\Q")) return copyThrough("\\E");
    const char letter = rest_.size() > 1 ? rest_[1] : '\0';
    if (depth_ == 0 && letter == 'Z') return replace(2, endAnchor(false));
    if (depth_ == 0 && (letter == 'b' || letter == 'B')) {
      return replace(
          2, fmt::format(R"((?:(?{0}(?:{1})(?![\p{{L}}\p{{Nd}}\p{{Mn}}_])|(?=[\p{{L}}\p{{Nd}}_])(?!{1}))))",
                         letter == 'b' ? '=' : '!', kAfterWord));
    }
    const bool property = letter == 'p' || letter == 'P';
    const char lower = static_cast<char>(letter | 0x20);
    const std::string_view name =
        property ? rest_.substr(2, rest_.find('}') - 1) : std::string_view(&lower, 1);
    for (const auto& [known, members] : kAsciiClasses) {
      if (known != name || !isAsciiLetter(letter)) continue;
      range_ = Range::kNone;
      return replace(property ? name.size() + 2 : 2,
                     fmt::format("[{}{}]", letter == lower ? "" : "^", members));
    }
    if (property || lower == 'h' || lower == 'v') range_ = Range::kNone;
    if ((property || letter == 'x' || letter == 'N') && rest_.substr(2, 1) == "{") return copyThrough("}");
    if (property) return replace(3, fmt::format("\\{}{{{}}}", letter, rest_.substr(2, 1)));
    if (letter == 'k') return copyThrough(">");
    copy(letter == 'u' ? 6 : letter == 'x' ? 4 : letter == 'c' ? 3 : characterOffset(rest_, 2));
  }

  void openSet() {
    ++depth_;
    copy(rest_.starts_with("[^") ? 2 : 1);
    range_ = rest_.starts_with(']') ? Range::kAfterStart : Range::kNone;
    if (rest_.starts_with(']')) replace(1, "\\]");
  }

  void passCharacter() { range_ = range_ == Range::kAfterDash ? Range::kNone : Range::kAfterStart; }

  void inSet() {
    const char c = rest_[0];
    if (c == '[') return openSet();
    if (rest_.starts_with("&&")) {
      range_ = Range::kNone;
      return copy(2);
    }
    if (c == '-' && range_ == Range::kAfterStart && !rest_.starts_with("-[") && !rest_.starts_with("-]")) {
      range_ = Range::kAfterDash;
      return copy(1);
    }
    if (foldsOnlyAscii() && !isAscii({&c, 1}))
      refuse("(?i) and a set with letters outside ASCII; write (?iu)");
    passCharacter();
    if (c == ']') {
      --depth_;
      range_ = Range::kNone;
    }
    if (c == '-' || c == '&' || c == ':') out_ += '\\';
    copy(characterOffset(rest_, 1));
  }

  void openGroup() {
    outerFlags_.push_back(flags_);
    if (!rest_.starts_with("(?")) return copy(1);
    if (rest_.starts_with("(?<") && rest_.size() > 3 && isAsciiLetter(rest_[3])) return copyThrough(">");
    const size_t end = std::min(rest_.find_first_not_of("idmsuxU-", 2), rest_.size());
    const std::string_view named = rest_.substr(2, end - 2);
    for (size_t i = 0; i < named.size(); ++i) {
      std::erase(flags_, named[i]);
      if (i < named.find('-')) flags_ += named[i];
    }
    if (has('U')) refuse("the flag U");
    // Flags that stand alone last until the group around them ends.
    if (rest_.substr(end).starts_with(')')) outerFlags_.pop_back();
    copy(end + 1);
  }

  void closeGroup() {
    if (!outerFlags_.empty()) {
      flags_ = outerFlags_.back();
      outerFlags_.pop_back();
    }
    copy(1);
  }

  // ICU folds whole strings, so that "ss" matches "ß". Java folds one letter at a time, and only those of
  // ASCII unless it has the flag u.
  void letterOfAnyCase() {
    const std::string_view letter = rest_.substr(0, characterOffset(rest_, 1));
    if (has('u')) return replace(letter.size(), fmt::format("(?:{})", letter));
    replace(letter.size(), isAscii(letter) ? fmt::format("(?-i:[{}{}])", lowerCase(letter), upperCase(letter))
                                           : fmt::format("(?-i:{})", letter));
  }

  void outsideSet() {
    const char c = rest_[0];
    if (has('i') && (isAsciiLetter(c) || !isAscii({&c, 1}))) return letterOfAnyCase();
    if (has('x') && c == '#') return copyThrough("\n");
    if (has('m') && c == '^')
      return replace(1, fmt::format(R"((?:(?:\A|{})(?!\z)))", has('d') ? R"((?<=\n))" : kAfterLineEnd));
    switch (c) {
      case '[': return openSet();
      case '(': return openGroup();
      case ')': return closeGroup();
      case '{': return copyThrough("}");
      case '}': return replace(1, "\\}");
      case '$': return replace(1, endAnchor(has('m')));
      case '.':
        return replace(1, has('s')   ? R"([\x00-\x{10ffff}])"
                          : has('d') ? R"([^\n])"
                                     : R"([^\n\r\x85\u2028\u2029])");
      default: return copy(1);
    }
  }

  std::string_view pattern_;
  std::string_view rest_;
  std::string out_;
  std::string flags_;  // those that are on
  std::vector<std::string> outerFlags_;
  int depth_ = 0;    // of sets
  size_t atom_ = 0;  // where the last set or escape begins in out_
  Range range_ = Range::kNone;
};

}  // namespace

std::string translateJavaRegex(std::string_view pattern) { return RegexTranslator(pattern).translate(); }

}  // namespace sandur::dialect
