#include "dialect/analyze/named_arguments.h"

#include <algorithm>
#include <set>

#include "base/error.h"

namespace sandur::dialect {
namespace {

bool isNamedArgument(const sql::ExprPtr& argument) {
  return argument->kind == sql::Expr::Kind::kNamedArgument;
}

// Empty for a function that takes no names.
std::vector<NamedParameter> builtInParameters(std::string_view function) {
  if (function.ends_with("_outer")) function.remove_suffix(std::string_view("_outer").size());
  if (function == "explode" || function == "posexplode") return {{"collection"}};
  if (function == "inline" || function == "variant_explode") return {{"input"}};
  if (function == "count_min_sketch") return {{"column"}, {"epsilon"}, {"confidence"}, {"seed"}};
  if (function != "mask") return {};
  return {{"str"}, {"upperChar", true}, {"lowerChar", true}, {"digitChar", true}, {"otherChar", true}};
}

// They last, since what is found out about a node is kept by its address.
const sql::ExprPtr& defaultOfMask(size_t parameter) {
  const auto mask = [](const char* text) {
    return sql::makeLiteral(text == nullptr ? Value{} : Value::ofString(text), Type::of(TypeKind::kString));
  };
  static const std::vector<sql::ExprPtr> kMasks = {nullptr, mask("X"), mask("x"), mask("n"), mask(nullptr)};
  return kMasks[parameter];
}

}  // namespace

void checkNamedArguments(const sql::Expr& call, std::string_view function) {
  std::set<std::string> names;
  for (const sql::ExprPtr& argument : call.args) {
    if (!isNamedArgument(argument)) {
      if (names.empty()) continue;
      sql::failAt("UNEXPECTED_POSITIONAL_ARGUMENT"_class, argument->position,
                  fmt::format("In {}(), the arguments with names must come last", function));
    }
    if (!names.insert(toLower(argument->name[0])).second) {
      sql::failAt("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE"_class,
                  argument->position, fmt::format("{}() is given {} twice", function, argument->name[0]));
    }
  }
}

std::vector<sql::ExprPtr> arrangeArguments(const sql::Expr& call, std::string_view function,
                                           std::span<const NamedParameter> parameters) {
  checkNamedArguments(call, function);
  std::vector<sql::ExprPtr> values(call.args.begin(), std::ranges::find_if(call.args, isNamedArgument));
  const size_t positional = values.size();
  values.resize(parameters.size());
  std::vector<std::string> names;
  for (const NamedParameter& parameter : parameters) names.push_back(parameter.name);
  for (const sql::ExprPtr& argument : std::span(call.args).subspan(positional)) {
    const std::string& name = argument->name[0];
    const auto found =
        std::ranges::find_if(names, [&](const std::string& known) { return equalsIgnoreCase(known, name); });
    if (found == names.end()) {
      sql::failAt("UNRECOGNIZED_PARAMETER_NAME"_class, argument->position,
                  fmt::format("{}() has no parameter {}. It has ({})", function, name, join(names, ", ")));
    }
    sql::ExprPtr& value = values[found - names.begin()];
    if (value) {
      sql::failAt("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.BOTH_POSITIONAL_AND_NAMED"_class,
                  argument->position,
                  fmt::format("{}() is given {} by position and by name", function, name));
    }
    value = argument->args[0];
  }
  if (positional > parameters.size()) {
    sql::failAt(
        "WRONG_NUM_ARGS.WITHOUT_SUGGESTION"_class, call.position,
        fmt::format("{}() takes ({}), but was given {} arguments", function, join(names, ", "), positional));
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] || parameters[i].optional) continue;
    sql::failAt("REQUIRED_PARAMETER_NOT_FOUND"_class, call.position,
                fmt::format("{}() needs the argument {}", function, names[i]));
  }
  return values;
}

bool takesNamedArguments(const sql::Expr& call) {
  return std::ranges::any_of(call.args, isNamedArgument) && !builtInParameters(call.name.back()).empty();
}

std::vector<sql::ExprPtr> positionalArguments(const sql::Expr& call) {
  if (std::ranges::none_of(call.args, isNamedArgument)) return call.args;
  const std::string& function = call.name.back();
  const std::vector<NamedParameter> parameters = builtInParameters(function);
  if (parameters.empty()) {
    sql::failAt("NAMED_PARAMETERS_NOT_SUPPORTED"_class, call.position,
                fmt::format("{}() takes its arguments by position only", function));
  }
  std::vector<sql::ExprPtr> values = arrangeArguments(call, function, parameters);
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i]) values[i] = defaultOfMask(i);  // no other has optional parameters
  }
  return values;
}

}  // namespace sandur::dialect
