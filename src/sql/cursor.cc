#include "sql/cursor.h"

#include <algorithm>

#include "base/error.h"
#include "base/utf8.h"
#include "sql/parser.h"

namespace sandur::sql {
namespace {

std::string quoteToken(const Token& token) {
  if (token.text.empty() || token.is(";")) return "the end of the statement";
  constexpr size_t kShown = 40;
  size_t length = 0;
  while (length < token.text.size() && length < kShown && token.text[length] != '\n') {
    nextCodePoint(token.text, length);
  }
  const std::string_view quote = token.kind == Token::Kind::kString ? "" : "'";
  return fmt::format("{0}{1}{2}{0}", quote, token.text.substr(0, length),
                     length < token.text.size() ? "..." : "");
}

std::string_view remedyFor(const Token& token) {
  if (token.text.starts_with('"')) return "; double quotes make a string, and `back quotes` a name";
  if (token.kind == Token::Kind::kSymbol && !isAscii(token.text)) {
    return "; characters outside ASCII, special quotes too, belong in a 'string' or a `name`";
  }
  return "";
}

// Those that cannot be plain names under spark.sql.ansi.enforceReservedKeywords.
bool isReservedWord(std::string_view word) {
  constexpr std::string_view kReserved =
      " ALL AND ANY AS AUTHORIZATION BOTH CALL CASE CAST CHECK COLLATE COLLATION COLUMN CONSTRAINT CREATE "
      "CROSS "
      "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DISTINCT ELSE END ESCAPE EXCEPT EXECUTE "
      "FALSE "
      "FETCH FILTER FOR FOREIGN FROM FULL GRANT GROUP HAVING IN INNER INTERSECT INTO IS JOIN LATERAL LEADING "
      "LEFT NATURAL NOT NULL OFFSET ON ONLY OR ORDER OUTER OVERLAPS PRIMARY RECURSIVE REFERENCES RIGHT "
      "SELECT "
      "SESSION_USER SOME SQL TABLE THEN TIME TO TRAILING UNION UNIQUE UNKNOWN USER USING WHEN WHERE WITH "
      "WITHIN ";
  return kReserved.find(" " + toUpper(word) + " ") != std::string_view::npos;
}

}  // namespace

const Token& Cursor::peek(size_t ahead) const {
  return tokens_[std::min(index_ + ahead, tokens_.size() - 1)];
}

const Token& Cursor::take() {
  const Token& token = peek();
  if (!atEnd()) ++index_;
  return token;
}

size_t Cursor::match(std::string_view phrase, size_t ahead) const {
  for (size_t count = 1;; ++count) {
    const std::string_view text = peek(ahead + count - 1).text;
    if (text.empty() || (text[0] | 0x20) != (phrase[0] | 0x20)) return 0;
    const size_t space = phrase.find(' ');
    if (!equalsIgnoreCase(text, phrase.substr(0, space))) return 0;
    if (space == std::string_view::npos) return count;
    phrase.remove_prefix(space + 1);
  }
}

bool Cursor::atAny(Phrases phrases, size_t ahead) const {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return at(phrase, ahead); });
}

bool Cursor::accept(std::string_view phrase) {
  const size_t count = match(phrase, 0);
  index_ += count;
  return count > 0;
}

bool Cursor::acceptAny(Phrases phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return accept(phrase); });
}

void Cursor::expect(std::string_view phrase) {
  if (accept(phrase)) return;
  for (const auto& word : split(phrase, ' ')) {
    if (!accept(word)) expected(isAsciiLetter(word[0]) ? word : "'" + word + "'");
  }
}

void Cursor::expectEnd() const {
  if (index_ + 1 < tokens_.size()) expected("the end of the statement");
}

bool Cursor::followsExpression(size_t ahead) const {
  if (peek(ahead).kind == Token::Kind::kSymbol) return !at("(", ahead);
  return atEnd(ahead) || atAny({"AND",     "OR",  "IS",    "IN",    "NOT",    "LIKE",     "ILIKE",   "RLIKE",
                                "BETWEEN", "DIV", "AS",    "FROM",  "ASC",    "DESC",     "WHEN",    "THEN",
                                "ELSE",    "END", "WHERE", "LIMIT", "HAVING", "ORDER BY", "GROUP BY"},
                               ahead);
}

bool Cursor::atQuery(size_t ahead) const {
  // In ((SELECT 1) + 1) the outer parentheses hold an expression, in ((SELECT 1) UNION ...) a query.
  for (int depth = 0; at("(", ahead) && depth < kMaxDepth; ++ahead, ++depth) {
    const size_t after = ahead + peek(ahead).span + 1;
    if (depth > 0 && !atAny({")", "UNION", "EXCEPT", "MINUS", "INTERSECT", "ORDER BY", "SORT BY",
                             "CLUSTER BY", "DISTRIBUTE BY", "LIMIT", "OFFSET", "|>"},
                            after)) {
      return false;
    }
  }
  if (at("SELECT", ahead)) return !atAny({",", ")"}, ahead + 1);
  return atAny({"WITH", "VALUES", "FROM", "TABLE"}, ahead) && !followsExpression(ahead + 1);
}

