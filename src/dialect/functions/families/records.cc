#include "dialect/functions/families/records.h"

#include <algorithm>

#include "sql/parser.h"
#include "table/spark_schema.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// Beside those of TextOptions, these change what Spark's functions give.
constexpr std::string_view kTellingOptions =
    "locale pretty lineSep encoding charset comment emptyValue nanValue positiveInf negativeInf preferDate "
    "ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace unescapedQuoteHandling charToEscapeQuoteEscaping "
    "escapeQuotes enableDateTimeParsingFallback prefersDecimal dropFieldIfAllNull inferTimestamp sortKeys "
    "writeNonAsciiCharacterAsCodePoint rowValidationXSDPath";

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

Type typeArgument(const FunctionCall& call, size_t index) {
  constexpr ErrorClass kNoText = "INVALID_SCHEMA.NON_STRING_LITERAL"_class;
  const Value text = call.constant(index, kNoText);
  if (text.isNull() || !call.type(index).is(kString)) call.mismatch(kNoText, "the schema must be a string");
  try {
    if (!trim(text.asString()).starts_with('{'))
      return withoutConstraints(sql::parseType(text.asString(), call.context.modes));
    const JsonDocument json(text.asString());
    return withoutConstraints(parseSparkType(json.root()));
  } catch (const Error& error) {
    call.mismatch(error.errorClass().empty() ? "PARSE_SYNTAX_ERROR"_class : ErrorClass{error.errorClass()},
                  fmt::format("in the schema '{}': {}", text.asString(), error.what()), error.position());
  }
}

Type schemaArgument(const FunctionCall& call, size_t index) {
  Type type = typeArgument(call, index);
  forEachField(type.fields, [&](const Field& field) {
    const Type& part = field.type;
    if (part.is(kUuid) || part.is(kFixed) || isNanoTimestamp(part) || part.isSpatial() ||
        (part.is(kStruct) && part.fields.empty())) {
      call.unsupported("into " + sqlTypeName(part));
    }
  });
  if (type.is(kStruct) && type.fields.empty()) call.unsupported("into a struct without fields");
  return type;
}

Properties optionsArgument(const FunctionCall& call, size_t index, std::string_view known) {
  const std::string names = fmt::format(
      "{} mode timeZone dateFormat timestampFormat timestampNTZFormat columnNameOfCorruptRecord multiLine",
      known);
  Properties options;
  TextOptions::addModes(options, call.context.modes);
  if (index >= call.size()) return options;
  constexpr ErrorClass kNoMap = "INVALID_OPTIONS.NON_MAP_FUNCTION"_class;
  if (!call.type(index).is(kMap) && !call.type(index).is(kNull))
    call.mismatch(kNoMap, "the options must be a map");
  const Value map = call.constant(index, kNoMap);
  for (size_t i = 0; !map.isNull() && i < map.items().size(); i += 2) {
    if (!call.type(index).key().is(kString) || !call.type(index).value().is(kString) ||
        map.items()[i + 1].isNull()) {
      call.mismatch("INVALID_OPTIONS.NON_STRING_TYPE"_class, "the options must be a map of strings");
    }
    const std::string& name = map.items()[i].asString();
    if (!namesOption(names, name)) {
      if (namesOption(kTellingOptions, name)) call.unsupported("with the option " + name);
      continue;
    }

    options[toLower(name)] = map.items()[i + 1].asString();
  }
  if (equalsIgnoreCase(propertyOr(options, "mode", ""), "dropmalformed"))
    call.mismatch("PARSE_MODE_UNSUPPORTED"_class, "the mode must be PERMISSIVE or FAILFAST");
  return options;
}

ExprPtr kernelWithOptions(FunctionCall& call, const Properties& options, const Type& result) {
  call.args = {call.args[0], stringLiteral(TextOptions::pack(options))};
  const TextOptions checked(call.args[1]->value.asString(), TimeZone());
  const auto misfits = [&](const Field& field) {
    return checked.isCorruptRecordField(field) && !field.type.is(kString);
  };
  if (std::ranges::any_of(result.fields, misfits))
    call.mismatch("INVALID_CORRUPT_RECORD_TYPE"_class, "the field for corrupt records must be a string");
  if (result.is(kStruct)) checked.checkSingleVariantColumn(result.fields);
  return call.kernel(result);
}

void requireSampleText(const FunctionCall& call) {
  if (call.constant(0).isNull())
    call.mismatch("DATATYPE_MISMATCH.UNEXPECTED_NULL"_class, "the text must not be NULL");
}

}  // namespace sandur::dialect
