#include "dialect/functions/families/collections.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

ExprPtr resolveExplode(FunctionCall& call) {
  if (call.written[0].value->type.is(kNull)) call.mismatch("it takes an array or a map");
  const bool map = call.type(0).is(kMap);
  return mapElements(map ? entriesOf(call.args[0]) : call.args[0],
                     [&](const ExprPtr& element, const ExprPtr& index) {
                       std::vector<std::pair<std::string, ExprPtr>> columns;
                       if (call.name.starts_with("pos")) columns.emplace_back("pos", index);
                       columns.emplace_back(map ? "key" : "col", map ? structField(element, 0) : element);
                       if (map) columns.emplace_back("value", structField(element, 1));
                       return structOf(columns);
                     });
}

ExprPtr resolveInline(FunctionCall& call) {
  if (!call.type(0).element().is(kStruct)) call.mismatch("it takes an array of structs");
  return call.args[0];
}

ExprPtr resolveStack(FunctionCall& call) {
  constexpr int64_t kMaxStackRows = 100'000;
  const Value count = call.constant(0);
  if (count <= valueOf(0) || count.asInt() > kMaxStackRows)
    call.mismatch(fmt::format("the number of rows must be from 1 to {}", kMaxStackRows));
  const size_t width = (call.size() - 2) / count.asInt() + 1;
  std::vector<Type> types(width);
  for (size_t i = 1; i < call.size(); ++i) {
    Type& type = types[(i - 1) % width];
    if (type.is(kNull)) type = call.type(i);
    if (call.type(i).is(kNull) || sameShape(type, call.type(i))) continue;
    call.mismatch("DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES"_class,
                  "the values of a column must have one type");
  }
  std::vector<ExprPtr> rows;
  for (size_t next = 1; rows.size() < count.asInt();) {
    std::vector<std::pair<std::string, ExprPtr>> columns;
    for (; columns.size() < width; ++next) {
      columns.emplace_back(fmt::format("col{}", columns.size()),
                           next < call.size() ? call.args[next] : literal({}, {}));
    }
    rows.push_back(structOf(columns));
  }
  return call.call("array", std::move(rows));
}

ExprPtr resolveJsonTuple(FunctionCall& call) {
  for (const Argument& argument : call.written) {
    if (!argument.value->type.is(kString))
      call.mismatch("DATATYPE_MISMATCH.NON_STRING_TYPE"_class, "it takes only strings");
  }
  std::vector<Field> columns;
  for (size_t i = 1; i < call.size(); ++i)
    columns.push_back({.name = fmt::format("c{}", i - 1), .type = Type::of(kString)});
  return call.call("array",
                   {kernelCall(call.context, "_json_tuple", call.args, Type::structOf(std::move(columns)))});
}

constexpr Definition kGenerators[] = {
    {"explode explode_outer posexplode posexplode_outer", "array|map", resolveExplode},
    {"inline inline_outer", "array", resolveInline},
    {"stack", "int, any, any...", resolveStack},
    {"json_tuple", "string, string, string...", resolveJsonTuple},
};

}  // namespace

Family generatorFamily() { return kGenerators; }

}  // namespace sandur::dialect
