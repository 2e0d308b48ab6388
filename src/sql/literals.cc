#include <algorithm>
#include <limits>

#include "base/error.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "sql/grammar.h"
#include "table/value_text.h"

namespace sandur::sql {
namespace {

// The character that exactly `count` digits at the start of `text` spell.
std::optional<char32_t> escapedCode(std::string_view text, size_t count, int base) {
  if (text.size() < count) return std::nullopt;
  uint32_t code = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + count, code, base);
  if (error != std::errc{} || end != text.data() + count || code > 0x10FFFF) return std::nullopt;
  return code;
}

// Appends what the text after a backslash stands for, and returns how much of it was used. The escapes
// are those of Spark's unescapeSQLString.
size_t appendEscape(std::string& out, std::string_view text) {
  const char first = text[0];
  if (first == 'u' || first == 'U') {
    const size_t digits = first == 'u' ? 4 : 8;
    if (const auto code = escapedCode(text.substr(1), digits, 16)) {
      appendCodePoint(out, *code);
      return digits + 1;
    }
  }
  if (const auto code = escapedCode(text, 3, 8); code && *code < 0x80) {
    out += static_cast<char>(*code);
    return 3;
  }
  switch (first) {
    case '0': out += '\0'; break;
    case 'b': out += '\b'; break;
    case 'n': out += '\n'; break;
    case 'r': out += '\r'; break;
    case 't': out += '\t'; break;
    case 'Z': out += '\x1A'; break;
    case '%':  // these two stay escaped for LIKE
    case '_': out += '\\'; [[fallthrough]];
    default: out += first;
  }
  return 1;
}

[[noreturn]] void numberOutOfRange(ErrorClass errorClass, std::string_view text, std::string_view type,
                                   Position position) {
  throw errorOfClass(ErrorCode::kSyntax, errorClass,
                     fmt::format("The number {:.60} does not fit {}", text, type))
      .at(position);
}

template <typename T>
ExprPtr numberAs(const std::string& text, TypeKind kind, Position position) {
  const auto number = parseNumber<T>(text);
  if (!number)
    numberOutOfRange("INVALID_NUMERIC_LITERAL_RANGE"_class, text, "the type " + sqlTypeName(Type::of(kind)),
                     position);
  return makeLiteral(std::is_integral_v<T> ? Value::ofInt(static_cast<int64_t>(*number))
                                           : Value::ofDouble(static_cast<double>(*number)),
                     Type::of(kind), position);
}

// Precision and scale are those of the digits as written: 1.50 is a decimal(3,2).
ExprPtr decimalLiteral(const std::string& text, Position position) {
  constexpr int64_t kMaxDigits = 38;
  const size_t mark = std::min(text.find('E'), text.size());
  std::string digits = text.substr(0, mark);
  int64_t scale = 0;
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    scale = static_cast<int64_t>(digits.size() - point);
  }
  if (mark < text.size()) {
    const size_t start = mark + (text[mark + 1] == '+' ? 2 : 1);
    scale -= parseNumber<int>(text.substr(start)).value_or(std::numeric_limits<int>::max());
  }
  digits.erase(0, digits.find_first_not_of("-0"));
  const int64_t precision =
      std::max(std::max<int64_t>(std::ssize(digits), 1) - std::min<int64_t>(scale, 0), scale);
  if (precision > kMaxDigits)
    numberOutOfRange("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION"_class, text, "a decimal of 38 digits",
                     position);
  Int128 unscaled = 0;
  for (const char digit : digits) unscaled = unscaled * 10 + (digit - '0');
  for (; scale < 0; ++scale) unscaled *= 10;
  return makeLiteral(Value::ofDecimal(text[0] == '-' ? -unscaled : unscaled),
                     Type::decimal(static_cast<int>(precision), static_cast<int>(scale)), position);
}

