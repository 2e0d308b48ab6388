#include "dialect/functions/casts.h"

#include <algorithm>
#include <cmath>

#include "dialect/functions/definition.h"
#include "dialect/functions/values/calendar.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/json_writer.h"
#include "dialect/functions/values/shell_text.h"
#include "dialect/functions/values/value_cast.h"
#include "dialect/functions/values/value_format.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// Whether plainCast() gives Spark's answer for every value, and never fails.
bool plainCastIsExact(const Type& from, const Type& to) {
  if (from.isNested()) {
    return from.kind == to.kind &&
           std::ranges::equal(from.fields, to.fields, [](const Field& a, const Field& b) {
             return plainCastIsExact(a.type, b.type);
           });
  }
  if (sameShape(from, to) || (from.is(kFixed) && to.is(kBinary))) return true;
  // Spark writes an exponent past six zeros, and a plain cast leaves out a zero that the type has no room
  // for.
  if (to.is(kString) && from.is(kDecimal)) return from.scale <= 6 && from.precision > from.scale;
  if (to.is(kString)) return from.is(kString) || from.isIntegral() || from.is(kBoolean) || from.is(kUuid);
  if (to.is(kDecimal) && (from.isIntegral() || from.is(kDecimal))) {
    const Type source = decimalTypeFor(from);
    const int carry = to.scale < source.scale ? 1 : 0;
    return to.precision - to.scale >= source.precision - source.scale + carry;
  }
  if (from.is(kTime)) return to.is(kTime) && to.precision >= from.precision;
  if (from.is(kDecimal)) return to.is(kDouble) && from.precision <= 15;
  if (from.is(kBoolean)) return to.isIntegral();
  if (from.isNumeric()) return to.kind > from.kind && to.kind <= kDouble;
  return (from.is(kDate) && to.is(kTimestampNtz)) || (from.is(kTimestampNtz) && to.is(kDate));
}

// 'now', 'today' and their like, which Spark takes only in constants.
std::optional<Value> specialDatetime(const FunctionContext& context, std::string_view text,
                                     const Type& type) {
  text = trim(text);
  if (!isDatetime(type) || text.empty() || text[0] <= '9') return std::nullopt;
  const auto letters = static_cast<size_t>(std::ranges::find_if_not(text, isAsciiLetter) - text.begin());
  const std::string word = toLower(text.substr(0, letters));
  // A zone may follow, and has no effect.
  if (letters < text.size() && (word == "now" || !TimeZone::find(trim(text.substr(letters)))))
    return std::nullopt;
  if (word == "epoch") return valueOf(0);
  const TimeZone zone(context.timeZone);
  if (word == "now")
    return castValue(valueOf(context.startMicros), Type::of(kTimestampTz), type, zone, CastMode::kWrapping);
  if (word != "today" && word != "tomorrow" && word != "yesterday") return std::nullopt;
  const int64_t day = dayOf(zone.toLocal(context.startMicros)) + (word == "today"      ? 0
                                                                  : word == "tomorrow" ? 1
                                                                                       : -1);
  return castValue(valueOf(day), Type::of(kDate), type, zone, CastMode::kWrapping);
}

// Null unless the session's zone has one offset, which makes the cast plain arithmetic.
ExprPtr fixedOffsetCast(const FunctionContext& context, const ExprPtr& input, const Type& to) {
  const Type& from = input->type;
  const bool toLocal = from.is(kTimestampTz) && (to.is(kTimestampNtz) || to.is(kDate));
  const bool toInstant = to.is(kTimestampTz) && (from.is(kTimestampNtz) || from.is(kDate));
  const auto offset = toLocal || toInstant ? TimeZone(context.timeZone).fixedOffset() : std::nullopt;
  if (!offset) return nullptr;
  return shiftedMicros(input, to, toLocal ? *offset : -*offset);
}

// Null unless the cast is one between numbers that operations can compute.
ExprPtr arithmeticCast(const ExprPtr& input, const Type& to, CastRule rule) {
  const Type& from = input->type;
  if (from.isIntegral() && to.is(kBoolean))
    return compose({input}, [](Operands x) { return testOf(Op::kNotEqual, {x[0], wholeNumber(0)}); });
  if (!from.isIntegral() || !to.isIntegral() || rule != CastRule::kCast) return nullptr;
  const int64_t sign = int64_t{1} << (integerBits(to) - 1);
  return compose({input}, [&](Operands x) {
    const ExprPtr low = operation(Op::kBitAnd, {x[0], wholeNumber(2 * sign - 1)}, from);
    return operation(Op::kSubtract,
                     {operation(Op::kBitXor, {low, wholeNumber(sign)}, from), wholeNumber(sign)}, to);
  });
}

