// What the session knows, random values, and errors on request.
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "engine/dialect/functions/definition.h"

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

ExprPtr randomValue(const FunctionCall& call, std::string code) {
  if (call.size() > (call.name == "shuffle" ? 1 : 0)) {
    fail(ErrorCode::kUnsupported,
         "`{}` with a seed is not supported, since its values depend on how Spark splits the rows; leave the "
         "seed out",
         call.name);
  }
  Expr expr = *call.code(std::move(code), call.result);
  expr.deterministic = false;
  return std::make_shared<const Expr>(std::move(expr));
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
    {"current_user user", "", currentUser},
    {"version", "", [](FunctionCall&) { return stringLiteral(kSparkRelease); }},
    {"typeof", "any", [](FunctionCall& c) { return stringLiteral(sqlTypeName(c.type(0))); }},
    {"rand random", "any? -> double", [](FunctionCall& c) { return randomValue(c, "random()"); }},
    {"randn", "any? -> double",
     [](FunctionCall& c) {
       return randomValue(c, "sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())");
     }},
    {"uuid", "-> string", [](FunctionCall& c) { return randomValue(c, "uuid()"); }},
    {"shuffle", "array, any? -> $1",
     [](FunctionCall& c) {
       return randomValue(c, "list_select($1, list_grade_up(list_transform($1, lambda x: random())))");
     }},
    {"raise_error", "string",
     [](Row& r) -> Value { fail(ErrorCode::kBadValue, "{}", r.isNull(0) ? "raise_error" : r.text(0)); },
     kTakesNulls},
    {"assert_true", "boolean, string?", resolveAssert},
};

}  // namespace

Family sessionFamily() { return kSession; }

}  // namespace sandur::dialect
