#include "dialect/functions/values/json_tokens.h"

#include <unicode/utf16.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/json_string.h"
#include "base/strings.h"
#include "dialect/functions/values/json_writer.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

using Token = JsonTokens::Kind;

// Spark's parser takes deeper text and longer numbers as malformed.
constexpr size_t kMaxJsonDepth = 1000;
constexpr size_t kMaxJsonDigits = 1000;

void expect(bool wellFormed) {
  if (!wellFormed) throw MalformedJson();
}

bool isWordPart(char c) {
  return isAsciiLetter(c) || isAsciiDigit(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}
bool isJsonSpace(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

std::string_view takeWhile(std::string_view& text, bool (*accepts)(char)) {
  const std::string_view run(text.begin(), std::ranges::find_if_not(text, accepts));
  text.remove_prefix(run.size());
  return run;
}

// Characters beyond 16 bits become two \u escapes.
void appendEscapingSurrogates(std::string& out, std::string_view text) {
  std::string quoted;
  appendJsonString(quoted, text);
  for (const char32_t c : toCodePoints(quoted)) {
    if (c > 0xffff) {
      out += fmt::format("\\u{:04X}\\u{:04X}", int{U16_LEAD(c)}, int{U16_TRAIL(c)});
    } else {
      appendCodePoint(out, c);
    }
  }
}

}  // namespace

char JsonTokens::take() {
  expect(!rest_.empty());
  return std::exchange(rest_, rest_.substr(1))[0];
}

void JsonTokens::skipSpace() {
  for (takeWhile(rest_, isJsonSpace); leniency_.comments && rest_.starts_with('/');
       takeWhile(rest_, isJsonSpace)) {
    take();
    const char second = take();
    expect(second == '/' || second == '*');
    const size_t end = second == '/' ? rest_.find_first_of("\r\n") : rest_.find("*/");
    rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + (second == '*' ? 2 : 0));
  }
}

char JsonTokens::takeSignificant() {
  skipSpace();
  return take();
}

char32_t JsonTokens::readEscape() {
  const char c = take();
  if (const size_t index = std::string_view("bfnrt").find(c); index != std::string_view::npos)
    return "\b\f\n\r\t"[index];
  if (c != 'u') {
    expect(c == '"' || c == '\\' || c == '/' || (c == '\'' && leniency_.singleQuotes) || leniency_.anyEscape);
    return c;
  }
  char32_t unit = 0;
  for (int i = 0; i < 4; ++i) {
    const char digit = take();
    expect(std::isxdigit(static_cast<unsigned char>(digit)) != 0);
    unit = unit * 16 + (isAsciiDigit(digit) ? digit - '0' : (digit | 0x20) - 'a' + 10);
  }
  return unit;
}

void JsonTokens::readString(char quote) {
  text_.clear();
  loneSurrogates_ = 0;
  char32_t lead = 0;  // of a surrogate pair; for now it is the '?' at the end of the text
  for (char c = take(); c != quote; c = take()) {
    if (c == '\\' && !rest_.empty() && (rest_[0] & 0x80) != 0 && leniency_.anyEscape) continue;
    if (c != '\\') {
      expect(static_cast<unsigned char>(c) >= ' ' || leniency_.controlCharacters);
      text_ += c;
      lead = 0;
      continue;
    }
    char32_t unit = readEscape();
    if (lead != 0 && U16_IS_TRAIL(unit)) {
      text_.pop_back();
      --loneSurrogates_;
      unit = U16_GET_SUPPLEMENTARY(lead, unit);
    }
    lead = U16_IS_LEAD(unit) ? unit : 0;
    loneSurrogates_ += U_IS_SURROGATE(unit) ? 1 : 0;
    appendCodePoint(text_, U_IS_SURROGATE(unit) ? U'?' : unit);
  }
}

void JsonTokens::readName(char first) {
  if (first == '"' || (first == '\'' && leniency_.singleQuotes)) return readString(first);
  const auto isNamePart = [](char c) {
    return isWordPart(c) || c == '@' || c == '#' || c == '*' || c == '+' || c == '-';
  };
  expect(leniency_.unquotedNames && isNamePart(first));
  text_ = first;
  text_ += takeWhile(rest_, isNamePart);
}

void JsonTokens::readWord(std::string_view rest) {
  const std::string_view word = takeWhile(rest_, isWordPart);
  expect(word == rest);
  text_ += word;
}

JsonTokens::Kind JsonTokens::readNumber(char first) {
  const auto readDigits = [&] {
    expect(!rest_.empty() && isAsciiDigit(rest_[0]));
    text_ += takeWhile(rest_, isAsciiDigit);
  };
  const bool plus = first == '+';
  if (first == '-' || plus) first = take();
  expect(isAsciiDigit(first) && !plus);
  if (first == '0' && !rest_.empty() && isAsciiDigit(rest_[0])) expect(leniency_.leadingZeros);
  while (first == '0' && !rest_.empty() && isAsciiDigit(rest_[0])) first = take();
  text_ = text_ == "-" ? text_ + first : std::string(1, first);
  text_ += takeWhile(rest_, isAsciiDigit);
  const size_t whole = text_.size();
  if (rest_.starts_with('.')) {
    text_ += take();
    readDigits();
  }
  if (rest_.starts_with('e') || rest_.starts_with('E')) {
    text_ += take();
    if (rest_.starts_with('+') || rest_.starts_with('-')) text_ += take();
    readDigits();
  }
  expect(text_.size() <= kMaxJsonDigits && (levels_.size() > 1 || rest_.empty() || isJsonSpace(rest_[0])));
  return text_.size() == whole ? Token::kInteger : Token::kReal;
}

