#include <algorithm>
#include <cmath>

#include "dialect/functions/families/collections.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;
using Items = Value::Items;

ExprPtr resolveArray(FunctionCall& call) {
  const Type type = Type::listOf(call.widen());
  if (std::ranges::all_of(call.args, isLiteral)) return call.kernel(type);
  return call.apply(Op::kArray, type);
}

// Gives the first argument's elements and the last argument one type, by the rules of ANSI off.
Type unifyElement(FunctionCall& call) {
  const size_t last = call.size() - 1;
  const auto type = widerType({}, {call.type(0).element(), call.type(last)}, false);
  if (!type)
    call.mismatch("DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES"_class,
                  "the value is not of the elements' type");
  call.cast(0, Type::listOf(*type));
  call.cast(last, *type);
  return call.type(0);
}

// The kernel's result has the declared type, or else that of the array.
ExprPtr withElement(FunctionCall& call) {
  const Type array = unifyElement(call);
  return call.kernel(call.result.is(kNull) ? array : call.result);
}

ExprPtr resolveContains(FunctionCall& call) {
  if (call.written[0].value->type.is(kNull) || call.type(1).is(kNull))
    call.mismatch("DATATYPE_MISMATCH.NULL_TYPE"_class, "cast the NULL to a type");
  checkOrderable(call.type(1), call.name);
  return withElement(call);
}

ExprPtr withOrder(FunctionCall& call) {
  checkOrderable(call.type(0), call.name);
  return call.kernel(call.result.is(kNull) ? call.type(0).element() : call.result);
}

template <bool kLargest>
Value extremeItem(Row& r) {
  Value best;
  for (Value& item : r.items(0)) {
    if (!item.isNull() && (best.isNull() || (kLargest ? item > best : item < best))) best = std::move(item);
  }
  return best;
}

// Of an array's size and a position as element_at takes it.
Value hasPosition(Row& r) {
  const int64_t position = r.integer(1);
  if (position == 0) {
    fail(ErrorCode::kBadValue, "INVALID_INDEX_OF_ZERO"_class,
         "element_at counts from 1, or back from -1; there is no element 0");
  }
  if (std::abs(position) > r.integer(0) && r.modes().ansi) {
    fail(ErrorCode::kBadValue, "INVALID_ARRAY_INDEX_IN_ELEMENT_AT"_class,
         "an array of {} elements has no element {}; use try_element_at to get NULL instead", r.integer(0),
         position);
  }
  return valueOf(true);
}

// Likewise for a subscript.
Value hasIndex(Row& r) {
  if (r.integer(1) < 0 || r.integer(1) >= r.integer(0)) {
    fail(ErrorCode::kBadValue, "INVALID_ARRAY_INDEX"_class,
         "an array of {} elements has no index {}; use get to get NULL instead", r.integer(0), r.integer(1));
  }
  return valueOf(true);
}

// `element` of the array x[0], once the kernel `check` has passed its size and x[1].
ExprPtr checkedElement(const FunctionContext& context, std::string_view check, Operands x, ExprPtr element) {
  const ExprPtr size = operation(Op::kArraySize, {x[0]}, Type::of(kLong));
  return caseWhen(kernelCall(context, check, {size, x[1]}, Type::of(kBoolean)), std::move(element));
}

ExprPtr resolveElementAt(FunctionCall& call) {
  const Type type = call.type(0).element();
  const bool fails = call.ansi() && call.name == "element_at";
  if (!fails && isLiteral(call.args[1]) && call.args[1]->value != valueOf(0))
    return call.apply(Op::kElement, type);
  return compose(call.args, [&](Operands x) {
    return checkedElement(withAnsi(call.context, fails), "_has_position", x,
                          operation(Op::kElement, x, type));
  });
}