[[noreturn]] void refuseCastOf(const Type& from, const Type& to, CastRule rule) {
  const std::string message = fmt::format("cannot cast {} to {}", sqlTypeName(from), sqlTypeName(to));
  if (rule != CastRule::kCast && ((from.isNumeric() && to.is(kDate)) || (from.is(kDate) && to.isNumeric()))) {
    fail("DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION"_class, "{}; use {}", message,
         to.is(kDate) ? "date_from_unix_date" : "unix_date");
  }
  if (rule == CastRule::kAnsiCast && canCast(from, to, CastRule::kCast))
    fail("DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION"_class, "{} while spark.sql.ansi.enabled is true",
         message);
  fail("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION"_class, "{}", message);
}

ExprPtr castWithRule(const FunctionContext& context, ExprPtr input, const Type& to, CastRule rule) {
  const Type& from = input->type;
  if (sameShape(from, to)) return input;
  if (!canCast(from, to, rule)) {
    refuseCastOf(from, to, rule);
  }
  if (isLiteral(input)) {
    if (input->value.isNull()) return computedLiteral({}, to);
    if (auto special =
            from.is(kString) ? specialDatetime(context, input->value.asString(), to) : std::nullopt) {
      return computedLiteral(std::move(*special), to);
    }
  } else if (plainCastIsExact(from, to)) {
    return plainCast(std::move(input), to);
  } else if (ExprPtr shifted = fixedOffsetCast(context, input, to)) {
    return shifted;
  } else if (ExprPtr computed = arithmeticCast(input, to, rule)) {
    return computed;
  }
  const char* kernel = rule == CastRule::kCast       ? "_cast"
                       : rule == CastRule::kAnsiCast ? "_ansi_cast"
                                                     : "_try_cast";
  return kernelCall(context, kernel, {std::move(input)}, to);
}

Value castArgument(Row& row, CastMode mode) {
  if (row.type(0).is(kString) && !row.resultType().is(kVariant))
    return castText(row.text(0), row.resultType(), row.zone(), mode);
  return castValue(row.value(0), row.type(0), row.resultType(), row.zone(), mode);
}

Value assignValue(const Value& value, const Type& from, const Type& to, bool required,
                  const std::string& column, const TimeZone& zone) {
  if (value.isNull()) {
    if (required)
      fail(ErrorCode::kBadValue, "NOT_NULL_ASSERT_VIOLATION"_class,
           "cannot write NULL to {}, which is NOT NULL", column);
    return {};
  }
  if (!from.isNested()) {
    if (isNanoTimestamp(from) && isTimestamp(to) && !isNanoTimestamp(to) && value.asInt() % 1000 != 0) {
      fail(ErrorCode::kBadValue,
           "the value {} has nanoseconds, which {} of type {} cannot hold; add a CAST to drop them",
           valueToText(value, from, zone, TextStyle::kDisplay), column, sqlTypeName(to));
    }
    if (from.is(kVariant)) return castOrFail(value, from, to, zone);
    Value result = castValue(value, from, to, zone, CastMode::kChecked);
    // No decimal is NaN or infinite, and Spark stores NULL for those.
    if (from.isFloating() && to.is(kDecimal) && !std::isfinite(value.asDouble()))
      return assignValue({}, from, to, required, column, zone);
    if (result.isNull()) {
      fail(ErrorCode::kBadValue,
           from.is(kString) ? "CAST_INVALID_INPUT"_class : "CAST_OVERFLOW_IN_TABLE_INSERT"_class,
           "the {} value {} does not fit the type {} of {}; use try_cast to write NULL instead",
           sqlTypeName(from), valueToText(value, from, zone, TextStyle::kDisplay), sqlTypeName(to), column);
    }
    return result;
  }
  Value::Items items;
  for (const Value& item : value.items()) {
    const Field& field = to.fields[items.size() % to.fields.size()];
    items.push_back(assignValue(item, itemType(from, items.size()), field.type, field.required,
                                column + "." + field.name, zone));
  }
  return valueOf(std::move(items));
}

