#include "dialect/functions/values/text_options.h"

#include <unicode/dcfmtsym.h>

#include <algorithm>

#include "base/base64.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/binary_text.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/unicode.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/value_of.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

Properties unpacked(std::string_view packed) {
  const std::vector<std::string> words = split(packed, ' ');
  Properties options;
  for (size_t i = 0; i + 1 < words.size(); i += 2) options[words[i]] = parseHex(words[i + 1]).value();
  return options;
}

// No option of a user's has an upper-case letter.
constexpr const char* kLastKeyOption = "LastKeyWins";
constexpr const char* kBinaryStyleOption = "BinaryStyle";
constexpr const char* kLegacyPatternsOption = "LegacyPatterns";
constexpr const char* kPrefersNtzOption = "PrefersNtz";

bool hasZone(const Type& type) { return type.is(kTimestampTz) || type.is(kTimestampTzNs); }

}  // namespace

std::string TextOptions::pack(const Properties& options) {
  std::string packed;
  for (const auto& [name, value] : options) packed += fmt::format("{} {} ", name, formatHex(value));
  return packed;
}

TextOptions::TextOptions(std::string_view packed, const TimeZone& sessionZone)
    : TextOptions(unpacked(packed), sessionZone, {}) {}

TextOptions::TextOptions(Properties options, const TimeZone& sessionZone, TextGuards guards)
    : options_(std::move(options)),
      zone_(find("timezone") ? TimeZone(*find("timezone")) : sessionZone),
      date_(formatNamed("dateformat", "yyyy-MM-dd")),
      timestamp_(formatNamed("timestampformat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXXXX")),
      local_(formatNamed("timestampntzformat", "yyyy-MM-dd'T'HH:mm:ss.SSS")),
      guards_(guards) {
  if (const auto tag = find("locale"); tag && !equalsIgnoreCase(*tag, "en-US")) takeLocale(std::string(*tag));
}

void TextOptions::addModes(Properties& options, const sql::Modes& modes) {
  if (modes.lastVariantKeyWins) options[kLastKeyOption] = "true";
  if (modes.timeParserPolicy == "legacy") options[kLegacyPatternsOption] = "true";
  if (usualTimestamp(modes).is(kTimestampNtz)) options[kPrefersNtzOption] = "true";
  if (!modes.binaryOutputStyle.empty()) options[kBinaryStyleOption] = modes.binaryOutputStyle;
}

bool TextOptions::lastVariantKeyWins() const { return find(kLastKeyOption).has_value(); }

std::string TextOptions::writeBinary(std::string_view bytes) const {
  return binaryText(bytes, {}, find(kBinaryStyleOption).value_or("hex_discrete"));
}

std::optional<std::string> TextOptions::readBinary(std::string_view text) const {
  const std::string_view style = find(kBinaryStyleOption).value_or("hex_discrete");
  if (style == "base64") return decodeBase64(text);
  if (style == "hex") return parseHex(text);
  if (style != "basic" && style != "hex_discrete") return std::string(text);
  std::string numbers(text);
  std::erase_if(numbers, [](char c) { return c == '[' || c == ']' || c == ' '; });
  if (style == "hex_discrete") return parseHex(numbers);
  std::string bytes;
  for (const auto& number : split(numbers, ',')) {
    const auto byte = parseNumber<int8_t>(number);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

void TextOptions::checkSingleVariantColumn(const std::vector<Field>& columns) const {
  const auto name = singleVariantColumn();
  if (!name) return;
  const auto isWhole = [&](const Field& field) { return field.name == name && field.type.is(kVariant); };
  const auto isCorrupt = [&](const Field& field) {
    return isCorruptRecordField(field) && field.name != name;
  };
  if (std::ranges::count_if(columns, isWhole) == 1 &&
      std::ranges::count_if(columns, isCorrupt) + 1 == columns.size())
    return;
  fail("INVALID_SINGLE_VARIANT_COLUMN"_class,
       "With singleVariantColumn the schema is `{}` VARIANT, and perhaps the column for corrupt records, not "
       "{}",
       *name, sqlTypeName(Type::structOf(columns)));
}

void TextOptions::takeLocale(const std::string& tag) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Locale locale = icu::Locale::forLanguageTag(tag, status);
  const icu::DecimalFormatSymbols symbols(locale, status);
  if (U_FAILURE(status) != 0)
    fail(ErrorCode::kInvalidArgument, "The option locale takes a tag such as de-DE, not '{}'", tag);
  localized_ = true;
  groupMark_.clear();
  fractionMark_.clear();
  symbols.getSymbol(icu::DecimalFormatSymbols::kGroupingSeparatorSymbol).toUTF8String(groupMark_);
  symbols.getSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol).toUTF8String(fractionMark_);
  if (std::string_view(locale.getLanguage()) == "en") return;
  for (const auto* name : {"dateFormat", "timestampFormat", "timestampNTZFormat"}) {
    const std::string_view pattern = find(toLower(name)).value_or("");
    const auto has = [&](const char* letters) { return pattern.find(letters) != std::string_view::npos; };
    if (has("MMM") || has("LLL")) {
      fail(ErrorCode::kUnsupported,
           "The names of months in the locale {} are not supported; read the column as a string, without {}",
           tag, name);
    }
  }
}

