#include "dialect/functions/collation_rules.h"

#include <algorithm>
#include <map>

#include "dialect/collation_keys.h"
#include "dialect/functions/collation_ranks.h"
#include "dialect/functions/values/collator.h"

namespace sandur::dialect {
namespace {

// What becomes of a call.

// The function takes values of any type, and compares them only by operations or by other functions.
ExprPtr carryCollations(FunctionCall& call) { return call.compute(); }

ExprPtr ignoreCollations(FunctionCall& call) {
  for (ExprPtr& arg : call.args) {
    if (arg) arg = recollated(arg, withoutCollations(arg->type));
  }
  return call.compute();
}

// The result takes its collation from the first argument that has a string.
ExprPtr keepCollation(FunctionCall& call) {
  const Type source = (*std::ranges::find_if(call.args, [](const ExprPtr& arg) {
                        return holdsKind(arg->type, TypeKind::kString);
                      }))->type;
  const ExprPtr result = ignoreCollations(call);
  const bool alike = sameShape(result->type, withoutCollations(source));
  return recollated(result,
                    alike ? source : withDefaultCollation(result->type, stringsIn(source)[0]->collation));
}

ExprPtr computeOverKeys(FunctionCall& call) {
  if (call.name == "count" && !call.options.distinct) return call.compute();
  for (ExprPtr& arg : call.args) arg = collationKey(std::move(arg));
  return call.compute();
}

// The function chooses among the elements of arrays. It does so with their keys, which are then traded back.
ExprPtr chooseByKeys(FunctionCall& call) {
  if (std::ranges::count(call.args, nullptr) > 0) return call.compute();
  const bool joins = call.name == "array_union";
  const Type type = joins ? call.widen() : call.type(0);
  const ExprPtr flag = call.name == "sort_array" && call.size() == 2 ? call.args[1] : nullptr;
  if (flag) call.args.pop_back();
  return compose(call.args, [&](Operands x) {
    std::vector<ExprPtr> keys;
    for (const ExprPtr& operand : x) keys.push_back(collationKey(operand));
    if (flag) keys.push_back(flag);
    const ExprPtr chosen = call.call(call.name, std::move(keys));
    const ExprPtr elements = joins ? operation(Op::kConcatArrays, x, type) : x[0];
    if (call.name != "array_min" && call.name != "array_max")
      return kernelCall(call.context, "_elements_with_keys", {elements, chosen}, type);
    const ExprPtr one = operation(Op::kArray, {chosen}, Type::listOf(chosen->type));
    return operation(Op::kElement,
                     {kernelCall(call.context, "_elements_with_keys", {elements, one}, type), wholeNumber(1)},
                     type.element());
  });
}

ExprPtr extremeByKeys(FunctionCall& call) {
  if (std::ranges::any_of(call.args, [&](const ExprPtr& arg) {
        return !arg->type.is(TypeKind::kNull) && !holdsCollation(arg->type);
      }))
    return call.compute();
  return call.call(call.name == "least" ? "array_min" : "array_max", {call.call("array", call.args)});
}

ExprPtr collectByKeys(FunctionCall& call) {
  if (call.name == "collect_set")
    call.mismatch("DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE"_class,
                  "use array_distinct(collect_list(...)) for collated strings");
  return call.options.distinct ? call.call("array_distinct", {call.compute()}) : call.compute();
}

ExprPtr zipUncollatedKeys(FunctionCall& call) {
  if (holdsCollation(call.type(0).key()) || holdsCollation(call.type(1).key()))
    call.unsupported("with collated keys");
  return call.compute();
}

// The kernel of this name in families/collated_strings.cc.
ExprPtr collatedKernel(FunctionCall& call) {
  const Collation& collation = Collator::of(call.type(0)).collation();
  const bool searches = call.size() > 1 && call.name != "find_in_set";
  if (searches && collation.ignoresAccents && !collation.ignoresCase)
    call.mismatch("it cannot search by a collation that ignores accents but not case");
  if (call.name == "str_to_map") {
    constexpr std::string_view kSeparators[] = {",", ":"};
    while (call.size() < 3) call.args.push_back(stringLiteral(kSeparators[call.size() - 1]));
    call.result = Type::mapOf(Type::of(TypeKind::kString), Type::of(TypeKind::kString));
  }
  return kernelCall(call.context, fmt::format("_collated_{}", call.name), call.args,
                    withDefaultCollation(call.result, collation.name));
}

ExprPtr trimByCollation(FunctionCall& call) {
  return call.size() == 1 ? keepCollation(call) : collatedKernel(call);
}

ExprPtr changeCase(FunctionCall& call) {
  return Collator::of(call.type(0)).collation().kind == Collation::Kind::kBinary ? keepCollation(call)
                                                                                 : collatedKernel(call);
}

// Only the collation of the text counts, and only UTF8_LCASE is allowed.
ExprPtr matchPattern(FunctionCall& call) {
  if (!call.type(0).isCollated()) return keepCollation(call);
  if (call.type(0).collation != "UTF8_LCASE")
    call.mismatch("a pattern can match only under UTF8_BINARY and UTF8_LCASE");
  if (!call.name.ends_with("like") || call.name == "rlike" || call.name == "regexp_like") {
    call.args[1] = kernelCall(call.context, "_caseless_regex", {call.args[1]}, Type::of(TypeKind::kString));
    return keepCollation(call);
  }
  const Value escape = call.size() > 2 ? call.constant(2) : Value{};
  if (!escape.isNull() && std::ranges::any_of(escape.asString(), isAsciiLetter))
    call.unsupported("with a letter as the escape, under UTF8_LCASE,");
  for (ExprPtr& arg : call.args)
    arg = kernelCall(call.context, "_caseless_text", {arg}, Type::of(TypeKind::kString));
  return call.compute();
}

// The arguments that must have one collation.
enum class Meeting : uint8_t {
  kNone,
  kAll,
  kAllDeterminate,
  kResults,        // of CASE
  kKeysAndValues,  // each among themselves
};

struct CollationRule {
  Resolver compute;
  Meeting meeting;
  std::string_view functions;
};

constexpr CollationRule kCollationRules[] = {
    {carryCollations, Meeting::kAllDeterminate, "= == != <> < <= > >= <=> equal_null in"},
    {carryCollations, Meeting::kAll,
     "if coalesce ifnull nvl nullif array array_append array_prepend array_insert lag lead map_contains_key"},
    {carryCollations, Meeting::kResults, "when"},
    {carryCollations, Meeting::kKeysAndValues, "map"},
    {carryCollations, Meeting::kNone,
     "collate collation typeof isnull isnotnull nvl2 nullifzero zeroifnull decode struct named_struct [] get "
     "_get_or_fail between "
     "element_at "
     "try_element_at size cardinality array_size array_repeat array_compact slice flatten arrays_zip shuffle "
     "map_from_arrays map_from_entries map_concat map_keys map_values map_entries transform filter exists "
     "forall "
     "aggregate reduce zip_with transform_keys transform_values map_filter explode explode_outer posexplode "
     "posexplode_outer inline inline_outer stack min max min_by max_by first first_value last last_value "
     "any_value "
     "nth_value rank dense_rank percent_rank mode _ordered_mode listagg string_agg _ordered_listagg"},
    {carryCollations, Meeting::kNone, "hll_sketch_agg theta_sketch_agg"},
    {zipUncollatedKeys, Meeting::kNone, "map_zip_with"},
    {collectByKeys, Meeting::kNone, "collect_list array_agg collect_set"},
    {extremeByKeys, Meeting::kAll, "greatest least"},
    {computeOverKeys, Meeting::kAll, "array_contains array_position arrays_overlap"},
    {computeOverKeys, Meeting::kNone, "count approx_count_distinct"},
    {chooseByKeys, Meeting::kAll, "array_union array_intersect array_except array_remove"},
    {chooseByKeys, Meeting::kNone, "array_distinct array_min array_max sort_array array_sort"},

    {collatedKernel, Meeting::kAllDeterminate,
     "contains startswith endswith instr locate position find_in_set replace substring_index translate"},
    {collatedKernel, Meeting::kAll, "split_part str_to_map"},
    {trimByCollation, Meeting::kAllDeterminate, "trim ltrim rtrim btrim"},
    {changeCase, Meeting::kAllDeterminate, "upper ucase lower lcase initcap"},
    {matchPattern, Meeting::kAll, "regexp_replace"},
    {matchPattern, Meeting::kNone,
     "like ilike rlike regexp regexp_like regexp_extract regexp_extract_all regexp_substr regexp_count "
     "regexp_instr split"},
    {keepCollation, Meeting::kAll,
     "concat || concat_ws array_join elt lpad rpad overlay mask levenshtein to_number try_to_number"},
    {keepCollation, Meeting::kNone,
     "substring substr left right repeat reverse format_string printf sentences conv make_valid_utf8 "
     "validate_utf8 "
     "try_validate_utf8 json_tuple hex"},

    {ignoreCollations, Meeting::kNone,
     "boolean tinyint smallint int bigint float double decimal date timestamp time string binary + - * / % "
     "div mod pmod "
     "try_add try_subtract try_multiply try_divide try_mod negative positive length len char_length "
     "character_length "
     "octet_length bit_length ascii soundex luhn_check quote is_valid_utf8 unhex unbase64 encode "
     "to_binary "
     "try_to_binary to_char to_varchar format_number url_encode url_decode try_url_decode parse_url "
     "try_parse_url hash "
     "xxhash64 aes_encrypt aes_decrypt try_aes_decrypt raise_error assert_true date_format from_unixtime "
     "unix_timestamp "
     "to_unix_timestamp to_date try_to_date to_timestamp try_to_timestamp to_timestamp_ltz to_timestamp_ntz "
     "to_time "
     "try_to_time trunc date_trunc time_trunc time_diff next_day extract date_part datepart date_add dateadd "
     "date_sub "
     "date_diff datediff timestampadd timestampdiff from_utc_timestamp to_utc_timestamp convert_timezone "
     "make_timestamp "
     "make_timestamp_ltz try_make_timestamp try_make_timestamp_ltz _duration get_json_object "
     "json_array_length "
     "json_object_keys from_json to_json schema_of_json from_csv to_csv schema_of_csv from_xml to_xml "
     "schema_of_xml "
     "from_avro to_avro schema_of_avro parse_json try_parse_json variant_get try_variant_get "
     "to_variant_object xpath "
     "xpath_boolean xpath_short xpath_int xpath_long xpath_float xpath_double xpath_number xpath_string"},
};

const CollationRule* collationRuleOf(std::string_view function) {
  static const auto rules = [] {
    std::map<std::string, const CollationRule*, std::less<>> byName;
    for (const CollationRule& rule : kCollationRules) {
      for (std::string& name : split(rule.functions, ' ')) byName[std::move(name)] = &rule;
    }
    return byName;
  }();
  const auto found = rules.find(function);
  return found == rules.end() ? nullptr : found->second;
}

bool isCollatedArgument(const ExprPtr& arg) { return arg && holdsCollation(arg->type); }

// The ranks of a struct are those of its fields, also where it is one literal.
ExprPtr rankedAsStruct(const ExprPtr& result, const std::vector<ExprPtr>& args, size_t step) {
  std::vector<CollationRank> ranks;
  for (size_t i = step - 1; i < args.size(); i += step)
    std::ranges::copy(ranksOf(args[i]), std::back_inserter(ranks));
  return withRanks(result, std::move(ranks));
}

}  // namespace

bool involvesCollations(const FunctionCall& call) {
  return std::ranges::any_of(
      call.args, [](const ExprPtr& arg) { return isCollatedArgument(arg) || (arg && !arg->ranks.empty()); });
}

void unifyArguments(std::string_view function, std::vector<ExprPtr>& arguments) {
  const CollationRule* rule = collationRuleOf(function);
  if (rule == nullptr || rule->meeting == Meeting::kNone) return;
  std::vector<ExprPtr*> groups[2];
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool isCondition = rule->meeting == Meeting::kResults && i % 2 == 0 && i + 1 < arguments.size();
    if (arguments[i] && !isCondition)
      groups[rule->meeting == Meeting::kKeysAndValues ? i % 2 : 0].push_back(&arguments[i]);
  }
  for (const auto& group : groups) unifyCollations(group);
}