// Several only for IDENTIFIER(...).
Name Cursor::nameParts(std::string_view what) {
  const Token& token = peek();
  if (!token.isIdentifier()) expected(what);
  if (token.bound && modes_.legacyIdentifierClause)
    expected(fmt::format("{}; spark.sql.legacy.identifierClause rules out IDENTIFIER here", what));
  if (token.kind == Token::Kind::kWord && modes_.ansi && modes_.enforcesReservedKeywords &&
      isReservedWord(token.text)) {
    expected(fmt::format("{}; a reserved word needs `back quotes` to be a name", what));
  }
  take();
  return token.bound ? token.bound->name : Name{token.unquoted()};
}

std::string Cursor::identifier(std::string_view what) {
  const Position start = position();
  Name parts = nameParts(what);
  if (parts.size() > 1) {
    failAt("IDENTIFIER_TOO_MANY_NAME_PARTS"_class, start,
           fmt::format("A name of one part is needed here, unlike {}", formatName(parts)));
  }
  return std::move(parts[0]);
}

Name Cursor::name(std::string_view what) {
  Name parts;
  do {
    std::ranges::move(nameParts(what), std::back_inserter(parts));
    if (parts.size() > kMaxDepth) failAt(ErrorCode::kLimit, position(), "The name has too many parts");
  } while (!at(". *") && accept("."));
  return parts;
}

Name Cursor::reference(std::string_view what) {
  return peek().isIdentifier() && peek().bound && !at(".", 1) ? take().bound->name : name(what);
}

std::vector<std::string> Cursor::identifierList() {
  return listInParentheses([](Cursor& in) { return in.identifier(); });
}

int64_t Cursor::integer() {
  const bool negative = accept("-");
  std::string digits = toUpper(peek().text);
  if (digits.ends_with('L')) digits.pop_back();
  const auto value = parseNumber<int64_t>(negative ? "-" + digits : digits);
  if (!value) expected("a whole number that fits a bigint");
  take();
  return *value;
}

std::string_view Cursor::takeRest() {
  if (atEnd()) return {};
  const char* begin = peek().text.data();
  index_ = tokens_.size() - 1;
  const std::string_view last = tokens_[index_ - 1].text;
  // In SET a = x--y, the dashes begin no comment.
  const std::string_view gap(last.data() + last.size(), tokens_[index_].text.data());
  return {begin, gap.data() + std::min(gap.find_first_of(" \t\r\n"), gap.size())};
}

std::string Cursor::textSince(const Token& first) const {
  return {first.text.begin(), tokens_[index_ - 1].text.end()};
}

void Cursor::endAt(std::string_view word) {
  for (size_t ahead = 1; !atEnd(ahead); ahead += peek(ahead).span + 1) {
    if (!at(word, ahead) || atAny({".", "AS"}, ahead - 1)) continue;
    tokens_[index_ + ahead].kind = Token::Kind::kEnd;
    return;
  }
}

// The name with a hyphen or a letter outside ASCII that the next token is a part of, if there is one.
std::string Cursor::mistakenName() const {
  // From U+2000 to U+2FFF there are punctuation and signs.
  const auto isForeign = [](const Token& token) {
    return token.kind == Token::Kind::kSymbol && !isAscii(token.text) && token.text[0] != '\xE2';
  };
  const auto isPart = [&](const Token& token) {
    return token.kind == Token::Kind::kWord || token.kind == Token::Kind::kNumber || token.is("-") ||
           isForeign(token);
  };
  const bool hyphen = at("-") && index_ > 0 && tokens_[index_ - 1].kind == Token::Kind::kWord;
  if (!hyphen && !isForeign(peek())) return "";
  const Token* first = &peek();
  const Token* last = first;
  while (first != tokens_.data() && isPart(first[-1]) && first[-1].touches(*first)) --first;
  while (isPart(last[1]) && last->touches(last[1])) ++last;
  return {first->text.begin(), last->text.end()};
}

void Cursor::expected(std::string_view what) const {
  const std::string name = mistakenName();
  const std::string message = fmt::format(
      "Syntax error at {}: expected {}{}", quoteToken(peek()), what,
      at("-") && !name.empty() ? "; a name with a hyphen needs `back quotes`" : remedyFor(peek()));
  if (name.empty()) failAt("PARSE_SYNTAX_ERROR"_class, position(), message);
  throw errorOfClass("INVALID_IDENTIFIER"_class, message).withParameters({{"ident", name}}).at(position());
}

void Cursor::refuse(std::string_view what, std::string_view remedy) const {
  failAt(ErrorCode::kUnsupported, position(),
         fmt::format("{} is not supported{}{}", what, remedy.empty() ? "" : "; ", remedy));
}

void Cursor::addWeight(size_t tokens) {
  repeated_ += tokens;
  if (weight() > kMaxTokens) {
    failAt(ErrorCode::kLimit, position(),
           fmt::format("The statement expands past the limit of {} tokens; compute its repeated parts once, "
                       "in a subquery",
                       kMaxTokens));
  }
}

Cursor::Level::Level(Cursor& cursor) : cursor_(cursor), siblingHeight_(std::exchange(cursor.height_, 0)) {
  ++cursor_.depth_;
  deepen(0);
}

Cursor::Level::~Level() {
  --cursor_.depth_;
  cursor_.height_ = std::max(siblingHeight_, cursor_.height_ + 1);
}

void Cursor::Level::deepen(int nodes) {
  cursor_.height_ += nodes;
  if (cursor_.depth_ + cursor_.height_ > kMaxDepth) {
    failAt(
        ErrorCode::kLimit, cursor_.position(),
        fmt::format("The statement is nested past the limit of {} levels; break it into steps", kMaxDepth));
  }
}

}  // namespace sandur::sql
