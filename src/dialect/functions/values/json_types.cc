#include "dialect/functions/values/json_types.h"

#include <algorithm>
#include <bitset>

#include "base/error.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/json_reader.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;
using Token = JsonTokens::Kind;

void merge(Type& type, const Type& other) {
  if (type.is(kList) && other.is(kList)) {
    merge(type.fields[0].type, other.element());
  } else if (type.is(kStruct) && other.is(kStruct)) {
    for (const Field& field : other.fields) {
      const auto place = std::ranges::lower_bound(type.fields, field.name, {}, &Field::name);
      if (place != type.fields.end() && place->name == field.name) {
        merge(place->type, field.type);
      } else {
        type.fields.insert(place, field);
      }
    }
  } else if (type.is(kNull)) {
    type = other;
  } else if (!other.is(kNull) && type != other) {
    type = type.isNumeric() && other.isNumeric()
               ? commonNumberType(type, other)
               : Type::of(isDatetime(type) && isDatetime(other) ? kTimestampTz : kString);
  }
}

// The fields of each struct are sorted.
void requireDistinctKeys(const Type& type) {
  const auto twice = std::ranges::adjacent_find(type.fields, {}, &Field::name);
  if (twice != type.fields.end() && !twice->name.empty()) {
    fail(ErrorCode::kAnalysis,
         "An object has the key {:.80} twice; mend it, or give a schema to take its last value", twice->name);
  }
  for (const Field& field : type.fields) requireDistinctKeys(field.type);
}

}  // namespace

std::optional<Type> settledType(const Type& type, bool dropsUnknown) {
  if (type.is(kNull)) return dropsUnknown ? std::nullopt : std::optional(Type::of(kString));
  if (!type.isNested()) return type;
  Type result = Type::of(type.kind);
  for (const Field& field : type.fields) {
    if (auto settled = field.name.empty() ? std::nullopt : settledType(field.type, dropsUnknown))
      result.fields.push_back({.name = field.name, .type = std::move(*settled)});
  }
  return result.fields.empty() ? std::nullopt : std::optional(result);
}

JsonColumns::JsonColumns(const TextOptions& options)
    : options_(options),
      leniency_(leniencyOf(options)),
      primitivesAsString_(options.flag("primitivesasstring", false)),
      prefersDecimal_(options.flag("prefersdecimal", false)),
      infersTimestamps_(options.flag("infertimestamp", false)) {}

Type JsonColumns::typeOfScalar(JsonTokens& tokens) const {
  const Token token = tokens.kind();
  if (token == Token::kNull || token == Token::kEnd) return {};
  const std::string& text = tokens.text();
  if (token == Token::kString) {
    if (text.empty()) return {};
    if (auto decimal = prefersDecimal_ ? options_.decimalTypeOf(text) : std::nullopt)
      return std::move(*decimal);
    return Type::of(infersTimestamps_ ? options_.timestampKindOf(text).value_or(kString) : kString);
  }
  if (primitivesAsString_) return Type::of(kString);
  if (token == Token::kTrue || token == Token::kFalse) return Type::of(kBoolean);
  if (parseNumber<int64_t>(text)) return Type::of(kLong);
  // NaN and Infinity are no decimals, and Spark gives up on the record.
  if (prefersDecimal_ && !isAsciiDigit(text.back())) throw MalformedJson();
  const bool exact = token == Token::kInteger || prefersDecimal_;
  return (exact ? writtenDecimalType(text) : std::nullopt).value_or(Type::of(kDouble));
}

Type JsonColumns::typeOfValue(JsonTokens& tokens) const {
  if (tokens.kind() == Token::kArray) {
    Type element;
    while (tokens.nextUntil(Token::kArrayEnd)) merge(element, typeOfValue(tokens));
    return Type::listOf(std::move(element));
  }
  if (tokens.kind() != Token::kObject) return typeOfScalar(tokens);
  std::vector<Field> fields;
  while (tokens.nextUntil(Token::kObjectEnd)) {
    fields.push_back({.name = *tokens.name()});
    tokens.next();
    fields.back().type = typeOfValue(tokens);
  }
  std::ranges::stable_sort(fields, {}, &Field::name);
  return Type::structOf(std::move(fields));
}

// Most records add nothing, and this finds that out without building their type.
bool JsonColumns::holds(const Type& type, JsonTokens& tokens) const {
  if (type.is(kString)) {
    tokens.skipChildren();
    return true;
  }
  if (tokens.kind() == Token::kArray) {
    if (!type.is(kList)) return false;
    while (tokens.nextUntil(Token::kArrayEnd)) {
      if (!holds(type.element(), tokens)) return false;
    }
    return true;
  }
  if (tokens.kind() != Token::kObject) {
    const Type own = typeOfScalar(tokens);
    return own.is(kNull) || own == type || (type.is(kDouble) && own.isNumeric());
  }
  if (!type.is(kStruct)) return false;
  std::bitset<1024> seen;  // in a wider struct, a key may falsely seem repeated, which only costs time
  while (tokens.nextUntil(Token::kObjectEnd)) {
    const auto field = std::ranges::lower_bound(type.fields, *tokens.name(), {}, &Field::name);
    if (field == type.fields.end() || field->name != *tokens.name()) return false;
    const size_t place = (field - type.fields.begin()) % seen.size();
    if (seen[place]) return false;
    seen[place] = true;
    tokens.next();
    if (!holds(field->type, tokens)) return false;
  }
  return true;
}

bool JsonColumns::add(std::string_view record) {
  try {
    JsonTokens tokens(record, leniency_);
    tokens.next();
    if (holds(found_, tokens)) return true;
    tokens = JsonTokens(record, leniency_);
    tokens.next();
    const Type whole = typeOfValue(tokens);
    requireDistinctKeys(whole);
    const Type* row = &whole;
    while (row->is(kList)) row = &row->element();
    if (row->is(kStruct)) add(*row);
    return row->is(kStruct) || row->is(kNull);
  } catch (const MalformedJson&) {
    return false;
  }
}

void JsonColumns::add(const Type& record) { merge(found_, record); }

std::vector<Field> JsonColumns::columns() const {
  return settledType(found_, options_.flag("dropfieldifallnull", false)).value_or(Type{}).fields;
}

Type inferJsonType(std::string_view text, const TextOptions& options) {
  try {
    JsonTokens tokens(text, leniencyOf(options));
    tokens.next();
    const Type type = JsonColumns(options).typeOfValue(tokens);
    return settledType(type, options.flag("dropfieldifallnull", false))
        .value_or(type.is(kList) ? Type::listOf(Type::structOf({})) : Type::structOf({}));
  } catch (const MalformedJson&) {
    fail(ErrorCode::kBadValue, "schema_of_json: '{}' is not JSON", text);
  }
}

}  // namespace sandur::dialect
