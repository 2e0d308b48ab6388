#include "serve/connect/plan/nullability.h"

#include <algorithm>

#include "dialect/analyze/scope.h"
#include "dialect/functions/kernel.h"
#include "dialect/operations.h"

namespace sandur::connect {
namespace {

// What a value that is never NULL is. That decides whether a cast of it, written or implicit, can be NULL.
enum class Certain : uint8_t { kNo, kWhole, kReal, kText, kTruth, kOther };

Certain certainOf(const Type& type) {
  if (type.isIntegral()) return Certain::kWhole;
  if (type.isFloating()) return Certain::kReal;
  if (type.is(TypeKind::kBoolean)) return Certain::kTruth;
  return type.is(TypeKind::kString) ? Certain::kText : Certain::kOther;
}

bool isListed(std::string_view name, std::string_view names) {
  return fmt::format(" {} ", names).find(fmt::format(" {} ", name)) != std::string::npos;
}

Certain certainCall(const std::string& name, const std::vector<Certain>& args) {
  using enum Certain;
  if (isListed(name,
               "count count_if approx_count_distinct row_number rank dense_rank ntile size hash xxhash64 "
               "monotonically_increasing_id spark_partition_id"))
    return kWhole;
  if (isListed(name, "rand random randn percent_rank cume_dist")) return kReal;
  if (isListed(name, "isnull isnotnull isnan <=>")) return kTruth;
  if (isListed(name, "uuid input_file_name")) return kText;
  if (isListed(name,
               "array map struct named_struct collect_list collect_set now current_timestamp current_date"))
    return kOther;
  if (args.empty()) return kNo;
  const auto count = [&](Certain kind) { return static_cast<size_t>(std::ranges::count(args, kind)); };
  const bool numbers = count(kWhole) + count(kReal) == args.size();
  const bool texts = count(kText) == args.size();
  if (numbers && isListed(name, "+ - * negative abs")) return count(kReal) > 0 ? kReal : kWhole;
  if ((numbers || texts) && isListed(name, "= < <= > >=")) return kTruth;
  if (count(kTruth) == args.size() && isListed(name, "and or not")) return kTruth;
  if (texts && isListed(name, "upper lower trim concat")) return kText;
  if (name == "concat_ws" && args[0] == kText) return kText;
  return name == "coalesce" && count(kNo) < args.size() ? kOther : kNo;
}

Certain certainty(const sql::Expr& expr, const Columns& scope, const std::set<dialect::ColumnId>& neverNull) {
  using enum Certain;
  using Kind = sql::Expr::Kind;
  std::vector<Certain> args;
  if (expr.kind == Kind::kLambda) return kNo;
  for (const sql::ExprPtr& arg : expr.args) args.push_back(certainty(*arg, scope, neverNull));
  switch (expr.kind) {
    case Kind::kLiteral: return expr.value.isNull() ? kNo : certainOf(expr.type);
    case Kind::kAlias: return args[0];
    case Kind::kCall: return expr.name.size() == 1 ? certainCall(expr.name[0], args) : kNo;
    case Kind::kName: {
      const auto* column = dialect::findColumn(scope, expr.name, {});
      return column != nullptr && neverNull.contains(column->id) ? certainOf(column->type) : kNo;
    }
    case Kind::kCast: {
      const Certain to = certainOf(expr.type);
      const bool safe = to == kText || (to == args[0] && to != kOther) || (args[0] == kWhole && to == kReal);
      return args[0] != kNo && safe ? to : kNo;
    }
    case Kind::kCase:
      for (size_t i = 1; i < args.size(); i += 2) {
        if (args[i] == kNo) return kNo;
      }
      return args.size() % 2 == 1 && args.back() != kNo ? kOther : kNo;
    default: return kNo;
  }
}

Nullability nullabilityOfValue(const dialect::Expr& value, const dialect::Plan* input) {
  if (value.kind == dialect::Expr::Kind::kColumn && input != nullptr)
    return nullabilityOf(*input, value.column);
  const bool isValue = dialect::isWrittenLiteral(value) && !value.value.isNull();
  return isValue || value.is(dialect::Op::kCount) || value.is(dialect::Op::kCountRows)
             ? Nullability::kNeverNull
             : Nullability::kUnknown;
}

bool addsNullsTo(const dialect::Plan& join, size_t side) {
  using enum dialect::JoinKind;
  return join.join == kFull || join.join == (side == 0 ? kRight : kLeft);
}

}  // namespace

Nullability nullabilityOf(const dialect::Plan& plan, dialect::ColumnId column) {
  using enum Nullability;
  using Kind = dialect::Plan::Kind;
  const size_t at = std::ranges::find(plan.output, column, &dialect::Column::id) - plan.output.begin();
  if (at == plan.output.size()) return kUnknown;
  const auto inAll = [](const auto& parts, const auto& nullabilityIn) {
    const auto isCertain = [&](const auto& part) { return nullabilityIn(part) == kNeverNull; };
    return !parts.empty() && std::ranges::all_of(parts, isCertain) ? kNeverNull : kUnknown;
  };
  switch (plan.kind) {
    case Kind::kRange: return kNeverNull;
    case Kind::kScan:
      if (at >= plan.relation->columns.size()) return kUnknown;
      return plan.relation->columns[at].required ? kNeverNull : kDeclared;
    case Kind::kValues:
      return inAll(plan.rows, [&](const auto& row) { return nullabilityOfValue(*row[at], nullptr); });
    case Kind::kProject: return nullabilityOfValue(*plan.exprs[at], plan.inputs[0].get());
    case Kind::kSet:
      return inAll(plan.inputs,
                   [&](const auto& input) { return nullabilityOf(*input, input->output[at].id); });
    default: break;
  }
  for (const dialect::Call& call : plan.calls) {
    if (call.id == column) return nullabilityOfValue(*call.expr, nullptr);
  }
  for (size_t side = 0; side < plan.inputs.size() && plan.groupingSets.empty(); ++side) {
    const Nullability own = nullabilityOf(*plan.inputs[side], column);
    if (own != kUnknown) return plan.kind == Kind::kJoin && addsNullsTo(plan, side) ? kDeclared : own;
  }
  return kUnknown;
}

bool isNeverNull(const sql::Expr& expr, const Columns& scope, const std::set<dialect::ColumnId>& neverNull) {
  return certainty(expr, scope, neverNull) != Certain::kNo;
}

}  // namespace sandur::connect