// get, and the subscript of ANSI mode
ExprPtr resolveGet(FunctionCall& call) {
  if (call.written[0].value->type.is(kNull)) call.mismatch("it takes an array");
  return compose(call.args, [&](Operands x) {
    const Type number = Type::of(kLong);
    ExprPtr position = operation(Op::kAdd, {plainCast(x[1], number), wholeNumber(1)}, number);
    if (call.name == "get")
      position = caseWhen(testOf(Op::kGreaterOrEqual, {x[1], wholeNumber(0)}), position);
    const ExprPtr element = operation(Op::kElement, {x[0], position}, x[0]->type.element());
    return call.name == "get" ? element : checkedElement(call.context, "_has_index", x, element);
  });
}

ExprPtr resolveCompact(FunctionCall& call) {
  const ExprPtr element = columnRef(newColumnId(), call.result.element());
  return operation(Op::kFilter, {call.args[0], lambda({element->column}, testOf(Op::kIsNotNull, {element}))},
                   call.result);
}

Value insertItem(const Row& r, int64_t position) {
  if (position == 0)
    fail(ErrorCode::kBadValue, "INVALID_INDEX_OF_ZERO"_class,
         "array_insert counts from 1, or back from -1; there is no position 0");
  checkElementCount(std::abs(position));
  Items items = r.items(0);
  const size_t before = std::abs(position) - 1;
  if (position < 0) std::ranges::reverse(items);
  items.resize(std::max(items.size(), before));
  items.insert(items.begin() + before, r.value(r.size() - 1));
  if (position < 0) std::ranges::reverse(items);
  return valueOf(std::move(items));
}

Value sliceOf(Row& r) {
  if (r.integer(1) == 0 || r.integer(2) < 0)
    fail(ErrorCode::kBadValue,
         r.integer(1) == 0 ? "INVALID_PARAMETER_VALUE.START"_class : "INVALID_PARAMETER_VALUE.LENGTH"_class,
         "slice takes a start other than 0 and a length from 0 up");
  const Items items = r.items(0);
  const size_t start =
      std::min<size_t>(r.integer(1) > 0 ? r.integer(1) - 1 : items.size() + r.integer(1), items.size());
  return valueOf(
      Items(items.begin() + start, items.begin() + std::min<size_t>(start + r.integer(2), items.size())));
}

Value joinItems(Row& r) {
  std::vector<std::string> parts;
  for (const Value& item : r.items(0)) {
    if (!item.isNull() || r.size() > 2) parts.emplace_back(item.isNull() ? r.text(2) : item.asString());
  }
  return valueOf(join(parts, r.text(1)));
}

Value flattenItems(Row& r) {
  Items items;
  for (const Value& part : r.items(0)) {
    if (part.isNull()) return {};
    items.insert(items.end(), part.items().begin(), part.items().end());
  }
  return valueOf(std::move(items));
}

ExprPtr resolveZip(FunctionCall& call) {
  if (call.size() == 0) call.unsupported("without arguments");
  std::vector<Field> fields;
  for (size_t i = 0; i < call.size(); ++i) {
    fields.push_back({.name = call.written[i].name.empty() ? std::to_string(i) : call.written[i].name,
                      .type = call.type(i).element()});
  }
  return call.kernel(listWithoutNulls(Type::structOf(std::move(fields))));
}

Value zipItems(Row& r) {
  Items rows;
  for (size_t i = 0; i < r.size(); ++i) {
    Items items = r.items(i);
    if (items.size() > rows.size()) rows.resize(items.size(), valueOf(Items(r.size())));
    for (size_t j = 0; j < items.size(); ++j) std::get<Items>(rows[j].data)[i] = std::move(items[j]);
  }
  return valueOf(std::move(rows));
}

// NULL comes first for sort_array, and last for array_sort.
Value sortedItems(const Row& r, bool ascending, bool nullsLast) {
  Items items = r.items(0);
  std::ranges::stable_sort(items, [&](const Value& a, const Value& b) { return ascending ? a < b : b < a; });
  if (nullsLast) std::ranges::stable_partition(items, [](const Value& item) { return !item.isNull(); });
  return valueOf(std::move(items));
}

