// Maps, structs and subscripts.
#include <algorithm>
#include <list>
#include <map>

#include "dialect/functions/families/collections.h"
#include "dialect/functions/values/collator.h"
#include "dialect/functions/values/value_format.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

Type mapTypeOf(const FunctionCall& call, const Type& key, const Type& value) {
  if (holdsKind(key, kMap) || holdsKind(key, kVariant))
    call.mismatch("DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE"_class,
                  "a map's key cannot hold a map or a variant");
  return Type::mapOf(key, value);
}

ExprPtr resolveMap(FunctionCall& call) {
  if (call.size() % 2 != 0)
    call.mismatch("WRONG_NUM_ARGS.WITHOUT_SUGGESTION"_class, "it takes keys and values in turn");
  const Type key = call.widen(0, 2);
  return call.kernel(mapTypeOf(call, key, call.widen(1, 2)));
}

Value mapFromArrays(Row& r) {
  const Value::Items keys = r.items(0);
  const Value::Items values = r.items(1);
  if (keys.size() != values.size())
    fail(ErrorCode::kBadValue, "map_from_arrays has {} keys and {} values", keys.size(), values.size());
  Value::Items entries;
  for (size_t i = 0; i < keys.size(); ++i) entries.insert(entries.end(), {keys[i], values[i]});
  return checkedMap(std::move(entries), r);
}

Value mapFromParts(const Value::Items& parts, const Row& r) {
  Value::Items entries;
  for (const Value& part : parts) {
    if (part.isNull()) return {};
    entries.insert(entries.end(), part.items().begin(), part.items().end());
  }
  return checkedMap(std::move(entries), r);
}

ExprPtr resolveFromEntries(FunctionCall& call) {
  const Type& entry = call.type(0).element();
  if (!entry.is(kStruct) || entry.fields.size() != 2)
    call.mismatch("it takes an array of structs of two fields");
  return call.kernel(mapTypeOf(call, entry.fields[0].type, entry.fields[1].type));
}

ExprPtr resolveStruct(FunctionCall& call) {
  if (call.size() == 0) call.unsupported("without fields");
  std::vector<std::pair<std::string, ExprPtr>> fields;
  if (call.name == "struct") {
    for (const Argument& argument : call.written) {
      fields.emplace_back(argument.name.empty() ? fmt::format("col{}", fields.size() + 1) : argument.name,
                          argument.value);
    }
    return structOf(fields);
  }
  if (call.size() % 2 != 0)
    call.mismatch("WRONG_NUM_ARGS.WITHOUT_SUGGESTION"_class, "it takes names and values in turn");
  for (size_t i = 0; i < call.size(); i += 2) {
    constexpr ErrorClass kNoName = "DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING"_class;
    const Value name = call.constant(i, kNoName);
    if (!call.type(i).is(kString) || name.isNull()) call.mismatch(kNoName, "a field's name must be a string");
    fields.emplace_back(name.asString(), call.args[i + 1]);
  }
  return structOf(fields);
}

size_t fieldNamed(const FunctionCall& call, const Type& type) {
  const Value name = call.constant(1, "INVALID_EXTRACT_FIELD_TYPE"_class);
  if (!call.type(1).is(kString) || name.isNull())
    call.mismatch("INVALID_EXTRACT_FIELD_TYPE"_class, "a field's name must be a string");
  const auto matches = [&](const Field& field) { return equalsIgnoreCase(field.name, name.asString()); };
  if (const auto count = std::ranges::count_if(type.fields, matches); count != 1) {
    fail(ErrorCode::kAnalysis, count == 0 ? "FIELD_NOT_FOUND"_class : "AMBIGUOUS_REFERENCE_TO_FIELDS"_class,
         "{} has {} field named `{}`", sqlTypeName(type), count == 0 ? "no" : "more than one",
         name.asString());
  }
  return std::ranges::find_if(type.fields, matches) - type.fields.begin();
}

ExprPtr valueForKey(FunctionCall& call) {
  const Type map = call.type(0);
  checkOrderable(map.key(), "a map's lookup");
  // A subscript is cast to the type of the keys; the functions widen both.
  if (call.type(1).isCollated() && map.key().is(kString) && call.type(1) != map.key() &&
      call.args[1]->kind != Expr::Kind::kLiteral) {
    call.mismatch(call.name == "[]" ? "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE"_class
                                    : "DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES"_class,
                  "the key must have the collation of the map's keys");
  }
  const auto wider = call.name == "[]" ? std::nullopt : tightestType({}, map.key(), call.type(1));
  if (wider) call.cast(0, Type::mapOf(*wider, map.value()));
  call.cast(1, wider.value_or(map.key()));
  return call.apply(Op::kMapValue, map.value());
}