ExprPtr computeWithCollations(FunctionCall& call) {
  unifyArguments(call.name, call.args);
  const std::vector<ExprPtr> args = call.args;
  const CollationRule* rule = collationRuleOf(call.name);
  for (const ExprPtr& arg : args) {
    if (!isCollatedArgument(arg)) continue;
    if (rule == nullptr) call.unsupported("of " + sqlTypeName(arg->type));
    const auto isIndeterminate = [](const Type* type) { return type->collation == kIndeterminateCollation; };
    if (rule->meeting == Meeting::kAllDeterminate &&
        std::ranges::any_of(stringsIn(arg->type), isIndeterminate)) {
      call.mismatch("INDETERMINATE_COLLATION_IN_EXPRESSION"_class,
                    "the strings come from columns with different collations. Choose one with COLLATE");
    }
  }
  // The signature may have named the type of an argument that has another collation by now.
  if (holdsKind(call.result, TypeKind::kString) &&
      sameShape(withoutCollations(call.result), withoutCollations(call.type(0))))
    call.result =
        rule != nullptr && rule->compute == carryCollations ? call.type(0) : withoutCollations(call.result);
  ExprPtr result = std::ranges::any_of(args, isCollatedArgument) ? rule->compute(call) : call.compute();
  if (call.name == "collate") return result;
  if (call.name.ends_with("struct")) return rankedAsStruct(result, args, call.name == "struct" ? 1 : 2);
  return rankedAsResult(result, args);
}

