#include "dialect/functions/values/json_reader.h"

#include <algorithm>
#include <set>

#include "base/base64.h"
#include "base/error.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/json_tokens.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/value_of.h"
#include "dialect/functions/values/variant_json.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;
using Token = JsonTokens::Kind;

// A field that cannot be read is NULL, and its struct goes on from wherever the tokens then stand. Any other
// container fails as a whole.
struct JsonReader {
  JsonTokens tokens;
  const TextOptions& options;
  bool damaged = false;

  template <typename Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (const MalformedJson&) {
      damaged = true;
      return false;
    }
  }

  Value readStruct(const Type& type, bool root = false) {
    Value::Items fields(type.fields.size());
    while (tokens.nextUntil(Token::kObjectEnd)) {
      const auto found = std::ranges::find_if(type.fields.rbegin(), type.fields.rend(),
                                              [&](const Field& f) { return tokens.name() == f.name; });
      if (found == type.fields.rend() || (root && options.isCorruptRecordField(*found))) {
        tokens.skipChildren();
        continue;
      }
      Value& field = fields[type.fields.rend() - found - 1];
      if (!attempt([&] { field = read(found->type); })) tokens.skipChildren();
    }
    return valueOf(std::move(fields));
  }

  Value readMap(const Type& type) {
    Value::Items entries;
    std::set<std::optional<std::string>> keys;
    bool whole = true;
    while (tokens.nextUntil(Token::kObjectEnd)) {
      entries.push_back(valueOf(tokens.name()));
      keys.insert(tokens.name());
      if (attempt([&] { entries.push_back(read(type.value())); })) continue;
      whole = false;
      tokens.skipChildren();
    }
    if (!whole) throw MalformedJson();
    if (keys.size() * 2 != entries.size() || keys.contains(std::nullopt)) {
      fail(ErrorCode::kUnsupported, "reading an object with a repeated key into a map is not supported");
    }
    return valueOf(std::move(entries));
  }

  Value readArray(const Type& type) {
    Value::Items elements;
    while (tokens.nextUntil(Token::kArrayEnd)) elements.push_back(read(type.element()));
    return valueOf(std::move(elements));
  }

  // These two give NULL for a value that does not fit the type.
  Value fromNumber(const std::string& text, const Type& type) const {
    if (type.isFloating() || type.is(kDecimal))
      return castText(text, type, options.zone(), CastMode::kChecked);
    const auto number = parseNumber<int64_t>(text);
    if (!number) return {};
    if (type.is(kByte) && *number > INT8_MAX && *number <= UINT8_MAX)
      return valueOf(wrapInteger(*number, kByte));
    if (type.is(kTimestampTz)) return valueOf(wrapInteger(Int128{*number} * kSecondMicros, kLong));
    return type.isIntegral() && wrapInteger(*number, type.kind) == *number ? valueOf(*number) : Value{};
  }

  Value fromString(std::string text, const Type& type) const {
    if (type.isFloating()) {
      constexpr std::string_view kWords[] = {"NaN", "+INF", "-INF", "Infinity", "+Infinity", "-Infinity"};
      const bool known = std::ranges::count(kWords, text) > 0 && options.flag("allownonnumericnumbers", true);
      return known ? valueOf(parseReal(text, false)) : Value{};
    }
    if (type.is(kDecimal)) return options.readDecimal(text, type);
    if (type.is(kBinary)) {
      std::erase_if(text, [](unsigned char c) { return c <= ' '; });
      const bool exact = text.size() % 4 == 0 &&
                         std::ranges::all_of(text, [](char c) { return isBase64Digit(c) || c == '='; });
      return exact ? valueOf(decodeBase64(text)) : Value{};
    }
    if (isInterval(type) || type.is(kTime)) return castText(text, type, options.zone(), CastMode::kChecked);
    if (!isDatetime(type)) return {};
    Value value = options.readDatetime(text, type);
    // Spark 1.5 wrote a date as its number of days, and Spark still reads that.
    const bool dayNumber = value.isNull() && type.is(kDate) && !options.find("dateformat");
    const auto days = dayNumber
                          ? parseNumber<int32_t>(std::string_view(text).substr(text.starts_with('+') ? 1 : 0))
                          : std::nullopt;
    constexpr int kFirstGregorianDay = -141'427;
    if (days && *days < kFirstGregorianDay)
      fail(ErrorCode::kUnsupported, "reading the JSON day number {} is not supported", *days);
    return days ? valueOf(*days) : value;
  }

  Value read(const Type& type) {
    if (tokens.kind() == Token::kName) tokens.next();
    const Token token = tokens.kind();
    if (type.is(kVariant) && token != Token::kEnd) return readVariant(tokens, options.lastVariantKeyWins());
    if (token == Token::kNull || token == Token::kEnd) return {};
    if (type.is(kString)) return valueOf(tokens.valueText(false));
    if (token == Token::kObject && type.is(kStruct)) return readStruct(type);
    if (token == Token::kObject && type.is(kMap)) return readMap(type);
    if (token == Token::kArray && type.is(kList)) return readArray(type);
    if ((token == Token::kTrue || token == Token::kFalse) && type.is(kBoolean))
      return valueOf(token == Token::kTrue);
    Value value;
    if (token == Token::kInteger || token == Token::kReal) value = fromNumber(tokens.text(), type);
    if (token == Token::kString) value = fromString(tokens.text(), type);
    if (value.isNull()) throw MalformedJson();
    return value;
  }

  // With the option singleVariantColumn.
  Value readAsOneVariant(const Type& type) {
    const Value whole = readVariant(tokens, options.lastVariantKeyWins());
    Value::Items fields;
    for (const Field& field : type.fields) fields.push_back(field.type.is(kVariant) ? whole : Value{});
    return valueOf(std::move(fields));
  }

  Value readRoot(const Type& type) {
    if (tokens.next() == Token::kEnd) return {};
    if (type.is(kStruct) && options.singleVariantColumn()) return readAsOneVariant(type);
    if (tokens.kind() == Token::kNull && !type.is(kVariant)) throw MalformedJson();
    if (tokens.kind() == Token::kObject && type.is(kStruct)) return readStruct(type, true);
    if (tokens.kind() != Token::kObject || !type.is(kList) || !type.element().is(kStruct)) return read(type);
    return Value::ofItems({readStruct(type.element())});
  }

  Value::Items readRows(const Type& type) {
    Value::Items rows;
    if (tokens.next() == Token::kEnd) return rows;  // a comment
    if (options.singleVariantColumn()) return {readAsOneVariant(type)};
    const bool many = tokens.kind() == Token::kArray;
    while (many ? tokens.nextUntil(Token::kArrayEnd) : rows.empty()) {
      if (tokens.kind() != Token::kObject) throw MalformedJson();
      rows.push_back(readStruct(type, true));
    }
    return rows;
  }
};

}  // namespace