JsonTokens::Kind JsonTokens::readValue(char first) {
  valueStart_ = rest_.data() - 1;
  text_ = first;
  switch (first) {
    case '{': return Token::kObject;
    case '[': return Token::kArray;
    case '"': stringPending_ = true; return Token::kString;
    case '\'':
      expect(leniency_.singleQuotes);
      readString(first);
      return Token::kString;
    case 't': readWord("rue"); return Token::kTrue;
    case 'f': readWord("alse"); return Token::kFalse;
    case 'n': readWord("ull"); return Token::kNull;
    default: break;
  }
  const bool signedWord = (first == '-' || first == '+') && rest_.starts_with('I');
  if (!signedWord && !isAsciiLetter(first)) return readNumber(first);
  readWord(signedWord ? (rest_.starts_with("IN") ? "INF" : "Infinity") : first == 'N' ? "aN" : "nfinity");
  expect(leniency_.nonFiniteNumbers && (signedWord || first == 'N' || first == 'I'));
  return Token::kReal;
}

JsonTokens::Kind JsonTokens::enter(Kind kind) {
  if (kind == Token::kObject || kind == Token::kArray) {
    levels_.push_back({kind == Token::kObject ? '}' : ']'});
    if (levels_.size() > kMaxJsonDepth + 1) {
      rest_ = {};
      throw MalformedJson();
    }
  }
  return kind_ = kind;
}

JsonTokens::Kind JsonTokens::next() {
  if (kind_ == Token::kName) return enter(std::exchange(afterName_, Token::kEnd));
  text();
  skipSpace();
  if (rest_.empty() && levels_.size() == 1) return kind_ = Token::kEnd;
  char c = take();
  Level& level = levels_.back();
  if (c == ',' && leniency_.trailingCommas && level.started) {
    skipSpace();
    if (rest_.starts_with(level.closer)) c = take();
  }
  if (c == '}' || c == ']') {
    expect(c == level.closer);
    levels_.pop_back();
    return kind_ = c == '}' ? Token::kObjectEnd : Token::kArrayEnd;
  }
  if (std::exchange(level.started, true) && levels_.size() > 1) {
    expect(c == ',');
    c = takeSignificant();
  }
  if (level.closer != '}') return enter(readValue(c));
  // A name is given only once the start of its value has been read.
  readName(c);
  level.name = text_;
  kind_ = Token::kName;
  expect(takeSignificant() == ':');
  afterName_ = readValue(takeSignificant());
  return Token::kName;
}

void JsonTokens::skipChildren() {
  if (kind_ != Token::kObject && kind_ != Token::kArray) return;
  for (const size_t depth = levels_.size(); levels_.size() >= depth;) expect(next() != Token::kEnd);
}

const std::string& JsonTokens::text() {
  if (std::exchange(stringPending_, false)) readString('"');
  return text_;
}

const std::optional<std::string>& JsonTokens::name() const {
  return levels_[levels_.size() - (kind_ == Token::kObject || kind_ == Token::kArray ? 2 : 1)].name;
}

void JsonTokens::copyValue(std::string& out, bool escapeSurrogates) {
  const auto appendString = [&](std::string_view text) {
    escapeSurrogates && !isAscii(text) ? appendEscapingSurrogates(out, text) : appendJsonString(out, text);
  };
  expect(kind_ != Token::kEnd && kind_ != Token::kObjectEnd && kind_ != Token::kArrayEnd);
  if (kind_ == Token::kName) {
    appendString(*name());
    out += ':';
    next();
    copyValue(out, escapeSurrogates);
  } else if (kind_ == Token::kObject || kind_ == Token::kArray) {
    const Kind end = kind_ == Token::kObject ? Token::kObjectEnd : Token::kArrayEnd;
    out += kind_ == Token::kObject ? '{' : '[';
    for (const size_t start = out.size(); next() != end; copyValue(out, escapeSurrogates)) {
      if (out.size() > start) out += ',';
    }
    out += end == Token::kObjectEnd ? '}' : ']';
  } else if (kind_ == Token::kString) {
    appendString(text());
    if (loneSurrogates_ > 0)
      fail(ErrorCode::kUnsupported, "copying JSON with half a surrogate pair is not supported: {}", text_);
  } else if (kind_ == Token::kReal && !leniency_.keepsDigits) {
    const double number = parseReal(text_, false).value();
    std::isfinite(number) ? void(out += formatReal(number, false)) : appendString(formatReal(number, false));
  } else {
    out += text_ == "-0" ? "0" : text_;
  }
}

std::string JsonTokens::valueText(bool strict) {
  if (leniency_.keepsText && kind_ != Token::kString) {
    expect(kind_ != Token::kEnd && kind_ != Token::kObjectEnd && kind_ != Token::kArrayEnd);
    const char* start = valueStart_;
    skipChildren();
    return {start, rest_.data()};
  }
  std::string out;
  kind_ == Token::kString ? void(out = text()) : copyValue(out);
  expect(!strict || kind_ != Token::kString || loneSurrogates_ == 0);
  return out;
}

}  // namespace sandur::dialect
