// Making variants, and taking them apart.
#include "dialect/functions/families/accumulation.h"
#include "dialect/functions/families/records.h"
#include "dialect/functions/values/variant_builder.h"
#include "dialect/functions/values/variant_casts.h"
#include "dialect/functions/values/variant_json.h"
#include "dialect/functions/values/variant_schema.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

Variant variantIn(const Row& row) { return {row.partText(0, 0), row.partText(0, 1)}; }

// $.a['b c'][0]
class VariantPath {
 public:
  explicit VariantPath(std::string_view path) {
    std::string_view rest = path;
    const auto require = [&](bool valid) {
      if (!valid) fail("INVALID_VARIANT_GET_PATH"_class, "'{}' is no path such as $.a['b c'][0]", path);
    };
    const auto takeUpTo = [&](size_t skipped, size_t end) {
      const std::string_view part = rest.substr(skipped, end - skipped);
      rest.remove_prefix(skipped + part.size());
      return part;
    };
    const auto drop = [&](std::string_view mark) {
      require(rest.starts_with(mark));
      rest.remove_prefix(mark.size());
    };
    for (drop("$"); !rest.empty();) {
      Step& step = steps_.emplace_back();
      if (rest.starts_with('.')) {
        step.key = takeUpTo(1, rest.find_first_of(".[", 1));
        require(!step.key.empty());
      } else if (rest.starts_with("['") || rest.starts_with("[\"")) {
        const char quote = rest[1];
        step.key = takeUpTo(2, rest.find(quote, 2));
        drop(std::string{quote, ']'});
      } else {
        drop("[");
        step.index = parseNumber<uint32_t>(takeUpTo(0, rest.find(']')));
        require(step.index.has_value());
        drop("]");
      }
    }
  }

  std::optional<Variant> find(const Variant& whole) const {
    std::optional<Variant> found = whole;
    for (const Step& step : steps_) {
      if (found) found = step.index ? found->element(*step.index) : found->field(step.key);
    }
    return found;
  }

 private:
  struct Step {
    std::string key;
    std::optional<uint32_t> index;
  };
  std::vector<Step> steps_;
};

// As in Spark, what follows the first value is not looked at.
template <bool kStrict>
Value parseJsonAsVariant(Row& row) {
  try {
    JsonTokens tokens(row.text(0), {.singleQuotes = false, .controlCharacters = false});
    tokens.next();
    return readVariant(tokens, row.modes().lastVariantKeyWins);
  } catch (const MalformedJson&) {
    if (!kStrict) return {};
    fail("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION"_class,
         "'{:.200}' is not JSON, or repeats a key; try_parse_json gives NULL for it", row.text(0));
  } catch (const Error&) {
    if (kStrict) throw;
    return {};
  }
}

template <bool kStrict>
Value variantAtPath(Row& row) {
  const auto found = row.prepared<VariantPath>(1).find(variantIn(row));
  return found ? castVariant(*found, row.resultType(), row.zone(), kStrict) : Value{};
}

void requireVariantHolds(const FunctionCall& call, const Type& type, bool fits = true) {
  if (fits && variantHolds(type, true)) return;
  call.mismatch("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION"_class,
                fmt::format("it does not convert between a variant and {}", sqlTypeName(type)));
}

ExprPtr resolveVariantGet(FunctionCall& call) {
  const Type type = call.size() > 2 ? typeArgument(call, 2) : Type::of(kVariant);
  requireVariantHolds(call, type);
  call.args.resize(2);
  return call.kernel(type);
}

ExprPtr resolveColon(FunctionCall& call) {
  if (!call.type(0).is(kVariant)) {
    fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE"_class,
         "A path after a colon needs a variant, not {}; parse_json makes one", sqlTypeName(call.type(0)));
  }
  return call.call("variant_get", {call.args[0], call.args[1]});
}

ExprPtr resolveToVariantObject(FunctionCall& call) {
  requireVariantHolds(call, call.type(0), call.type(0).isNested());
  return call.kernel(call.result);
}

ExprPtr resolveVariantExplode(FunctionCall& call) {
  return call.kernel(Type::listOf(Type::structOf({{.name = "pos", .type = Type::of(kInt)},
                                                  {.name = "key", .type = Type::of(kString)},
                                                  {.name = "value", .type = Type::of(kVariant)}})));
}

Value variantMembers(Row& row) {
  const Variant variant = variantIn(row);
  if (!variant.isContainer()) return {};
  Value::Items rows;
  variant.forEach([&](std::string_view key, const Variant& member) {
    rows.push_back(Value::ofItems(
        {valueOf(rows.size()), variant.kind() == kStruct ? valueOf(key) : Value{}, variantOf(member)}));
  });
  return valueOf(std::move(rows));
}

constexpr Definition kVariants[] = {
    {"parse_json", "=string -> variant", parseJsonAsVariant<true>},
    {"try_parse_json", "=string -> variant", parseJsonAsVariant<false>},
    {"variant_get", "variant, =string, any?", resolveVariantGet, variantAtPath<true>},
    {"try_variant_get", "variant, =string, any?", resolveVariantGet, variantAtPath<false>},
    {":", "any, string, string?", resolveColon},
    {"is_variant_null", "variant -> boolean",
     [](Row& r) { return valueOf(!r.isNull(0) && variantIn(r).kind() == kNull); }, kTakesNulls},
    {"schema_of_variant", "variant -> string", [](Row& r) { return valueOf(schemaOfVariant(variantIn(r))); }},
    {"to_variant_object", "any -> variant", resolveToVariantObject,
     [](Row& r) { return variantOf(r.value(0), r.type(0)); }},
};

constexpr Definition kVariantAggregates[] = {
    {"schema_of_variant_agg", "variant -> string",
     [](FunctionCall& c) { return accumulate(c, Accumulation::kVariantSchema); }},
};

constexpr Definition kVariantGenerators[] = {
    {"variant_explode variant_explode_outer", "variant", resolveVariantExplode, variantMembers},
};

}  // namespace

Family variantFamily() { return kVariants; }
Family variantAggregateFamily() { return kVariantAggregates; }
Family variantGeneratorFamily() { return kVariantGenerators; }

}  // namespace sandur::dialect
