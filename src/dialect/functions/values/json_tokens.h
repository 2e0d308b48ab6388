#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Spark's JSON functions take single quotes, stop after the first value, and keep what they read before an
// error. A validating parser does none of that, so this one reads token by token, as Spark's does.
namespace sandur::dialect {

struct JsonLeniency {
  bool singleQuotes = true;
  bool controlCharacters = true;
  bool nonFiniteNumbers = false;
  bool unquotedNames = false;
  bool leadingZeros = false;
  bool anyEscape = false;
  bool comments = false;
  bool trailingCommas = false;
  bool keepsDigits = false;  // copyValue() does not round a number to a double
  bool keepsText = false;    // valueText() gives a value that is no string as it is written
};

struct MalformedJson : std::exception {};

class JsonTokens {
 public:
  enum class Kind : uint8_t {
    kEnd,
    kObject,
    kObjectEnd,
    kArray,
    kArrayEnd,
    kName,
    kString,
    kInteger,
    kReal,
    kTrue,
    kFalse,
    kNull
  };

  explicit JsonTokens(std::string_view text, JsonLeniency leniency = {}) : rest_(text), leniency_(leniency) {}

  // These throw MalformedJson. Reading can go on after that, from just past the fault.
  Kind next();
  // Goes to the next token; false if that is `end`, or there is none.
  bool nextUntil(Kind end) { return next() != end && kind_ != Kind::kEnd; }
  // From the start of an object or array, goes to its end.
  void skipChildren();
  // The current string without its escapes, or the current number as it is written.
  const std::string& text();
  // Writes the value that starts at the current token without white space, and goes to its last token.
  void copyValue(std::string& out, bool escapeSurrogates = true);
  // A string as itself, and any other value as JSON. Half a surrogate pair is '?', or with `strict`
  // malformed.
  std::string valueText(bool strict);

  Kind kind() const { return kind_; }
  // The name of the field that the current token belongs to.
  const std::optional<std::string>& name() const;

 private:
  struct Level {
    char closer = 0;
    bool started = false;
    std::optional<std::string> name;
  };

  char take();
  char takeSignificant();
  void skipSpace();
  void readString(char quote);
  char32_t readEscape();
  void readName(char first);
  void readWord(std::string_view rest);
  Kind readNumber(char first);
  Kind readValue(char first);
  Kind enter(Kind kind);

  std::string_view rest_;
  JsonLeniency leniency_;
  std::vector<Level> levels_{1};
  Kind kind_ = Kind::kEnd;
  Kind afterName_ = Kind::kEnd;
  bool stringPending_ = false;
  int loneSurrogates_ = 0;  // in text_
  const char* valueStart_ = nullptr;
  std::string text_;
};

}  // namespace sandur::dialect
