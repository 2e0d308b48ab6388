#include "dialect/functions/families/records.h"
#include "dialect/functions/values/json_path.h"
#include "dialect/functions/values/json_reader.h"
#include "dialect/functions/values/json_tokens.h"
#include "dialect/functions/values/json_types.h"
#include "dialect/functions/values/json_writer.h"
#include "dialect/functions/values/schema_text.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;
using Token = JsonTokens::Kind;

constexpr std::string_view kJsonOptions =
    "allowSingleQuotes allowUnquotedControlChars allowNonNumericNumbers allowUnquotedFieldNames "
    "allowNumericLeadingZeros "
    "allowBackslashEscapingAnyCharacter allowComments primitivesAsString ignoreNullFields "
    "prefersDecimal dropFieldIfAllNull inferTimestamp singleVariantColumn";

// What `read` makes of the first argument, if that starts with `opener` and is well formed.
template <typename Read>
Value readContainer(Row& row, Token opener, const Read& read) {
  try {
    JsonTokens tokens(row.text(0));
    return tokens.next() == opener ? read(tokens) : Value{};
  } catch (const MalformedJson&) {
    return {};
  }
}

Value arrayLength(Row& row) {
  return readContainer(row, Token::kArray, [](JsonTokens& tokens) {
    int64_t length = 0;
    for (; tokens.nextUntil(Token::kArrayEnd); tokens.skipChildren()) ++length;
    return valueOf(length);
  });
}

Value objectKeys(Row& row) {
  return readContainer(row, Token::kObject, [](JsonTokens& tokens) {
    Value::Items keys;
    for (; tokens.nextUntil(Token::kObjectEnd); tokens.next(), tokens.skipChildren())
      keys.push_back(valueOf(tokens.name()));
    return valueOf(std::move(keys));
  });
}

Value jsonTuple(Row& row) {
  if (row.isNull(0)) return {};
  return readContainer(row, Token::kObject, [&](JsonTokens& tokens) {
    Value::Items fields(row.size() - 1);
    for (; tokens.nextUntil(Token::kObjectEnd); tokens.skipChildren()) {
      const std::string name = *tokens.name();
      if (tokens.next() == Token::kNull) continue;
      Value value;
      for (size_t i = 1; i < row.size(); ++i) {
        if (row.isNull(i) || row.text(i) != name) continue;
        if (value.isNull()) value = valueOf(tokens.valueText(true));
        fields[i - 1] = value;
      }
    }
    return valueOf(std::move(fields));
  });
}

template <typename Test>
bool anyMapKey(const Type& type, const Test& test) {
  bool found = type.is(kMap) && test(type.key());
  forEachField(type.fields,
               [&](const Field& field) { found |= field.type.is(kMap) && test(field.type.key()); });
  return found;
}

ExprPtr resolveFromJson(FunctionCall& call) {
  const Type type = schemaArgument(call, 1);
  if (!type.isNested() && !type.is(kVariant))
    call.mismatch("DATATYPE_MISMATCH.INVALID_JSON_SCHEMA"_class,
                  "the schema must be a struct, an array, a map or a variant");
  if (anyMapKey(type, [](const Type& key) { return !key.is(kString); }))
    call.mismatch("DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE"_class, "the keys of a map must be strings");
  return kernelWithOptions(call, optionsArgument(call, 2, kJsonOptions), type);
}

ExprPtr resolveToJson(FunctionCall& call) {
  if (!call.type(0).isNested() && !call.type(0).is(kVariant))
    call.mismatch("DATATYPE_MISMATCH.INVALID_JSON_SCHEMA"_class,
                  "it takes a struct, an array, a map or a variant");
  // Spark prints such keys as it holds them in memory, which is readable only for a constant.
  const auto isOpaque = [&](const Type& key) {
    return holdsKind(key, kBinary) || (key.isNested() && !constantValue(call.context, call.args[0]));
  };
  if (anyMapKey(call.type(0), isOpaque)) call.unsupported("of a map with nested or binary keys");
  return kernelWithOptions(call, optionsArgument(call, 1, kJsonOptions), call.result);
}

Value toJson(Row& row) {
  const TextOptions& options = optionsOf(row);
  const auto datetime = [&](int64_t ticks, const Type& type) { return options.writeDatetime(ticks, type); };
  std::string text;
  appendJson(text, row.value(0), row.type(0),
             {options.zone(), !options.flag("ignorenullfields", true), datetime});
  return valueOf(std::move(text));
}

ExprPtr resolveSchemaOfJson(FunctionCall& call) {
  requireSampleText(call);
  return kernelWithOptions(call, optionsArgument(call, 1, kJsonOptions), call.result);
}

constexpr Definition kJson[] = {
    {"get_json_object", "=string, =string -> string",
     [](Row& r) { return valueOf(r.prepared<JsonPath>(1).find(r.text(0))); }},
    {"json_array_length", "=string -> int", arrayLength},
    {"json_object_keys", "=string -> array<string>", objectKeys},
    {"_json_tuple", "", jsonTuple, kTakesNulls},
    {"from_json", "=string, any, any?", resolveFromJson,
     [](Row& r) { return readJson(r.text(0), r.resultType(), optionsOf(r)); }},
    {"to_json", "any, any? -> string", resolveToJson, toJson},
    {"schema_of_json", "=string, any? -> string", resolveSchemaOfJson,
     [](Row& r) { return valueOf(schemaText(inferJsonType(r.text(0), optionsOf(r)))); }},
};

}  // namespace

Family jsonFamily() { return kJson; }

}  // namespace sandur::dialect
