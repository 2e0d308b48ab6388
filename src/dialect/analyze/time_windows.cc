#include "dialect/analyze/time_windows.h"

#include "base/error.h"
#include "dialect/analyze/expressions.h"
#include "dialect/functions/casts.h"
#include "dialect/operations.h"
#include "dialect/walk.h"
#include "sql/parser.h"

namespace sandur::dialect {
namespace {

constexpr int64_t kMaxOverlappingWindows = 10'000;

struct TimeWindow {
  ExprPtr time;
  int64_t duration = 0;  // in microseconds, as are the others
  int64_t slide = 0;
  int64_t start = 0;
};

ExprPtr longOf(int64_t value) { return literal(Value::ofInt(value), Type::of(TypeKind::kLong)); }

void findCalls(const sql::ExprPtr& expr, std::vector<const sql::Expr*>& calls) {
  const std::string_view function =
      expr->kind == sql::Expr::Kind::kCall ? std::string_view(expr->name[0]) : "";
  if (function == "window") calls.push_back(expr.get());
  // Said now, or the select list would fail first on the column of this name.
  if (function == "session_window") {
    sql::failAt(ErrorCode::kUnsupported, expr->position, "The function `session_window` is not supported");
  }
  for (const sql::ExprPtr& arg : expr->args) findCalls(arg, calls);
}

int64_t microsOf(const sql::Expr& arg, const Environment& environment) {
  const ExprPtr written = resolveConstant(arg, environment, "A duration of window()");
  if (!written->value.isNull() && written->type.isIntegral()) return written->value.asInt();
  try {
    if (!written->value.isNull() && written->type.is(TypeKind::kString)) {
      const std::string text = toLower(trim(written->value.asString()));
      const sql::ExprPtr interval =
          sql::parseExpression(text.starts_with("interval") ? text : "interval " + text);
      if (interval->kind == sql::Expr::Kind::kLiteral && interval->type.is(TypeKind::kDayTimeInterval)) {
        return interval->value.asInt();
      }
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kSyntax) throw;
  }
  sql::failAt(ErrorCode::kAnalysis, arg.position,
              "A duration of window() must be a text such as '5 minutes', without months or years");
}

TimeWindow resolveTimeWindow(const sql::Expr& call, const Source& source, const Environment& environment) {
  const auto& args = call.args;
  if (args.size() < 2 || args.size() > 4) fail(ErrorCode::kAnalysis, "window() takes 2 to 4 arguments");
  TimeWindow window{resolveExpr(*args[0], {environment, source.columns, "window()"}),
                    microsOf(*args[1], environment)};
  window.slide = args.size() > 2 ? microsOf(*args[2], environment) : window.duration;
  window.start = args.size() > 3 ? microsOf(*args[3], environment) : 0;
  if (window.slide <= 0 || window.slide > window.duration || window.start >= window.slide ||
      window.start <= -window.slide) {
    fail(ErrorCode::kAnalysis,
         "window() needs a positive slide that is at most its duration, and longer than its start");
  }
  if (window.duration / window.slide > kMaxOverlappingWindows) {
    fail(ErrorCode::kLimit, "window() would put each row into more than {} windows", kMaxOverlappingWindows);
  }
  const Type& type = window.time->type;
  if (type.is(TypeKind::kString) || type.is(TypeKind::kDate)) {
    window.time = castTo(environment.functions(), window.time, Type::of(TypeKind::kTimestampTz));
  } else if (!type.is(TypeKind::kTimestampTz) && !type.is(TypeKind::kTimestampNtz)) {
    fail(ErrorCode::kAnalysis, "window() takes a timestamp, not {}", sqlTypeName(type));
  }
  return window;
}

Source applyTimeWindow(Source source, const TimeWindow& window) {
  const Type number = Type::of(TypeKind::kLong);
  // How far a window starts before the last one that holds the row.
  std::vector<std::vector<ExprPtr>> leads;
  for (int64_t i = 0; i <= (window.duration - 1) / window.slide; ++i)
    leads.push_back({longOf(i * window.slide)});
  ExprPtr lead = leads[0][0];
  if (leads.size() > 1) {
    const PlanPtr rows = values({{.type = number}}, std::move(leads));
    lead = columnRef(rows->output[0]);
    source.plan = joinPlans(JoinKind::kInner, source.plan, rows, nullptr);
  }
  const ExprPtr time = operation(Op::kToEpochMicros, {window.time}, number);
  const ExprPtr start = compose({time, lead}, [&](Operands x) {
    const auto of = [&](Op op, const ExprPtr& a, const ExprPtr& b) { return operation(op, {a, b}, number); };
    const ExprPtr slide = longOf(window.slide);
    const ExprPtr rest = of(Op::kRemainder, of(Op::kSubtract, x[0], longOf(window.start)), slide);
    const ExprPtr sinceLastStart = of(Op::kRemainder, of(Op::kAdd, rest, slide), slide);
    return of(Op::kSubtract, of(Op::kSubtract, x[0], sinceLastStart), x[1]);
  });
  const ExprPtr end = operation(Op::kAdd, {start, longOf(window.duration)}, number);
  source.plan = filter(source.plan, testOf(Op::kLess, {time, end}));

  const Type& type = window.time->type;
  const ExprPtr span = makeStruct(
      {operation(Op::kFromEpochMicros, {start}, type), operation(Op::kFromEpochMicros, {end}, type)},
      Type::structOf({{.name = "start", .type = type}, {.name = "end", .type = type}}));
  source.columns.push_back({{newColumnId(), "window", span->type, true}});
  source.plan = extend(source.plan, {source.columns.back()}, {span});
  return source;
}

}  // namespace

Source withTimeWindow(Source source, const sql::Select& select, const Environment& environment) {
  std::vector<const sql::Expr*> calls;
  for (const sql::ExprPtr& item : select.items) findCalls(item, calls);
  if (select.groupBy) {
    for (const sql::ExprPtr& key : select.groupBy->keys) findCalls(key, calls);
  }
  std::optional<TimeWindow> window;
  for (const sql::Expr* call : calls) {
    withPosition(call->position, [&] {
      const TimeWindow next = resolveTimeWindow(*call, source, environment);
      if (window &&
          !(sameExpr(window->time, next.time) && std::tie(window->duration, window->slide, window->start) ==
                                                     std::tie(next.duration, next.slide, next.start))) {
        fail(ErrorCode::kAnalysis, "One SELECT cannot have different calls of window()");
      }
      window = next;
    });
  }
  return window ? applyTimeWindow(std::move(source), *window) : source;
}

ExprPtr resolveTimeWindow(const sql::Expr& call, const Scope& scope) {
  const bool prepared = scope.clause == "the select list" || scope.clause == "GROUP BY";
  if (!prepared || scope.columns.empty() || !scope.columns.back().hidden ||
      scope.columns.back().name != "window") {
    sql::failAt(ErrorCode::kUnsupported, call.position,
                "window() is supported only in the select list and GROUP BY");
  }
  return columnRef(scope.columns.back());
}

}  // namespace sandur::dialect