JsonLeniency leniencyOf(const TextOptions& options) {
  return {.singleQuotes = options.flag("allowsinglequotes", true),
          .controlCharacters = options.flag("allowunquotedcontrolchars", false),
          .nonFiniteNumbers = options.flag("allownonnumericnumbers", true),
          .unquotedNames = options.flag("allowunquotedfieldnames", false),
          .leadingZeros = options.flag("allownumericleadingzeros", false),
          .anyEscape = options.flag("allowbackslashescapinganycharacter", false),
          .comments = options.flag("allowcomments", false)};
}

Value readJson(std::string_view text, const Type& type, const TextOptions& options) {
  JsonReader reader{JsonTokens(text, leniencyOf(options)), options};
  Value value;
  reader.attempt([&] { value = reader.readRoot(type); });
  return reader.damaged ? options.malformed(std::move(value), type, text) : value;
}

bool readJsonRows(std::string_view text, const Type& type, const TextOptions& options,
                  const JsonLeniency& leniency, std::vector<Value>& rows) {
  JsonReader reader{JsonTokens(text, leniency), options};
  if (!reader.attempt([&] { rows = reader.readRows(type); }))
    rows = {valueOf(Value::Items(type.fields.size()))};
  return !reader.damaged;
}

}  // namespace sandur::dialect
