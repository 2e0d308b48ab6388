// Functions that take a lambda.
#include <algorithm>
#include <map>

#include "dialect/functions/families/collections.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;
using ElementBody = std::function<ExprPtr(const ExprPtr&, const ExprPtr&)>;

// The body of the lambda at `index`. It may declare fewer parameters, down to `least`. A plain value in its
// place is a body that reads none.
ExprPtr applyLambda(const FunctionCall& call, size_t index, std::vector<ExprPtr> parameters, size_t least) {
  const Argument& function = call.written[index];
  if (function.value) return function.value;
  if (function.parameterCount < least || function.parameterCount > parameters.size()) {
    call.mismatch("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH"_class,
                  fmt::format("the lambda has {} parameters instead of {}", function.parameterCount, least));
  }
  parameters.resize(function.parameterCount);
  return function.body(parameters);
}

ExprPtr asCondition(const FunctionCall& call, ExprPtr body) {
  if (!body->type.is(kBoolean) && !body->type.is(kNull)) call.mismatch("the lambda must give a boolean");
  return castTo(call.context, std::move(body), Type::of(kBoolean));
}

ExprPtr elementLambda(const ExprPtr& array, const ElementBody& body) {
  const ColumnId element = newColumnId();
  const ColumnId position = newColumnId();
  const ExprPtr index =
      operation(Op::kSubtract, {columnRef(position, Type::of(kLong)), wholeNumber(1)}, Type::of(kInt));
  return lambda({element, position}, body(columnRef(element, array->type.element()), index));
}

ExprPtr filterElements(const ExprPtr& array, const ElementBody& body) {
  return operation(Op::kFilter, {array, elementLambda(array, body)}, array->type);
}

// Computes `value` once, however often `body` uses it.
ExprPtr withValue(const FunctionCall& call, const ExprPtr& value,
                  const std::function<ExprPtr(const ExprPtr&)>& body) {
  const ExprPtr results =
      mapElements(call.call("array", {value}), [&](const ExprPtr& x, const ExprPtr&) { return body(x); });
  return operation(Op::kElement, {results, intLiteral(1)}, results->type.element());
}

ExprPtr resolveTransform(FunctionCall& call) {
  return mapElements(call.args[0],
                     [&](const ExprPtr& x, const ExprPtr& i) { return applyLambda(call, 1, {x, i}, 1); });
}

ExprPtr resolveFilter(FunctionCall& call) {
  return filterElements(call.args[0], [&](const ExprPtr& x, const ExprPtr& i) {
    return asCondition(call, applyLambda(call, 1, {x, i}, 1));
  });
}

// exists and forall
ExprPtr resolveQuantifier(FunctionCall& call) {
  const ExprPtr tests = mapElements(call.args[0], [&](const ExprPtr& x, const ExprPtr&) {
    return asCondition(call, applyLambda(call, 1, {x}, 1));
  });
  const ExprPtr found = call.call("array_contains", {tests, boolLiteral(call.name == "exists")});
  return call.name == "exists" ? found : call.call("not", {found});
}

// Op::kReduce works within one type, so each step is a pair: the sum so far, and an element.
ExprPtr resolveReduce(FunctionCall& call) {
  const Type sum = call.type(1);
  const ExprPtr noElement = literal({}, call.type(0).element());
  const auto pair = [](const ExprPtr& a, const ExprPtr& b) { return structOf({{"sum", a}, {"element", b}}); };
  const ExprPtr steps =
      mapElements(call.args[0], [&](const ExprPtr& x, const ExprPtr&) { return pair(literal({}, sum), x); });
  const ColumnId before = newColumnId();
  const ColumnId next = newColumnId();
  const Type& step = steps->type.element();
  const ExprPtr merged = applyLambda(
      call, 2, {structField(columnRef(before, step), 0), structField(columnRef(next, step), 1)}, 2);
  if (!merged->type.is(kNull) && !sameLayout(merged->type, sum)) {
    call.mismatch(
        fmt::format("the lambda gives {}, but the start is {}", sqlTypeName(merged->type), sqlTypeName(sum)));
  }
  const ExprPtr start = operation(Op::kArray, {pair(call.args[1], noElement)}, steps->type);
  const ExprPtr merge = lambda({before, next}, pair(castTo(call.context, merged, sum), noElement));
  const ExprPtr last =
      operation(Op::kReduce, {operation(Op::kConcatArrays, {start, steps}, steps->type), merge}, step);
  ExprPtr result = structField(last, 0);
  if (call.size() > 3)
    result = withValue(call, result, [&](const ExprPtr& total) { return applyLambda(call, 3, {total}, 1); });
  return unlessNull(call.args[0], result);
}

std::vector<ExprPtr> fieldsOf(const ExprPtr& row) {
  std::vector<ExprPtr> fields;
  for (size_t i = 0; i < row->type.fields.size(); ++i) fields.push_back(structField(row, i));
  return fields;
}

ExprPtr applyToFields(const FunctionCall& call, const ExprPtr& row) {
  return applyLambda(call, call.size() - 1, fieldsOf(row), row->type.fields.size());
}

