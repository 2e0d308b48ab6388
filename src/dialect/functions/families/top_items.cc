// approx_top_k, and its steps.
#include "dialect/functions/definition.h"
#include "dialect/functions/values/frequent_items.h"
#include "dialect/functions/values/value_cast.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

constexpr int64_t kDefaultTrackedItems = 10'000;
constexpr int64_t kMostTrackedItems = 1'000'000;

bool isCountableItem(const Type& type) {
  return type.isNumeric() || type.is(kBoolean) || type.is(kString) ||
         (isDatetime(type) && !isNanoTimestamp(type));
}

Type topStateType(const Type& item) {
  return Type::structOf({{.name = "sketch", .type = Type::of(kBinary), .required = true},
                         {.name = "maxItemsTracked", .type = Type::of(kInt), .required = true},
                         {.name = "itemDataType", .type = item},
                         {.name = "itemDataTypeDDL", .type = Type::of(kString), .required = true}});
}

Type itemOfState(const FunctionCall& call) {
  const std::vector<Field>& fields = call.type(0).fields;
  if (fields.size() != 4 || !isCountableItem(fields[2].type) ||
      !sameLayout(call.type(0), topStateType(fields[2].type)))
    call.mismatch("DATATYPE_MISMATCH.TYPE_CHECK_FAILURE_WITH_HINT"_class,
                  "it takes a result of approx_top_k_accumulate");
  return fields[2].type;
}

Value topState(const FrequentItems& items, const Type& item, int64_t tracked) {
  const std::string definition =
      item.is(kString) ? "item string not null" : fmt::format("item {} NOT NULL", toUpper(sqlTypeName(item)));
  return Value::ofItems({valueOf(items.encode(item, tracked)), valueOf(tracked), {}, valueOf(definition)});
}

int64_t itemLimit(const FunctionCall& call, size_t index, int64_t absent) {
  if (index >= call.size()) return absent;
  const Value limit = call.constant(index);
  if (limit.isNull())
    fail("APPROX_TOP_K_NULL_ARG"_class, "argument {} of {} must not be NULL", index + 1, call.name);
  if (limit.asInt() <= 0)
    fail("APPROX_TOP_K_NON_POSITIVE_ARG"_class, "argument {} of {} must be positive", index + 1, call.name);
  return limit.asInt();
}

ExprPtr trackedItems(const FunctionCall& call, size_t index, int64_t absent) {
  const int64_t tracked = itemLimit(call, index, absent);
  if (tracked > kMostTrackedItems)
    fail("APPROX_TOP_K_MAX_ITEMS_TRACKED_EXCEEDS_LIMIT"_class, "{} tracks at most {} items", call.name,
         kMostTrackedItems);
  return intLiteral(tracked);
}

ExprPtr resolveAccumulate(FunctionCall& call) {
  const Type item = call.type(0);
  if (!isCountableItem(item)) {
    call.mismatch("DATATYPE_MISMATCH.TYPE_CHECK_FAILURE_WITH_HINT"_class,
                  "it counts numbers, booleans, strings, dates and timestamps");
  }
  // The engine's counts need an order, which NaN lacks there.
  if (item.isFloating()) call.cast(0, Type::of(kString));
  const ExprPtr value = call.args[0];
  const Type count = Type::of(kLong);
  call.args = {operation(Op::kCountEach, {value}, Type::mapOf(value->type, count)),
               operation(Op::kCount, {caseWhen(testOf(Op::kIsNull, {value}), wholeNumber(1))}, count),
               trackedItems(call, 1, kDefaultTrackedItems)};
  return call.kernel(topStateType(item));
}

Value accumulatedItems(Row& r) {
  const Type& item = r.resultType().fields[2].type;
  FrequentItems items{.nulls = r.integer(1)};
  const Value::Items entries = r.isNull(0) ? Value::Items{} : r.items(0);
  for (size_t i = 0; i < entries.size(); i += 2) {
    const Value key =
        item.isFloating() ? castText(entries[i].asString(), item, r.zone(), CastMode::kChecked) : entries[i];
    items.counts[key] += entries[i + 1].asInt();
    items.total += entries[i + 1].asInt();
  }
  return topState(items, item, r.integer(2));
}

ExprPtr resolveCombine(FunctionCall& call) {
  const Type state = topStateType(itemOfState(call));
  call.args = {operation(Op::kCollect, {call.args[0]}, Type::listOf(call.type(0))), trackedItems(call, 1, 0)};
  return call.kernel(state);
}

// Gives how many items the state tracks.
int64_t mergeTopState(FrequentItems& items, const Value::Items& state, const Type& item) {
  if (state[0].isNull() || state[1].isNull() || state[1].asInt() <= 0 || state[1].asInt() > kMostTrackedItems)
    fail(ErrorCode::kBadValue, "the state was not made by approx_top_k_accumulate");
  items.merge(state[0].asString(), item);
  return state[1].asInt();
}

Value combinedItems(Row& r) {
  if (r.isNull(0)) return {};
  const Type& item = r.resultType().fields[2].type;
  FrequentItems items;
  int64_t tracked = r.integer(1);
  for (const Value& state : r.items(0)) {
    const int64_t own = mergeTopState(items, state.items(), item);
    if (tracked == 0) tracked = own;
    if (r.integer(1) == 0 && own != tracked) {
      fail("APPROX_TOP_K_SKETCH_SIZE_NOT_MATCH"_class,
           "the states track {} and {} items; give approx_top_k_combine a number", tracked, own);
    }
  }
  return topState(items, item, tracked);
}

ExprPtr resolveEstimate(FunctionCall& call) {
  const Type row = Type::structOf({{.name = "item", .type = itemOfState(call)},
                                   {.name = "count", .type = Type::of(kLong), .required = true}});
  call.args = {call.args[0], intLiteral(itemLimit(call, 1, 5))};
  return call.kernel(listWithoutNulls(row));
}

Value estimatedItems(Row& r) {
  FrequentItems items;
  const int64_t tracked = mergeTopState(items, r.items(0), r.type(0).fields[2].type);
  if (tracked < r.integer(1)) {
    fail("APPROX_TOP_K_MAX_ITEMS_TRACKED_LESS_THAN_K"_class,
         "the top {} cannot be found among {} tracked items", r.integer(1), tracked);
  }
  return valueOf(items.top(r.integer(1)));
}

ExprPtr resolveTopItems(FunctionCall& call) {
  const ExprPtr state =
      call.call("approx_top_k_accumulate", {call.args[0], trackedItems(call, 2, kDefaultTrackedItems)});
  return call.call("approx_top_k_estimate", {state, intLiteral(itemLimit(call, 1, 5))});
}

constexpr Definition kTopItems[] = {
    {"approx_top_k_estimate", "struct, int?", resolveEstimate, estimatedItems},
};

constexpr Definition kTopItemAggregates[] = {
    {"approx_top_k", "any, int?, int?", resolveTopItems},
    {"approx_top_k_accumulate", "any, int?", resolveAccumulate, accumulatedItems, kTakesNulls},
    {"approx_top_k_combine", "struct, int?", resolveCombine, combinedItems, kTakesNulls},
};

}  // namespace

Family topItemFamily() { return kTopItems; }
Family topItemAggregateFamily() { return kTopItemAggregates; }

}  // namespace sandur::dialect