ExprPtr resolveSubscript(FunctionCall& call) {
  const Type type = call.type(0);
  if (type.is(kStruct)) return structField(call.args[0], fieldNamed(call, type));
  if (type.is(kMap)) return valueForKey(call);
  if (!type.is(kList))
    call.mismatch("INVALID_EXTRACT_BASE_FIELD_TYPE"_class, "only an array, a map or a struct has parts");
  if (type.element().is(kStruct) && call.type(1).is(kString)) {
    const size_t index = fieldNamed(call, type.element());
    return mapElements(call.args[0],
                       [&](const ExprPtr& element, const ExprPtr&) { return structField(element, index); });
  }
  if (!call.type(1).isIntegral() && !call.type(1).is(kNull)) call.mismatch("an array's index is an integer");
  return call.call(call.ansi() ? "_get_or_fail" : "get", call.args);
}

constexpr Definition kMaps[] = {
    {"struct named_struct", "any...", resolveStruct},
    {"[]", "any, any", resolveSubscript},
    {"element_at try_element_at", "map, any", valueForKey},
    {"map", "any...", resolveMap, [](Row& r) { return checkedMap(argumentsAsItems(r).items(), r); },
     kTakesNulls},
    {"map_from_arrays", "array, array",
     [](FunctionCall& c) { return c.kernel(mapTypeOf(c, c.type(0).element(), c.type(1).element())); },
     mapFromArrays},
    {"map_from_entries", "array", resolveFromEntries, [](Row& r) { return mapFromParts(r.items(0), r); }},
    {"map_concat", "map...",
     [](FunctionCall& c) {
       const Type type = c.size() == 0 ? Type::mapOf(Type::of(kString), Type::of(kString)) : c.widen();
       return c.kernel(type);
     },
     [](Row& r) { return mapFromParts(argumentsAsItems(r).items(), r); }},
    {"map_keys", "map", [](FunctionCall& c) { return c.apply(Op::kMapKeys, Type::listOf(c.type(0).key())); }},
    {"map_values", "map",
     [](FunctionCall& c) { return c.apply(Op::kMapValues, Type::listOf(c.type(0).value())); }},
    {"map_entries", "map", [](FunctionCall& c) { return entriesOf(c.args[0]); }},
    {"map_contains_key", "map, any",
     [](FunctionCall& c) {
       if (!widerType({}, {c.type(0).key(), c.type(1)}, false))
         c.mismatch("DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES"_class, "the value is not of the keys' type");
       return c.call("array_contains", {c.call("map_keys", {c.args[0]}), c.args[1]});
     }},
    {"size cardinality", "map -> int",
     [](FunctionCall& c) { return sizeOrMinusOne(c, Op::kMapSize, c.result); }},
};

}  // namespace

Family mapFamily() { return kMaps; }

Value checkedMap(Value::Items entries, const Row& row) {
  std::map<std::reference_wrapper<const Value>, size_t, std::less<Value>> places;
  const Type& keyType = row.resultType().key();
  const bool collated = holdsCollation(keyType);
  std::list<Value> collationKeys;
  size_t kept = 0;
  for (size_t i = 0; i < entries.size(); i += 2) {
    if (entries[i].isNull()) fail(ErrorCode::kBadValue, "NULL_MAP_KEY"_class, "a map's key cannot be NULL");
    if (auto* real = std::get_if<double>(&entries[i].data)) *real += 0.0;  // makes -0.0 a plain zero
    if (kept != i) std::swap_ranges(&entries[i], &entries[i] + 2, &entries[kept]);
    const Value& key =
        collated ? collationKeys.emplace_back(collationKeyOf(entries[kept], keyType)) : entries[kept];
    const auto [first, isNew] = places.emplace(key, kept);
    if (isNew) {
      kept += 2;
    } else if (row.modes().mapKeyDedupPolicy == "last_win") {
      entries[first->second + 1] = std::move(entries[kept + 1]);
    } else {
      fail(ErrorCode::kBadValue, "DUPLICATED_MAP_KEY"_class,
           "a map has the key {} twice; set spark.sql.mapKeyDedupPolicy=LAST_WIN to keep the last",
           valueToText(entries[kept], row.resultType().key(), row.zone(), TextStyle::kDisplay));
    }
  }
  entries.resize(kept);
  return valueOf(std::move(entries));
}

Value argumentsAsItems(Row& row) {
  Value::Items items;
  for (size_t i = 0; i < row.size(); ++i) items.push_back(row.value(i));
  return valueOf(std::move(items));
}

ExprPtr entriesOf(const ExprPtr& map) {
  const Type entry = Type::structOf(
      {{.name = "key", .type = map->type.key(), .required = true},
       {.name = "value", .type = map->type.value(), .required = map->type.fields[1].required}});
  return operation(Op::kMapEntries, {map}, listWithoutNulls(entry));
}

ExprPtr structOf(const std::vector<std::pair<std::string, ExprPtr>>& fields) {
  Type type = Type::of(kStruct);
  std::vector<ExprPtr> values;
  Value::Items constants;
  for (const auto& [name, value] : fields) {
    type.fields.push_back({.name = name, .type = value->type});
    values.push_back(value);
    if (isLiteral(value)) constants.push_back(value->value);
  }
  if (constants.size() == values.size()) return literal(valueOf(std::move(constants)), std::move(type));
  return makeStruct(std::move(values), std::move(type));
}

}  // namespace sandur::dialect