ExprPtr resolveZipWith(FunctionCall& call) {
  return mapElements(call.call("arrays_zip", {call.args[0], call.args[1]}),
                     [&](const ExprPtr& pair, const ExprPtr&) { return applyToFields(call, pair); });
}

// A map from rows that start with a key: the lambda gives each new key, or each new value.
ExprPtr rebuildMap(const FunctionCall& call, const ExprPtr& rows, bool newKeys) {
  return call.call("map_from_entries", {mapElements(rows, [&](const ExprPtr& row, const ExprPtr&) {
                     const ExprPtr result = applyToFields(call, row);
                     return structOf({{"key", newKeys ? result : structField(row, 0)},
                                      {"value", newKeys ? structField(row, 1) : result}});
                   })});
}

ExprPtr resolveMapFilter(FunctionCall& call) {
  return call.call("map_from_entries",
                   {filterElements(entriesOf(call.args[0]), [&](const ExprPtr& entry, const ExprPtr&) {
                     return asCondition(call, applyToFields(call, entry));
                   })});
}

ExprPtr resolveMapZip(FunctionCall& call) {
  const auto key = widerType(call.context.modes, {call.type(0).key(), call.type(1).key()});
  if (!key || castMayGiveNull(call.type(0).key(), *key) || castMayGiveNull(call.type(1).key(), *key))
    call.mismatch("DATATYPE_MISMATCH.MAP_ZIP_WITH_DIFF_TYPES"_class, "the keys have no common type");
  std::vector<Field> row = {{.name = "key", .type = *key}};
  for (size_t i = 0; i < 2; ++i) {
    row.push_back({.name = "value", .type = call.type(i).value()});
    call.cast(i, Type::mapOf(*key, row.back().type));
  }
  return rebuildMap(
      call,
      kernelCall(call.context, call.name, {call.args[0], call.args[1]}, Type::listOf(Type::structOf(row))),
      false);
}

// Each key of two maps, with its value in both.
Value zipMaps(Row& r) {
  std::map<Value, size_t> places;
  Value::Items rows;
  for (size_t side = 0; side < 2; ++side) {
    const Value::Items entries = r.items(side);
    for (size_t i = 0; i < entries.size(); i += 2) {
      const auto [place, added] = places.emplace(entries[i], rows.size());
      if (added) rows.push_back(Value::ofItems({entries[i], {}, {}}));
      std::get<Value::Items>(rows[place->second].data)[side + 1] = entries[i + 1];
    }
  }
  return valueOf(std::move(rows));
}

// A kernel cannot call back into a lambda, so it is given the lambda's answer for every two elements.
ExprPtr resolveSortWith(FunctionCall& call) {
  return withValue(call, call.args[0], [&](const ExprPtr& array) {
    const ExprPtr answers = mapElements(array, [&](const ExprPtr& a, const ExprPtr&) {
      return mapElements(array,
                         [&](const ExprPtr& b, const ExprPtr&) { return applyLambda(call, 1, {a, b}, 2); });
    });
    if (!answers->type.element().element().is(kInt))
      call.mismatch("DATATYPE_MISMATCH.UNEXPECTED_RETURN_TYPE"_class, "the lambda must give an int");
    call.args = {array, answers};
    return call.kernel(array->type);
  });
}

Value sortByAnswers(Row& r) {
  const Value::Items items = r.items(0);
  const Value::Items answers = r.items(1);
  std::vector<size_t> order;
  for (size_t i = 0; i < items.size(); ++i) {
    order.insert(std::ranges::partition_point(
                     order,
                     [&](size_t placed) {
                       const Value& answer = answers[i].items()[placed];
                       if (answer.isNull())
                         fail(ErrorCode::kBadValue, "COMPARATOR_RETURNS_NULL"_class,
                              "the comparator of array_sort gave NULL; Sandur does not act on "
                              "spark.sql.legacy.allowNullComparisonResultInArraySort");
                       return answer.asInt() >= 0;
                     }),
                 i);
  }
  Value::Items sorted;
  for (const size_t index : order) sorted.push_back(items[index]);
  return valueOf(std::move(sorted));
}

constexpr Definition kLambdas[] = {
    {"transform", "array, lambda", resolveTransform},
    {"filter", "array, lambda", resolveFilter},
    {"exists forall", "array, lambda", resolveQuantifier},
    {"aggregate reduce", "array, any, lambda, lambda?", resolveReduce},
    {"zip_with", "array, array, lambda", resolveZipWith},
    {"array_sort", "array, lambda", resolveSortWith, sortByAnswers},
    {"transform_keys", "map, lambda",
     [](FunctionCall& c) { return rebuildMap(c, entriesOf(c.args[0]), true); }},
    {"transform_values", "map, lambda",
     [](FunctionCall& c) { return rebuildMap(c, entriesOf(c.args[0]), false); }},
    {"map_filter", "map, lambda", resolveMapFilter},
    {"map_zip_with", "map, map, lambda", resolveMapZip, zipMaps},
};

}  // namespace

Family lambdaFamily() { return kLambdas; }

ExprPtr mapElements(const ExprPtr& array, const ElementBody& body) {
  const ExprPtr function = elementLambda(array, body);
  return operation(Op::kTransform, {array, function}, Type::listOf(function->type));
}

}  // namespace sandur::dialect