ExprPtr readNumber(Cursor& in) {
  const Position position = in.position();
  std::string text = in.accept("-") ? "-" : "";
  text += toUpper(in.take().text);
  if (text.ends_with("BD")) return decimalLiteral(text.substr(0, text.size() - 2), position);
  const char suffix = text.back();
  if (isAsciiLetter(suffix)) text.pop_back();
  switch (suffix) {
    case 'Y': return numberAs<int8_t>(text, TypeKind::kByte, position);
    case 'S': return numberAs<int16_t>(text, TypeKind::kShort, position);
    case 'L': return numberAs<int64_t>(text, TypeKind::kLong, position);
    case 'F': return numberAs<float>(text, TypeKind::kFloat, position);
    case 'D': return numberAs<double>(text, TypeKind::kDouble, position);
    default: break;
  }
  if (text.find('E') != std::string::npos) return numberAs<double>(text, TypeKind::kDouble, position);
  if (parseNumber<int32_t>(text)) return numberAs<int32_t>(text, TypeKind::kInt, position);
  if (parseNumber<int64_t>(text)) return numberAs<int64_t>(text, TypeKind::kLong, position);
  return decimalLiteral(text, position);
}

ExprPtr tryTypedLiteral(Cursor& in) {
  const Position position = in.position();
  if (in.accept("X")) {
    std::string digits = readString(in);
    if (digits.size() % 2 == 1) digits.insert(0, "0");
    auto bytes = parseHex(digits);
    if (!bytes)
      failAt("INVALID_TYPED_LITERAL"_class, position, "A binary literal takes only hexadecimal digits");
    return makeLiteral(Value::ofString(std::move(*bytes)), Type::of(TypeKind::kBinary), position);
  }
  if (!in.atAny({"DATE", "TIME", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ"})) return nullptr;
  auto literal = newExpr(Expr::Kind::kTypedText, position);
  literal->name = {toUpper(in.peek().text)};
  literal->type = readType(in);
  literal->value = Value::ofString(readString(in));
  return literal;
}

}  // namespace

std::string readOneString(Cursor& in) {
  if (!in.atString()) in.expected("a 'string'");
  const Token& token = in.take();
  if (token.bound) return token.bound->value.asString();
  // Spark would put nothing in its place.
  if (const size_t open = token.text.find("${");
      open != std::string_view::npos && token.text.find('}', open) < token.text.find(' ', open)) {
    failAt(
        ErrorCode::kAnalysis, token.position,
        R"(The variable in this string is not set, or is a secret of the server; give it with SET or --conf, or write $\{ for that text itself)");
  }
  if (isAsciiLetter(token.text[0])) return std::string(token.text.substr(2, token.text.size() - 3));
  const std::string_view body = token.text.substr(1, token.text.size() - 2);
  if (in.modes().escapedStringLiterals) return std::string(body);
  std::string text;
  text.reserve(body.size());
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i] == '\\') {
      i += appendEscape(text, body.substr(i + 1));
    } else if (body[i] == token.text[0]) {
      if (!in.modes().consecutiveStringLiterals) text += body[i];
      ++i;
    } else {
      text += body[i];
    }
  }
  if (!isValidUtf8(text)) {
    failAt(ErrorCode::kSyntax, token.position, R"(The string has a \u escape for half of a surrogate pair)");
  }
  return text;
}

std::string readString(Cursor& in) {
  std::string text = readOneString(in);
  while (in.atString()) text += readOneString(in);
  return text;
}

ExprPtr stringLiteral(std::string text, Position position) {
  return makeLiteral(Value::ofString(std::move(text)), Type::of(TypeKind::kString), position);
}

ExprPtr tryConstant(Cursor& in) {
  if (in.peek().kind == Token::Kind::kValue) return in.take().bound;
  const Position position = in.position();
  if (in.peek(in.at("-") ? 1 : 0).kind == Token::Kind::kNumber) return readNumber(in);
  if (in.atString()) return stringLiteral(readString(in), position);
  if (in.accept("NULL")) return makeLiteral({}, {}, position);
  if (in.atAny({"TRUE", "FALSE"})) {
    const bool value = equalsIgnoreCase(in.take().text, "TRUE");
    return makeLiteral(Value::ofBool(value), Type::of(TypeKind::kBoolean), position);
  }
  if (in.at("INTERVAL")) return tryInterval(in);
  return in.atString(1) ? tryTypedLiteral(in) : nullptr;
}

}  // namespace sandur::sql