ExprPtr writtenLiteral(const FunctionContext& context, const Value& value, const Type& type) {
  return literal(
      value, context.defaultCollation.empty() ? type : withDefaultCollation(type, context.defaultCollation));
}

ExprPtr writtenCast(const FunctionContext& context, const ExprPtr& input, const Type& type, bool tries) {
  const Type target = withDefaultCollation(type, context.defaultCollation);
  ExprPtr result = tries ? tryCastTo(context, input, target) : castTo(context, input, target);
  if (!holdsCollation(target) && !holdsCollation(input->type) && input->ranks.empty()) return result;
  return withRank(
      result, holdsKind(input->type, TypeKind::kString) ? CollationRank::kImplicit : CollationRank::kDefault);
}

ExprPtr writtenCall(const FunctionContext& context, std::string_view function, ExprPtr result) {
  if (context.defaultCollation.empty() || !result->type.is(TypeKind::kString)) return result;
  const CollationRule* rule = collationRuleOf(function);
  const bool makesItsOwn =
      rule == nullptr || rule->compute == ignoreCollations || function == "typeof" || function == "collation";
  if (!makesItsOwn) return result;
  const Type type = withDefaultCollation(result->type, context.defaultCollation);
  return withRank(recollated(std::move(result), type), CollationRank::kImplicit);
}

}  // namespace sandur::dialect
