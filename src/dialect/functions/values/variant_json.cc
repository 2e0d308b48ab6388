#include "dialect/functions/values/variant_json.h"

#include <cmath>

#include "base/base64.h"
#include "base/error.h"
#include "base/json_string.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/unicode.h"
#include "dialect/functions/values/value_format.h"
#include "dialect/functions/values/value_of.h"
#include "dialect/functions/values/variant_builder.h"

namespace sandur::dialect {
namespace {

// A number is exact unless it has an exponent or more than 38 digits.
void addJsonNumber(VariantBuilder& builder, std::string_view text) {
  if (const auto whole = parseNumber<int64_t>(text)) return builder.addInteger(*whole);
  const size_t point = text.find('.');
  const int scale = point == std::string_view::npos ? 0 : static_cast<int>(text.size() - point - 1);
  const bool plain = text.find_first_not_of("-.0123456789") == std::string_view::npos;
  if (const auto unscaled = plain && scale <= kMaxDecimalDigits ? parseDecimal(text, scale) : std::nullopt)
    return builder.addDecimal({*unscaled, scale});
  builder.add(valueOf(parseReal(text, false)), Type::of(TypeKind::kDouble));
}

void addJsonValue(VariantBuilder& builder, JsonTokens& tokens) {
  using enum JsonTokens::Kind;
  switch (tokens.kind()) {
    case kObject:
      builder.open();
      while (tokens.next() != kObjectEnd) {
        builder.announceKey(tokens.name().value_or(""));
        tokens.next();
        addJsonValue(builder, tokens);
      }
      return builder.closeObject();
    case kArray:
      builder.open();
      while (tokens.next() != kArrayEnd) {
        builder.announceElement();
        addJsonValue(builder, tokens);
      }
      return builder.closeArray();
    case kString: return builder.addString(tokens.text());
    case kInteger:
    case kReal: return addJsonNumber(builder, tokens.text());
    case kTrue:
    case kFalse: return builder.addBoolean(tokens.kind() == kTrue);
    case kNull: return builder.addNull();
    default: throw MalformedJson();
  }
}

void appendScalarJson(std::string& out, const Variant::Scalar& scalar, const TimeZone& zone) {
  using enum TypeKind;
  const auto& [value, type] = scalar;
  if (type.is(kString)) return appendJsonString(out, value.asString());
  if (type.is(kBinary)) return appendJsonString(out, encodeBase64(value.asString()));
  std::string text = valueToText(value, type, zone, TextStyle::kDisplay);
  if (type.kind <= kDecimal && (!type.isFloating() || std::isfinite(value.asDouble()))) {
    out += text;
    return;
  }
  if (type.is(kTimestampTz) || type.is(kTimestampTzNs)) {
    const int64_t minutes =
        zone.offsetAt(floorDiv(value.asInt(), type.is(kTimestampTz) ? 1 : 1000)) / kMinuteMicros;
    text +=
        fmt::format("{}{:02}:{:02}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60, std::abs(minutes) % 60);
  }
  appendJsonString(out, text);
}

void appendVariantJson(std::string& out, const Variant& variant, const TimeZone& zone) {
  if (!variant.isContainer()) return appendScalarJson(out, variant.scalar(), zone);
  const bool isObject = variant.kind() == TypeKind::kStruct;
  out += isObject ? '{' : '[';
  const size_t start = out.size();
  variant.forEach([&](std::string_view key, const Variant& member) {
    checkResultSize(std::ssize(out));
    if (out.size() > start) out += ',';
    if (isObject) {
      appendJsonString(out, key);
      out += ':';
    }
    appendVariantJson(out, member, zone);
  });
  out += isObject ? '}' : ']';
}

}  // namespace

Value readVariant(JsonTokens& tokens, bool lastKeyWins) {
  try {
    VariantBuilder builder(lastKeyWins);
    addJsonValue(builder, tokens);
    return std::move(builder).finish();
  } catch (const Error& error) {
    if (error.errorClass() == "VARIANT_DUPLICATE_KEY"_class.name) throw MalformedJson();
    throw;
  }
}

std::string variantJson(const Variant& variant, const TimeZone& zone) {
  std::string text;
  appendVariantJson(text, variant, zone);
  return text;
}

}  // namespace sandur::dialect
