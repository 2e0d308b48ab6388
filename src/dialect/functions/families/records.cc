#include "dialect/functions/families/records.h"

#include <algorithm>

#include "dialect/functions/values/unicode.h"
#include "sql/parser.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

std::string quotedIfNeeded(const std::string& name) {
  const bool plain =
      std::ranges::all_of(name, [](char c) { return isAsciiLetter(c) || isAsciiDigit(c) || c == '_'; });
  return plain && !std::ranges::all_of(name, isAsciiDigit)
             ? name
             : fmt::format("`{}`", join(split(name, '`'), "``"));
}

// Beside those of TextOptions, these change what Spark's functions give.
constexpr std::string_view kTellingOptions =
    "locale pretty lineSep encoding charset comment emptyValue nanValue positiveInf negativeInf preferDate "
    "ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace unescapedQuoteHandling charToEscapeQuoteEscaping "
    "escapeQuotes enableDateTimeParsingFallback prefersDecimal dropFieldIfAllNull inferTimestamp sortKeys "
    "writeNonAsciiCharacterAsCodePoint singleVariantColumn";

bool namesOption(std::string_view names, std::string_view name) {
  return std::ranges::count(split(toLower(names), ' '), toLower(name)) > 0;
}

}  // namespace

Type withoutConstraints(Type type) {
  for (Field& field : type.fields) {
    field = {.name = field.name,
             .type = withoutConstraints(field.type),
             .required = type.is(kMap) && &field == type.fields.data()};
  }
  return type;
}

Type schemaArgument(const FunctionCall& call, size_t index) {
  const Value text = call.constant(index);
  if (text.isNull()) call.mismatch("the schema must not be NULL");

  Type type;
  try {
    type = withoutConstraints(sql::parseType(text.asString()));
  } catch (const Error& error) {
    call.mismatch(fmt::format("in the schema '{}': {}", text.asString(), error.what()), error.position());
  }
  forEachField(type.fields, [&](const Field& field) {
    const Type& part = field.type;
    if (part.is(kCalendarInterval) || part.is(kTime) || part.is(kUuid) || part.is(kFixed) ||
        isNanoTimestamp(part) || (part.is(kStruct) && part.fields.empty())) {
      call.unsupported("into " + sqlTypeName(part));
    }
  });
  if (type.is(kStruct) && type.fields.empty()) call.unsupported("into a struct without fields");
  return type;
}

ExprPtr kernelWithOptions(FunctionCall& call, size_t index, std::string_view known, const Type& result) {
  const std::string names = fmt::format(
      "{} mode timeZone dateFormat timestampFormat timestampNTZFormat columnNameOfCorruptRecord multiLine",
      known);
  Properties options;
  const Value map = index < call.size() ? call.constant(index) : Value{};
  for (size_t i = 0; !map.isNull() && i < map.items().size(); i += 2) {
    if (!call.type(index).key().is(kString) || !call.type(index).value().is(kString) ||
        map.items()[i + 1].isNull()) {
      call.mismatch("the options must be a map of strings");
    }
    const std::string& name = map.items()[i].asString();
    if (!namesOption(names, name)) {
      if (namesOption(kTellingOptions, name)) call.unsupported("with the option " + name);
      continue;
    }
    if (toLower(name).ends_with("format") && call.context.modes.timeParserPolicy == "legacy") {
      call.unsupported("with a pattern under spark.sql.legacy.timeParserPolicy=LEGACY");
    }
    options[toLower(name)] = map.items()[i + 1].asString();
  }
  if (equalsIgnoreCase(propertyOr(options, "mode", ""), "dropmalformed"))
    call.mismatch("the mode must be PERMISSIVE or FAILFAST");
  call.args = {call.args[0], stringLiteral(TextOptions::pack(options))};
  const TextOptions checked(call.args[1]->value.asString(), TimeZone());
  const auto misfits = [&](const Field& field) {
    return checked.isCorruptRecordField(field) && !field.type.is(kString);
  };
  if (std::ranges::any_of(result.fields, misfits))
    call.mismatch("the field for corrupt records must be a string");
  return call.kernel(result);
}

std::string schemaText(const Type& type) {
  if (type.is(kList)) return fmt::format("ARRAY<{}>", schemaText(type.element()));
  if (!type.is(kStruct)) return toUpper(sqlTypeName(type));
  std::vector<std::string> fields;
  for (const Field& field : type.fields)
    fields.push_back(quotedIfNeeded(field.name) + ": " + schemaText(field.type));
  return fmt::format("STRUCT<{}>", join(fields, ", "));
}

}  // namespace sandur::dialect