bool hasRequiredParts(const Type& type) {
  return std::ranges::any_of(type.fields, [&](const Field& field) {
    return (field.required && !(type.is(kMap) && &field == &type.fields[0])) || hasRequiredParts(field.type);
  });
}

// `input` with the fields of its structs in the order of `to`'s. If it `fills`, missing ones are NULL.
ExprPtr alignFields(const ExprPtr& input, const Type& to, const std::string& column, bool fills = false) {
  const Type& from = input->type;
  if (from.kind != to.kind || !holdsKind(from, kStruct)) return input;
  if (from.is(kMap)) {
    const ExprPtr keys = operation(Op::kMapKeys, {input}, Type::listOf(from.key()));
    const ExprPtr values = operation(Op::kMapValues, {input}, Type::listOf(from.value()));
    const std::vector<ExprPtr> aligned{alignFields(keys, Type::listOf(to.key()), column, fills),
                                       alignFields(values, Type::listOf(to.value()), column, fills)};
    if (aligned == std::vector{keys, values}) return input;
    return operation(Op::kMap, aligned, Type::mapOf(aligned[0]->type.element(), aligned[1]->type.element()));
  }
  if (from.is(kList)) {
    const ExprPtr item = columnRef(newColumnId(), from.element());
    const ExprPtr body = alignFields(item, to.element(), column, fills);
    if (body == item) return input;
    return operation(Op::kTransform, {input, lambda({item->column}, body)}, Type::listOf(body->type));
  }
  if (fills ? from.fields.size() > to.fields.size() : from.fields.size() != to.fields.size()) return input;
  std::vector<ExprPtr> values;
  std::vector<Field> fields;
  bool changed = false;
  for (const Field& wanted : to.fields) {
    const Field* found = findField(from.fields, wanted.name);
    if (found == nullptr && fills) {
      values.push_back(literal({}, wanted.type));
      fields.push_back({.name = wanted.name, .type = wanted.type});
      changed = true;
      continue;
    }
    if (found == nullptr)
      fail(ErrorCode::kAnalysis, "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA"_class,
           "the value for {} has no field {}", column, wanted.name);
    const ExprPtr field = structField(input, found - from.fields.data());
    values.push_back(alignFields(field, wanted.type, column + "." + wanted.name, fills));
    changed |= values.back() != field || field->index != fields.size();
    fields.push_back({.name = wanted.name, .type = values.back()->type});
  }
  // With `fills`, a field that `to` lacks would be lost.
  const auto isWanted = [&](const Field& field) { return findField(to.fields, field.name) != nullptr; };
  if (!changed || !std::ranges::all_of(from.fields, isWanted)) return input;
  const Type type = Type::structOf(std::move(fields));
  return unlessNull(input, makeStruct(std::move(values), type));
}

template <TypeKind kKind>
ExprPtr castFunction(FunctionCall& call) {
  return castTo(call.context, call.args[0], kKind == kDecimal ? Type::decimal(10, 0) : Type::of(kKind));
}

constexpr Definition kCasts[] = {
    {"_cast", "", [](Row& r) { return castArgument(r, CastMode::kWrapping); }},
    {"_ansi_cast", "", [](Row& r) { return castOrFail(r.value(0), r.type(0), r.resultType(), r.zone()); }},
    {"_try_cast", "", [](Row& r) { return castArgument(r, CastMode::kChecked); }},
    {"_assign", "",
     [](Row& r) {
       return assignValue(r.value(0), r.type(0), r.resultType(), false, std::string(r.text(1)), r.zone());
     }},
    {"_text", "",
     [](Row& r) { return valueOf(valueToText(r.value(0), r.type(0), r.zone(), TextStyle::kDisplay)); }},
    {"_shell_text", "",
     [](Row& r) { return valueOf(shellText(r.value(0), r.type(0), r.zone(), r.modes())); }},
    {"_json", "",
     [](Row& r) {
       std::string text;
       appendJson(text, r.value(0), r.type(0), {r.zone()});
       return valueOf(std::move(text));
     },
     kTakesNulls},
    {"boolean", "any", castFunction<kBoolean>},
    {"tinyint", "any", castFunction<kByte>},
    {"smallint", "any", castFunction<kShort>},
    {"int", "any", castFunction<kInt>},
    {"bigint", "any", castFunction<kLong>},
    {"float", "any", castFunction<kFloat>},
    {"double", "any", castFunction<kDouble>},
    {"decimal", "any", castFunction<kDecimal>},
    {"date", "any", castFunction<kDate>},
    {"timestamp", "any", castFunction<kTimestampTz>},
    {"string", "any", castFunction<kString>},
    {"binary", "any", castFunction<kBinary>},
};

}  // namespace

