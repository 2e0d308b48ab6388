#include "dialect/functions/definition.h"

#include <algorithm>

#include "table/collation.h"

namespace sandur::dialect {
namespace {

// The type that a word of a signature stands for, or that an implicit cast to it gives.
Type typeNamed(std::string_view word) {
  using enum TypeKind;
  using enum IntervalUnit;
  constexpr std::pair<std::string_view, TypeKind> kKinds[] = {
      {"string", kString},         {"int", kInt},
      {"bigint", kLong},           {"double", kDouble},
      {"boolean", kBoolean},       {"date", kDate},
      {"timestamp", kTimestampTz}, {"ntz", kTimestampNtz},
      {"local", kTimestampNtz},    {"binary", kBinary},
      {"numeric", kDouble},        {"integral", kInt},
      {"tinyint", kByte},          {"smallint", kShort},
      {"float", kFloat},           {"calendar", kCalendarInterval}};
  for (const auto& [name, kind] : kKinds) {
    if (name == word) return Type::of(kind);
  }
  if (word == "time") return Type::of(kTime);
  if (word == "ym") return Type::interval(kYear, kMonth);
  if (word == "dt") return Type::interval(kDay, kSecond);
  if (word == "variant") return Type::of(kVariant);
  if (word == "geometry" || word == "geography")
    return Type::spatial(word == "geometry" ? kGeometry : kGeography, kAnySrid);
  if (word == "decimal") return decimalTypeFor({});
  if (word == "array") return Type::listOf({});
  if (word == "map") return Type::mapOf({}, {});
  if (word == "struct") return Type::structOf({});
  if (word.starts_with("array<")) return Type::listOf(typeNamed(word.substr(6, word.size() - 7)));
  fail(ErrorCode::kInternal, "a signature has the unknown type {}", word);
}

bool acceptsAsIs(std::string_view word, const Type& type) {
  if (word == "any") return true;
  if (word == "numeric") return type.isNumeric();
  if (word == "integral") return type.isIntegral();
  return word.ends_with('>') ? sameShape(typeNamed(word), withoutCollations(type))
                             : typeNamed(word).kind == type.kind;
}

std::optional<Type> implicitTarget(std::string_view word, const Type& from, bool ansi) {
  using enum TypeKind;
  const Type to = typeNamed(word);
  if (from.is(kNull)) return to.is(kStruct) ? std::nullopt : std::optional(to);
  if (from.is(kList) && word.ends_with('>')) {
    const std::string_view element = word.substr(6, word.size() - 7);
    return implicitTarget(element, from.element(), ansi) ? std::optional(to) : std::nullopt;
  }
  if (ansi && ((from.is(kString) && to.is(kBoolean)) || (from.is(kCalendarInterval) && to.is(kString))))
    return std::optional(to);
  if (word == "integral" || from.isNested() || from.is(kCalendarInterval)) return std::nullopt;
  if (from.isNumeric() && to.is(kDecimal)) return decimalTypeFor(from);
  const bool reaches = to.is(kString) || (to.isNumeric() && (from.isNumeric() || from.is(kString))) ||
                       (isDatetime(to) && (isDatetime(from) || from.is(kString))) ||
                       (to.is(kTime) && from.is(kString)) ||
                       (to.is(kBinary) && (from.is(kString) || from.is(kUuid)));
  return reaches ? std::optional(to) : std::nullopt;
}

// Null when the argument does not fit.
ExprPtr fitParameter(const FunctionContext& context, ExprPtr arg, std::string_view parameter, bool implicit) {
  using enum TypeKind;
  if (parameter.starts_with('=')) {
    parameter.remove_prefix(1);
    implicit &= arg->type.is(kNull) || arg->type.is(kUuid);
  }
  const std::vector<std::string> words = split(parameter, '|');
  if (parameter != "any" && arg->type.is(kFixed)) arg = castTo(context, arg, Type::of(kBinary));
  if (parameter != "any" && isNanoTimestamp(arg->type)) {
    arg = castTo(context, arg, Type::of(arg->type.is(kTimestampTzNs) ? kTimestampTz : kTimestampNtz));
  }
  if (std::ranges::any_of(words, [&](const std::string& word) { return acceptsAsIs(word, arg->type); }))
    return arg;
  for (const std::string& word : words) {
    const auto target = implicit ? implicitTarget(word, arg->type, context.modes.ansi) : std::nullopt;
    if (!target) continue;
    if (word == "local") arg = castTo(context, arg, Type::of(kTimestampTz));
    if (arg->type.is(kUuid)) arg = castTo(context, arg, Type::of(kString));
    return castTo(context, arg, *target);
  }
  return nullptr;
}

}  // namespace

bool fitSignature(FunctionCall& call, std::string_view signature, bool implicit) {
  const size_t arrow = signature.find("->");
  std::string_view parameters = trim(signature.substr(0, arrow));
  std::vector<ExprPtr> args = call.args;
  for (ExprPtr& arg : args) {
    if (parameters.empty()) return false;
    std::string_view parameter = parameters.substr(0, parameters.find(','));
    if (!parameter.ends_with("..."))
      parameters.remove_prefix(std::min(parameter.size() + 2, parameters.size()));
    parameter = parameter.substr(0, parameter.find_first_of("?."));
    if (parameter == "lambda") continue;
    if (!arg) return false;
    arg = fitParameter(call.context, arg, parameter, implicit);
    if (!arg) return false;
  }
  const std::string_view missing = parameters.substr(0, parameters.find(','));
  if (!missing.empty() && !missing.ends_with('?') && !missing.ends_with("...")) return false;
  call.args = std::move(args);
  if (arrow == std::string_view::npos) return true;
  const std::string_view result = trim(signature.substr(arrow + 2));
  call.result = result[0] == '$' ? call.type(result[1] - '1') : typeNamed(result);
  return true;
}

bool takesCount(std::string_view signature, size_t count) {
  const std::string_view parameters = trim(signature.substr(0, signature.find("->")));
  if (parameters.empty()) return count == 0;
  const bool repeats = parameters.ends_with("...");
  const size_t most = std::ranges::count(parameters, ',') + 1;
  const size_t least = most - std::ranges::count(parameters, '?') - (repeats ? 1 : 0);
  return count >= least && (repeats || count <= most);
}

Type FunctionCall::widen(size_t first, size_t step) {
  std::vector<Type> types;
  for (size_t i = first; i < size(); i += step) types.push_back(type(i));
  const auto wider = widerType(context.modes, types);
  if (!wider) mismatch("DATATYPE_MISMATCH.DATA_DIFF_TYPES"_class, "they have no common type");
  for (size_t i = first; i < size(); i += step) cast(i, *wider);
  return *wider;
}

Value FunctionCall::constant(size_t index, ErrorClass otherwise) const {
  auto value = constantValue(context, args[index]);
  if (!value) mismatch(otherwise, fmt::format("argument {} must be a constant", index + 1));
  return std::move(*value);
}

void FunctionCall::mismatch(std::string_view reason, std::optional<SqlPosition> named) const {
  mismatch("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE"_class, reason, named);
}

void FunctionCall::mismatch(ErrorClass errorClass, std::string_view reason,
                            std::optional<SqlPosition> named) const {
  std::vector<std::string> types;
  for (const Argument& argument : written)
    types.push_back(argument.value ? sqlTypeName(argument.value->type) : "lambda");
  const Error error =
      errorOfClass(errorClass, fmt::format("`{}` cannot take ({}): {}", name, join(types, ", "), reason));
  throw Error(ErrorCode::kAnalysis, error.what(), errorClass.name, named);
}

void FunctionCall::unsupported(std::string_view form) const {
  fail(ErrorCode::kUnsupported, "`{}` {} is not supported", name, form);
}

}  // namespace sandur::dialect