std::string TextOptions::plainNumber(std::string_view text) const {
  std::string number;
  while (!text.empty()) {
    const bool group = text.starts_with(groupMark_);
    const bool fraction = text.starts_with(fractionMark_);
    if (!group && !fraction && text[0] == '.') return "";
    if (!group) number += fraction ? '.' : text[0];
    text.remove_prefix(group ? groupMark_.size() : fraction ? fractionMark_.size() : 1);
  }
  return number;
}

// Only the last group must have three digits: India writes 12,34,567.
bool TextOptions::hasMisplacedGroup(std::string_view text) const {
  const size_t last = text.rfind(groupMark_);
  if (last == std::string_view::npos) return false;
  const std::string_view rest = text.substr(last + groupMark_.size());
  return std::ranges::find_if_not(rest, isAsciiDigit) - rest.begin() != 3 ||
         text.find(fractionMark_) < last || text.find_first_of("123456789") > text.find(groupMark_);
}

Value TextOptions::readDecimal(std::string_view text, const Type& type) const {
  const auto digits = Digits::parse(plainNumber(text));
  if (digits && guards_.misplacedGroups && hasMisplacedGroup(text)) {
    fail(ErrorCode::kBadValue,
         "In '{:.80}', the '{}' does not stand between thousands, and Spark would drop it. If it stands "
         "before "
         "the fraction, set the option locale to one such as {}",
         text, groupMark_, groupMark_ == "," ? "de-DE" : "en-US");
  }
  return digits ? valueOf(digits->toDecimal(type)) : Value{};
}

std::optional<Decimal> TextOptions::readExactly(std::string_view text) const {
  const auto digits = Digits::parse(plainNumber(text));
  const int64_t scale = digits ? std::max<int64_t>(std::ssize(digits->digits) - digits->point, 0) : 0;
  if (!digits || scale > kMaxDecimalDigits) return std::nullopt;
  const Value number = readDecimal(text, Type::decimal(kMaxDecimalDigits, static_cast<int>(scale)));
  return number.isNull() ? std::nullopt : std::optional(Decimal{number.asDecimal(), static_cast<int>(scale)});
}

std::optional<Type> TextOptions::decimalTypeOf(std::string_view text) const {
  if (!localized_) return writtenDecimalType(text);
  return hasMisplacedGroup(text) ? std::nullopt : writtenDecimalType(plainNumber(text));
}

// Under the LEGACY policy Spark infers no dates.
bool TextOptions::spellsDate(std::string_view text) const {
  return !find(kLegacyPatternsOption) && date_.pattern.parse(text).has_value();
}

std::optional<TypeKind> TextOptions::timestampKindOf(std::string_view text) const {
  if (find(kPrefersNtzOption) && !readDatetime(text, Type::of(kTimestampNtz)).isNull()) return kTimestampNtz;
  const bool fits = timestamp_.legacy ? timestamp_.legacy->parse(text, zone_, nowMillis() * 1000).has_value()
                    : timestamp_.given
                        ? timestamp_.pattern.parse(text).has_value()
                        : !castText(text, Type::of(kTimestampTz), zone_, CastMode::kChecked).isNull();
  return fits ? std::optional(kTimestampTz) : std::nullopt;
}

