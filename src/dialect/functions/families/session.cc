// What the session knows, random values, and errors on request.
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "dialect/draws.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/values/poisson_counts.h"
#include "dialect/functions/values/random_numbers.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

// The release of Spark whose answers these are, and its revision.
constexpr std::string_view kSparkRelease = "4.1.1 c0690c763bafabd08e7079d1137fa0a769a05bae";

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

// NULL if the call has no argument at `index`.
Value seedAt(const FunctionCall& call, size_t index) {
  if (index >= call.size()) return {};
  if (!call.type(index).isIntegral() && !call.type(index).is(TypeKind::kNull))
    call.mismatch("the seed must be an integer");
  const Value seed = call.constant(index);
  return seed.isNull() ? valueOf(0) : seed;
}

template <Op kDraw>
ExprPtr resolveDraw(FunctionCall& call) {
  const size_t operands = kDraw == Op::kShuffle ? 1 : 0;
  Value seed = seedAt(call, operands);
  call.args.resize(operands);
  return drawOf(kDraw, call.args, call.result, std::move(seed));
}

Type uniformType(const Type& a, const Type& b) {
  if (a.isFloating() || b.isFloating())
    return Type::of(a.is(TypeKind::kDouble) || b.is(TypeKind::kDouble) ? TypeKind::kDouble
                                                                       : TypeKind::kFloat);
  if (a.kind != b.kind) return a.kind > b.kind ? a : b;
  return a.scale >= b.scale && a.precision - a.scale >= b.precision - b.scale ? a : b;
}

ExprPtr resolveUniform(FunctionCall& call) {
  const Type type = uniformType(call.type(0), call.type(1));
  const Type real = Type::of(TypeKind::kDouble);
  const ExprPtr share = drawOf(Op::kRandomUniform, {}, real, seedAt(call, 2));
  for (size_t i = 0; i < 2; ++i) {
    call.cast(i, real);
    call.args[i] = literal(call.constant(i), real);
  }
  const ExprPtr width = call.call("-", {call.args[1], call.args[0]});
  return castTo(call.context, call.call("+", {call.args[0], call.call("*", {width, share})}), type);
}

ExprPtr resolveRandomText(FunctionCall& call) {
  Value seed = seedAt(call, 1);
  const Value written = call.constant(0);
  const int64_t length = written.isNull() ? 0 : written.asInt();
  if (length < 0) {
    fail(ErrorCode::kBadValue, "INVALID_PARAMETER_VALUE.LENGTH"_class,
         "randstr takes a length from 0 up, not {}", length);
  }
  checkResultSize(length);
  if (!seed.isNull()) return drawOf(Op::kRandomText, {intLiteral(length)}, call.result, std::move(seed));
  return kernelCall({}, "_text_of", {drawOf(Op::kRandomUuid, {}, call.result, {}), intLiteral(length)},
                    call.result);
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

ExprPtr resolveUnwrap(FunctionCall& call) {
  if (!call.type(0).userType) call.mismatch("it takes a value of a user-defined type");
  auto stored = std::make_shared<Expr>(*call.args[0]);
  stored->type.userType = nullptr;
  return stored;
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
    {"unwrap_udt", "any", resolveUnwrap},
    {"rand random", "any? -> double", resolveDraw<Op::kRandomUniform>},
    {"randn", "any? -> double", resolveDraw<Op::kRandomNormal>},
    {"uuid", "any? -> string", resolveDraw<Op::kRandomUuid>},
    {"uniform", "=numeric, =numeric, any?", resolveUniform},
    {"randstr", "int, any? -> string", resolveRandomText},
    {"shuffle", "array, any? -> $1", resolveDraw<Op::kShuffle>},
    // What draws.cc makes of those with a seed.
    {"_nth_uniform", "string, bigint -> double",
     [](Row& r) { return valueOf(r.prepared<SparkRandom>(0).uniformAt(r.integer(1))); }},
    {"_nth_normal", "string, bigint -> double",
     [](Row& r) { return valueOf(r.prepared<SparkRandom>(0).normalAt(r.integer(1))); }},
    {"_nth_text", "string, bigint, int -> string",
     [](Row& r) { return valueOf(r.prepared<SparkRandom>(0).textAt(r.integer(1), r.integer(2))); }},
    {"_text_of", "string, int -> string",
     [](Row& r) { return valueOf(randomTextOf(r.text(0), r.integer(1))); }},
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
     [](Row& r) -> Value {
       fail(ErrorCode::kBadValue, "USER_RAISED_EXCEPTION"_class, "{}",
            r.isNull(0) ? "raise_error" : r.text(0));
     },
     kTakesNulls},
    {"assert_true", "boolean, string?", resolveAssert},
};

}  // namespace

Family sessionFamily() { return kSession; }

}  // namespace sandur::dialect
