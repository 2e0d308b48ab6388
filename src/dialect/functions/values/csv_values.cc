#include "dialect/functions/values/csv_values.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>

#include "dialect/functions/types.h"
#include "dialect/functions/values/number_text.h"
#include "dialect/functions/values/unicode.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/value_of.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// Java takes the digits of any script.
std::optional<int64_t> wholeNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (const auto number = parseNumber<int64_t>(text); number || isAscii(text)) return number;
  std::string ascii;
  for (const char32_t c : toCodePoints(text)) {
    const int digit = c <= 0xffff ? u_charDigitValue(static_cast<UChar32>(c)) : -1;
    ascii += digit >= 0 ? static_cast<char>('0' + digit) : c == '-' ? '-' : '?';
  }
  return parseNumber<int64_t>(ascii);
}

bool beginsTimestamp(std::string_view datePattern) {
  constexpr std::string_view kPatterns[] = {"yyyy-MM-dd", "yyyy-M-d", "yyyy-M-dd", "yyyy-MM-d",
                                            "yyyy-MM",    "yyyy-M",   "yyyy"};
  return std::ranges::count(kPatterns, datePattern) > 0;
}

}  // namespace

CsvValues::CsvValues(const TextOptions& options)
    : options_(options),
      null_(options.find("nullvalue").value_or("")),
      empty_(options.find("emptyvalue").value_or("")),
      nan_(options.find("nanvalue").value_or("NaN")),
      infinity_(options.find("positiveinf").value_or("Inf")),
      negativeInfinity_(options.find("negativeinf").value_or("-Inf")),

      prefersDates_(options.flag("preferdate", true)),
      datesPassForTimestamps_(!options.find("timestampformat") &&
                              beginsTimestamp(options.find("dateformat").value_or("yyyy-MM-dd"))) {}

std::optional<std::string_view> CsvValues::textOf(const CsvCell& cell) const {
  if (cell.text.empty() && !cell.quoted) return std::nullopt;
  const std::string_view text = cell.text.empty() ? std::string_view(empty_) : cell.text;
  return text == null_ ? std::nullopt : std::optional(text);
}

Value CsvValues::readReal(std::string_view text, const Type& type) const {
  if (text == nan_) return valueOf(std::nan(""));
  if (text == infinity_ || text == negativeInfinity_)
    return valueOf(text == infinity_ ? HUGE_VAL : -HUGE_VAL);
  // Java knows fewer words than a cast does.
  std::string_view word = trimControls(text);
  if (word.starts_with('+') || word.starts_with('-')) word.remove_prefix(1);
  if (word.substr(0, 1).find_first_of("iInN") == 0 && word != "NaN" && word != "Infinity") return {};
  return valueOf(parseReal(text, type.is(kFloat)));
}

Value CsvValues::read(std::string_view text, const Type& type) const {
  if (type.is(kString) || type.is(kBinary)) return valueOf(text);
  if (type.isIntegral()) {
    const auto number = wholeNumber(text);
    return number && wrapInteger(*number, type.kind) == *number ? valueOf(*number) : Value{};
  }
  if (type.isFloating()) return readReal(text, type);
  if (type.is(kDecimal)) return options_.readDecimal(text, type);
  if (isDatetime(type)) return options_.readDatetime(text, type);
  if (type.is(kBoolean) && !equalsIgnoreCase(text, "true") && !equalsIgnoreCase(text, "false")) return {};
  return type.is(kNull) ? Value{} : castText(text, type, options_.zone(), CastMode::kChecked);
}

bool CsvValues::addNumber(VariantBuilder& builder, std::string_view text) const {
  if (const auto whole = wholeNumber(text)) {
    builder.addInteger(*whole);
    return true;
  }
  const auto exact = options_.readExactly(text);
  if (exact) builder.addDecimal(*exact);
  return exact.has_value();
}

TypeKind CsvValues::addCell(VariantBuilder& builder, const CsvCell& cell, TypeKind last) const {
  const auto text = textOf(cell);
  if (!text) {
    builder.addNull();
    return last;
  }
  if (last == kNull || last == kLong) {
    if (const auto whole = wholeNumber(*text)) {
      builder.addInteger(*whole);
      return kLong;
    }
  }
  if (const auto exact =
          last == kNull || last == kLong || last == kDecimal ? options_.readExactly(*text) : std::nullopt) {
    builder.addDecimal(*exact);
    return kDecimal;
  }
  const bool wasNumber = last == kNull || last == kLong || last == kDecimal;
  const Type type = last == kString ? Type::of(kString) : firstFit(*text, wasNumber ? kDate : last);
  builder.add(read(*text, type), type);
  return type.kind;
}

Value CsvValues::readVariant(const CsvCell& cell, TypeKind& last) const {
  VariantBuilder builder;
  last = addCell(builder, cell, last);
  return std::move(builder).finish();
}

Value CsvValues::readObject(const std::vector<CsvCell>& cells, const std::vector<std::string>* keys,
                            std::vector<TypeKind>& last) const {
  const size_t count = keys != nullptr ? std::min(cells.size(), keys->size()) : cells.size();
  last.resize(std::max(last.size(), count));
  VariantBuilder builder;
  builder.open();
  for (size_t i = 0; i < count; ++i) {
    builder.announceKey(keys != nullptr ? (*keys)[i] : fmt::format("_c{}", i));
    last[i] = addCell(builder, cells[i], last[i]);
  }
  builder.closeObject();
  return std::move(builder).finish();
}

// Spark tries the types in this order, from the column's own on.
Type CsvValues::firstFit(std::string_view text, TypeKind from) const {
  switch (from) {
    case kNull:
    case kInt:
    case kLong:
      if (const auto number = wholeNumber(text))
        return Type::of(wrapInteger(*number, kInt) == *number ? kInt : kLong);
      [[fallthrough]];
    case kDecimal:
      if (auto type = options_.decimalTypeOf(text); type && type->scale == 0) return std::move(*type);
      [[fallthrough]];
    case kDouble:
      if (Type real = Type::of(kDouble); !readReal(text, real).isNull()) return real;
      [[fallthrough]];
    case kDate:
      if (prefersDates_ && options_.spellsDate(text)) return Type::of(kDate);
      [[fallthrough]];
    case kTimestampNtz:
    case kTimestampTz:
      if (const auto kind = options_.timestampKindOf(text)) return Type::of(*kind);
      [[fallthrough]];
    default: return Type::of(read(text, Type::of(kBoolean)).isNull() ? kString : kBoolean);
  }
}

void CsvValues::widen(Type& type, const CsvCell& cell) const {
  if (type.is(kString)) return;
  if (const auto text = textOf(cell); text && !text->empty()) widen(type, firstFit(*text, type.kind));
}

void CsvValues::widen(Type& type, const Type& other) const {
  if (other.is(kNull) || (type.is(other.kind) && !type.is(kDecimal))) return;
  if (type.is(kNull)) {
    type = other;
  } else if (type.isNumeric() && other.isNumeric()) {
    type = commonNumberType(type, other);
  } else if (!isDatetime(type) || !isDatetime(other) ||
             (!datesPassForTimestamps_ && (type.is(kDate) || other.is(kDate)))) {
    type = Type::of(kString);
  } else {
    type = Type::of(type.is(kTimestampTz) || other.is(kTimestampTz) ? kTimestampTz : kTimestampNtz);
  }
}

}  // namespace sandur::dialect
