// listagg and mode, whose answers go by an order. analyze/within_group.cc makes arguments of WITHIN GROUP.
#include <algorithm>
#include <map>

#include "dialect/collation_keys.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/values/collator.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// The value and the separator. Then come for each key its value, whether it descends and whether NULL is
// first.
ExprPtr resolveListagg(FunctionCall& call) {
  const Type type = call.type(0);
  const Value separator = call.size() > 1 ? call.constant(1) : Value{};
  if (!separator.isNull() && call.type(1).kind != type.kind)
    call.mismatch("DATATYPE_MISMATCH.DATA_DIFF_TYPES"_class,
                  "the values and the separator must both be strings or binary");
  std::vector<ExprPtr> parts{call.args[0]};
  Value::Items directions;
  for (size_t i = 2; i < call.size(); i += 3) {
    checkOrderable(call.type(i), "WITHIN GROUP");
    parts.push_back(collationKey(call.args[i]));
    directions.insert(directions.end(), {call.args[i + 1]->value, call.args[i + 2]->value});
  }
  // DISTINCT leaves no order. Sorted, the answer is at least the same in each run.
  if (call.options.distinct && directions.empty()) {
    parts.push_back(collationKey(call.args[0]));
    directions = {valueOf(false), valueOf(true)};
  }
  Type row = Type::of(kStruct);
  for (const ExprPtr& part : parts) row.fields.push_back({.type = part->type});
  const ExprPtr rows = operation(Op::kCollect, {unlessNull(call.args[0], makeStruct(std::move(parts), row))},
                                 Type::listOf(row));
  return kernelCall(call.context, "_joined_rows",
                    {rows, literal(separator.isNull() ? valueOf("") : separator, Type::of(type.kind)),
                     literal(valueOf(std::move(directions)), Type::listOf(Type::of(kBoolean))),
                     boolLiteral(call.options.distinct && type.isCollated())},
                    type);
}

Value joinedRows(Row& r) {
  Value::Items rows = r.items(0);
  const Value::Items directions = r.items(2);
  std::ranges::stable_sort(rows, [&](const Value& a, const Value& b) {
    for (size_t i = 0; i < directions.size(); i += 2) {
      const Value& x = a.items()[i / 2 + 1];
      const Value& y = b.items()[i / 2 + 1];
      if (x.isNull() != y.isNull()) return x.isNull() == directions[i + 1].asBool();
      if (const auto order = x <=> y; order != 0) return (order > 0) == directions[i].asBool();
    }
    return false;
  });
  // The engine's DISTINCT has told the strings apart by their bytes.
  if (r.flag(3)) {
    const auto repeats =
        std::ranges::unique(rows, {}, [](const Value& row) -> const Value& { return row.items()[1]; });
    rows.erase(repeats.begin(), repeats.end());
  }
  if (rows.empty()) return {};
  checkResultSize(std::ssize(rows) * std::ssize(r.text(1)));
  std::string text;
  for (const Value& row : rows)
    text.append(&row == &rows.front() ? "" : r.text(1)).append(row.items()[0].asString());
  return valueOf(std::move(text));
}

// Of values that are equally common, the least or the `greatest`.
ExprPtr modeOf(const FunctionCall& call, bool greatest) {
  const Type& type = call.type(0);
  if (!greatest && !holdsCollation(type)) return operation(Op::kMode, {call.args[0]}, type);
  return kernelCall(call.context, "_commonest",
                    {operation(Op::kCollect, {call.args[0]}, Type::listOf(type)), boolLiteral(greatest)},
                    type);
}

ExprPtr resolveMode(FunctionCall& call) {
  if (call.size() == 2) {
    const Value deterministic = call.constant(1, "NON_FOLDABLE_ARGUMENT"_class);
    if (deterministic.isNull())
      call.mismatch("DATATYPE_MISMATCH.UNEXPECTED_NULL"_class, "argument 2 must not be NULL");
    if (!call.type(1).is(kBoolean))
      call.mismatch("UNEXPECTED_INPUT_TYPE"_class, "argument 2 must be true or false");
  }
  return modeOf(call, false);
}

Value commonestItem(Row& r) {
  const Value::Items items = r.items(0);
  std::map<Value, std::pair<int64_t, const Value*>> tally;
  for (const Value& item : items)
    ++tally.try_emplace(collationKeyOf(item, r.resultType()), 0, &item).first->second.first;
  const bool greatest = r.flag(1);
  std::pair<int64_t, const Value*> best;
  for (const auto& [key, seen] : tally) {
    if (seen.first > best.first || (greatest && seen.first == best.first)) best = seen;
  }
  return best.second == nullptr ? Value{} : *best.second;
}

constexpr Definition kOrderedAggregates[] = {
    {"listagg string_agg", "string|binary, string|binary?", resolveListagg},
    {"_ordered_listagg", "string|binary, string|binary, any...", resolveListagg},
    {"_joined_rows", "", joinedRows},
    {"mode", "any, any?", resolveMode},
    {"_ordered_mode", "any, boolean", [](FunctionCall& c) { return modeOf(c, c.args[1]->value.asBool()); }},
    {"_commonest", "", commonestItem},
};

}  // namespace

Family orderedAggregateFamily() { return kOrderedAggregates; }

}  // namespace sandur::dialect