Family castFamily() { return kCasts; }

ExprPtr castTo(const FunctionContext& context, ExprPtr input, const Type& type) {
  if (isWrittenLiteral(*input) && type.isIntegral() && input->type.kind == type.kind) {
    return computedLiteral(input->value, type);
  }
  return castWithRule(context, std::move(input), type, castRuleOf(context.modes));
}

ExprPtr tryCastTo(const FunctionContext& context, ExprPtr input, const Type& type) {
  return castWithRule(context, std::move(input), type, CastRule::kTryCast);
}

ExprPtr shiftedMicros(ExprPtr input, const Type& type, int64_t shift) {
  return compose({std::move(input)}, [&](Operands x) {
    ExprPtr micros = operation(Op::kToEpochMicros, x, Type::of(kLong));
    if (shift != 0) micros = operation(Op::kAdd, {micros, wholeNumber(shift)}, micros->type);
    return operation(Op::kFromEpochMicros, {micros}, type);
  });
}

ExprPtr typedLiteral(const FunctionContext& context, TypeKind kind, std::string_view text, bool followsText) {
  if (followsText && kind == kTimestampNtz && TimestampText::parse(text).value_or(TimestampText{}).zone)
    kind = kTimestampTz;
  const Type type = Type::of(kind);
  if (auto special = specialDatetime(context, text, type)) return literal(std::move(*special), type);
  Value value = castText(text, type, TimeZone(context.timeZone), CastMode::kChecked);
  if (value.isNull())
    fail(ErrorCode::kSyntax, "INVALID_TYPED_LITERAL"_class, "'{}' is not a valid {}", text,
         sqlTypeName(type));
  return literal(std::move(value), type);
}

ExprPtr withMissingFields(const ExprPtr& input, const Type& type) {
  return alignFields(input, type, "", true);
}

ExprPtr storeAssign(const FunctionContext& context, ExprPtr input, const Field& target, bool byName,
                    CastRule rule) {
  const Type& to = target.type;
  const std::string column = fmt::format("the column {}", target.name);
  if (byName) input = alignFields(input, to, column);
  if (!canCast(input->type, to, CastRule::kAssignment) && !canCast(input->type, to, rule)) {
    fail(ErrorCode::kAnalysis, "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST"_class,
         "cannot safely write {} to {} of type {}; add a CAST", sqlTypeName(input->type), column,
         sqlTypeName(to));
  }
  if (input->type.is(kNull) || (plainCastIsExact(input->type, to) && !hasRequiredParts(to))) {
    input = castWithRule(context, std::move(input), to, CastRule::kCast);
  } else {
    input = kernelCall(context, "_assign", {std::move(input), stringLiteral(column)}, to);
  }
  return target.required ? requiredFor(std::move(input), target, "NOT_NULL_ASSERT_VIOLATION"_class) : input;
}

ExprPtr requiredFor(ExprPtr input, const Field& target, ErrorClass errorClass) {
  if (isLiteral(input) && !input->value.isNull()) return input;
  const std::string message =
      fmt::format("cannot write NULL to the column {}, which is NOT NULL", target.name);
  return operation(Op::kRequireValue,
                   {std::move(input), stringLiteral(errorClass.name), stringLiteral(message)}, target.type);
}

ExprPtr toText(const FunctionContext& context, ExprPtr input) {
  const Type text = Type::of(kString);
  if (plainCastIsExact(input->type, text)) return castTo(context, std::move(input), text);
  return kernelCall(context, "_text", {std::move(input)}, text);
}

ExprPtr toShellText(const FunctionContext& context, ExprPtr input) {
  return kernelCall(context, "_shell_text", {std::move(input)}, Type::of(kString));
}

ExprPtr toJsonText(const FunctionContext& context, ExprPtr input) {
  return kernelCall(context, "_json", {std::move(input)}, Type::of(kString));
}

}  // namespace sandur::dialect
