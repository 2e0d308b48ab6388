// What the session knows, random values, and errors on request.
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "dialect/draws.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/values/poisson_counts.h"
#include "dialect/functions/values/random_numbers.h"

namespace sandur::dialect {
namespace {

// The release of Spark whose answers these are, and its revision.
constexpr std::string_view kSparkRelease = "3.5.5 7c29c664cdc9321205a98a14858aaf8daaa19db2";

ExprPtr currentUser(FunctionCall& call) {
  if (const char* name = std::getenv("SPARK_USER")) return stringLiteral(name);
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> text{};
  getpwuid_r(getuid(), &entry, text.data(), text.size(), &found);
  if (found == nullptr) call.unsupported("for an account without a name; set SPARK_USER");
  return stringLiteral(found->pw_name);
}

ExprPtr startTime(FunctionCall& call) {
  return castTo(call.context, literal(valueOf(call.context.startMicros), Type::of(TypeKind::kTimestampTz)),
                call.result);
}

template <Op kDraw>
ExprPtr resolveDraw(FunctionCall& call) {
  Value seed;
  if (const size_t last = kDraw == Op::kShuffle ? 1 : 0; call.size() > last) {
    if (!call.type(last).isIntegral() && !call.type(last).is(TypeKind::kNull))
      call.mismatch("the seed must be an integer");
    seed = call.constant(last);
    if (seed.isNull()) seed = valueOf(0);
    call.args.pop_back();
  }
  return drawOf(kDraw, call.args, call.result, std::move(seed));
}

Value permutation(Row& row) {
  Value::Items places;
  for (const int64_t place : permutationOf(row.integer(0), row.integer(1))) places.push_back(valueOf(place));
  return valueOf(std::move(places));
}

ExprPtr resolveAssert(FunctionCall& call) {
  const ExprPtr message =
      call.size() > 1 ? call.args[1] : stringLiteral("the condition of assert_true is not true");
  return call.call("if", {call.args[0], literal({}, {}), call.call("raise_error", {message})});
}

constexpr Definition kSession[] = {
    {"now current_timestamp", "-> timestamp", startTime},
    {"localtimestamp", "-> ntz", startTime},
    {"current_date curdate", "-> date", startTime},
    {"current_timezone", "", [](FunctionCall& c) { return stringLiteral(c.context.timeZone); }},
    {"current_catalog", "", [](FunctionCall& c) { return stringLiteral(c.context.currentCatalog); }},
    {"current_database current_schema", "",
     [](FunctionCall& c) { return stringLiteral(c.context.currentNamespace); }},
    {"current_user user session_user", "", currentUser},
    {"version", "", [](FunctionCall&) { return stringLiteral(kSparkRelease); }},
    {"spark_partition_id", "",
     [](FunctionCall&) { return computedLiteral(valueOf(0), Type::of(TypeKind::kInt)); }},
    {"typeof", "any", [](FunctionCall& c) { return stringLiteral(sqlTypeName(c.type(0))); }},
    {"rand random", "any? -> double", resolveDraw<Op::kRandomUniform>},
    {"randn", "any? -> double", resolveDraw<Op::kRandomNormal>},
    {"uuid", "any? -> string", resolveDraw<Op::kRandomUuid>},
    {"shuffle", "array, any? -> $1", resolveDraw<Op::kShuffle>},
    // What draws.cc makes of those with a seed.
    {"_nth_uniform", "string, bigint -> double",
     [](Row& r) { return valueOf(r.prepared<SparkRandom>(0).uniformAt(r.integer(1))); }},
    {"_nth_normal", "string, bigint -> double",
     [](Row& r) { return valueOf(r.prepared<SparkRandom>(0).normalAt(r.integer(1))); }},
    {"_nth_bits", "string, bigint, bigint -> bigint",
     [](Row& r) { return valueOf(r.prepared<RandomBits>(0).at(r.integer(1), r.integer(2))); }},
    {"_next_bits", "string, bigint, bigint -> bigint",
     [](Row& r) { return valueOf(r.prepared<RandomBits>(0).nextAt(r.integer(1), r.integer(2))); }},
    {"_uniform_of", "bigint -> double", [](Row& r) { return valueOf(uniformOf(r.integer(0))); }},
    {"_normal_of", "bigint -> double", [](Row& r) { return valueOf(normalOf(r.integer(0))); }},
    {"_uuid_of", "bigint, bigint -> string",
     [](Row& r) { return valueOf(uuidOf(r.integer(0), r.integer(1))); }},
    {"_nth_copies", "string, bigint, double",
     [](Row& r) {
       return valueOf(Value::Items(r.prepared<PoissonCounts>(0).at(r.integer(1), r.real(2)), valueOf(true)));
     }},
    {"_permutation_of", "bigint, bigint", permutation},
    // A class, and a message.
    {"_refuse", "string, string",
     [](Row& r) -> Value { fail(ErrorCode::kBadValue, ErrorClass{r.text(0)}, "{}", r.text(1)); }},
    {"raise_error", "string",
     [](Row& r) -> Value { fail(ErrorCode::kBadValue, "{}", r.isNull(0) ? "raise_error" : r.text(0)); },
     kTakesNulls},
    {"assert_true", "boolean, string?", resolveAssert},
};

}  // namespace

Family sessionFamily() { return kSession; }

}  // namespace sandur::dialect