std::optional<std::string_view> TextOptions::find(std::string_view name) const {
  const auto found = options_.find(name);
  return found == options_.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

TextOptions::Format TextOptions::formatNamed(std::string_view name, std::string_view fallback) const {
  const auto given = find(name);
  if (!given || !find(kLegacyPatternsOption) || name == "timestampntzformat")
    return {DatetimePattern(given.value_or(fallback)), given.has_value()};
  if (given->find('S') != std::string_view::npos) {
    fail(ErrorCode::kUnsupported,
         "The fraction of a second in the pattern '{}' is not supported under "
         "spark.sql.legacy.timeParserPolicy=LEGACY",
         *given);
  }
  return {DatetimePattern(fallback), true, LegacyPattern(*given)};
}

const TextOptions::Format& TextOptions::formatOf(const Type& type) const {
  return type.is(kDate) ? date_ : hasZone(type) ? timestamp_ : local_;
}

Value TextOptions::readDatetime(std::string_view text, const Type& type) const {
  if (const auto& legacy = formatOf(type).legacy) {
    const auto instant = legacy->parse(text, type.is(kDate) ? TimeZone() : zone_, nowMillis() * 1000);
    if (instant) return valueOf(type.is(kDate) ? dayOf(*instant) : *instant);
    if (trim(text).empty()) return {};
    // Spark's readers are lenient there: they take February 30 for a day of March.
    fail(ErrorCode::kUnsupported,
         "Reading '{:.80}', which does not fit its pattern, is not supported under "
         "spark.sql.legacy.timeParserPolicy=LEGACY",
         text);
  }
  if (const Format& format = formatOf(type); format.given) {
    const auto reading = format.pattern.parse(text);
    if (!reading && guards_.looseDates && format.pattern.fitsLoosely(text)) {
      fail(ErrorCode::kBadValue,
           "'{:.80}' does not exactly fit the pattern of the option {}; correct the pattern, or set "
           "spark.sql.legacy.timeParserPolicy=CORRECTED to get NULL",
           text,
           type.is(kDate)  ? "dateFormat"
           : hasZone(type) ? "timestampFormat"
                           : "timestampNTZFormat");
    }
    if (!reading || (type.is(kTimestampNtz) && reading->zone)) return {};
    return valueOf(type.is(kDate)  ? dayOf(reading->local)
                   : hasZone(type) ? reading->instant(zone_)
                                   : reading->local);
  }
  if (type.is(kTimestampNtz)) {
    const auto parts = TimestampText::parse(text);
    return parts && !parts->zone ? valueOf(parts->local()) : Value{};
  }
  Value value = castText(text, type, zone_, CastMode::kChecked);
  const size_t gmt = text.find("GMT");
  if (!value.isNull() || gmt == std::string_view::npos) return value;
  return castText(std::string(text).erase(gmt, 3), type, zone_, CastMode::kChecked);
}

std::string TextOptions::writeDatetime(int64_t ticks, const Type& type) const {
  const int64_t micros = type.is(kDate)          ? midnightOf(ticks)
                         : isNanoTimestamp(type) ? floorDiv(ticks, 1000)
                                                 : ticks;
  const Format& format = formatOf(type);
  const TimeZone zone = hasZone(type) ? zone_ : TimeZone();
  return format.legacy ? format.legacy->format(micros, zone) : format.pattern.format(micros, zone);
}

bool TextOptions::isCorruptRecordField(const Field& field) const {
  return field.name == find("columnnameofcorruptrecord").value_or("_corrupt_record");
}

Value TextOptions::malformed(Value partial, const Type& type, std::string_view text) const {
  if (failsFast()) {
    fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION"_class,
         "the record '{}' does not fit {}; the mode PERMISSIVE gives NULL for it", text, sqlTypeName(type));
  }
  if (!type.is(kStruct)) return partial;
  Value::Items fields = partial.isNull() ? Value::Items(type.fields.size()) : partial.items();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (isCorruptRecordField(type.fields[i])) fields[i] = valueOf(text);
  }
  return valueOf(std::move(fields));
}

std::optional<Type> writtenDecimalType(std::string_view number) {
  const auto digits = Digits::parse(number);
  if (!digits) return std::nullopt;
  const int64_t size = std::ssize(digits->digits);
  const size_t point = number.find('.');
  const int64_t zeros = point == std::string_view::npos ? 0 : std::ranges::count(number.substr(point), '0');
  const int64_t scale = size == 0 ? zeros : size - digits->point;
  const int64_t precision = std::max({size, scale, int64_t{1}});
  if (scale < 0 || precision > kMaxDecimalDigits) return std::nullopt;
  return Type::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

Type commonNumberType(const Type& a, const Type& b) {
  if (a.isFloating() || b.isFloating()) return Type::of(kDouble);
  if (a.isIntegral() && b.isIntegral()) return Type::of(std::max(a.kind, b.kind));
  const Type x = decimalTypeFor(a);
  const Type y = decimalTypeFor(b);
  const int scale = std::max(x.scale, y.scale);
  const int precision = std::max(x.precision - x.scale, y.precision - y.scale) + scale;
  return precision > kMaxDecimalDigits ? Type::of(kDouble) : Type::decimal(precision, scale);
}

}  // namespace sandur::dialect