constexpr Definition kArrays[] = {
    {"array", "any...", resolveArray, argumentsAsItems, kTakesNulls},
    {"size cardinality", "array -> int",
     [](FunctionCall& c) { return sizeOrMinusOne(c, Op::kArraySize, Type::of(kLong)); }},
    {"array_size", "array -> int", Op::kArraySize},
    {"get _get_or_fail", "array, int", resolveGet},
    {"_has_index", "", hasIndex},
    {"_has_position", "", hasPosition},
    {"element_at try_element_at", "array, int", resolveElementAt},
    {"array_contains", "array, any -> boolean", resolveContains,
     [](Row& r) {
       const Items items = r.items(0);
       return holdsItem(items, r.value(1)) ? valueOf(true) : holdsItem(items, {}) ? Value{} : valueOf(false);
     }},
    {"array_position", "array, any -> bigint", withElement,
     [](Row& r) {
       const Items items = r.items(0);
       return valueOf((std::ranges::find(items, r.value(1)) - items.begin() + 1) % (items.size() + 1));
     }},
    {"array_remove", "array, any", withElement,
     [](Row& r) {
       Items items = r.items(0);
       std::erase(items, r.value(1));
       return valueOf(std::move(items));
     }},
    {"array_append", "array, any", withElement,
     [](Row& r) { return r.isNull(0) ? Value{} : insertItem(r, -1); }, kTakesNulls},
    {"array_prepend", "array, any", withElement,
     [](Row& r) { return r.isNull(0) ? Value{} : insertItem(r, 1); }, kTakesNulls},
    {"array_insert", "array, int, any", withElement,
     [](Row& r) {
       if (r.isNull(0) || r.isNull(1)) return Value{};
       return insertItem(r, r.integer(1) - (r.integer(1) < 0 && r.modes().legacyArrayInsert ? 1 : 0));
     },
     kTakesNulls},
    {"array_repeat", "any, int", [](FunctionCall& c) { return c.kernel(Type::listOf(c.type(0))); },
     [](Row& r) {
       if (r.isNull(1)) return Value{};
       checkElementCount(r.integer(1));
       return valueOf(Items(std::max<int64_t>(r.integer(1), 0), r.value(0)));
     },
     kTakesNulls},
    {"array_compact", "array -> $1", resolveCompact},
    {"array_min", "array", withOrder, extremeItem<false>},
    {"array_max", "array", withOrder, extremeItem<true>},
    {"sort_array", "array, =boolean? -> $1", withOrder,
     [](Row& r) { return sortedItems(r, r.size() < 2 || r.flag(1), false); }},
    {"array_sort", "array -> $1", withOrder, [](Row& r) { return sortedItems(r, true, true); }},
    {"reverse", "array -> $1",
     [](Row& r) {
       Items items = r.items(0);
       std::ranges::reverse(items);
       return valueOf(std::move(items));
     }},
    {"slice", "array, int, int -> $1", sliceOf},
    {"array_join", "array<string>, string, string? -> string", joinItems},
    {"flatten", "array",
     [](FunctionCall& c) {
       if (!c.type(0).element().is(kList)) c.mismatch("it takes an array of arrays");
       return c.kernel(c.type(0).element());
     },
     flattenItems},
    {"arrays_zip", "array...", resolveZip, zipItems},
};

}  // namespace

void checkElementCount(Int128 count) {
  checkResultSize(static_cast<int64_t>(std::min<Int128>(count, INT32_MAX)) * sizeof(Value));
}

ExprPtr sizeOrMinusOne(const FunctionCall& call, Op size, const Type& counted) {
  if (call.ansi() || !call.context.modes.sizeOfNullIsMinusOne) return call.apply(size, call.result);
  return compose(call.args, [&](Operands x) {
    return operation(Op::kCoalesce, {operation(size, x, counted), wholeNumber(-1)}, call.result);
  });
}

bool holdsItem(const Items& items, const Value& item) {
  return std::ranges::find(items, item) != items.end();
}

Family arrayFamily() { return kArrays; }

}  // namespace sandur::dialect
