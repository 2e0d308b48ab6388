#include "session/dml/exact_predicate.h"

#include <algorithm>
#include <array>

#include "dialect/functions/casts.h"
#include "dialect/functions/functions.h"

namespace sandur::session {
namespace {

using Op = Predicate::Op;

struct ComparisonOps {
  std::string_view name;
  Op holds;
  Op fails;
};

constexpr std::array<ComparisonOps, 5> kComparisonOps{{{"=", Op::kIn, Op::kNotEq},
                                                       {"<", Op::kLt, Op::kGtEq},
                                                       {"<=", Op::kLtEq, Op::kGt},
                                                       {">", Op::kGt, Op::kLtEq},
                                                       {">=", Op::kGtEq, Op::kLt}}};

struct PredicateSplitter {
  const Schema& schema;
  const std::vector<dialect::ScopeColumn>& columns;
  const dialect::AnalysisContext& analysis;

  dialect::ExprPtr analyze(const sql::Expr& expr) const {
    return dialect::analyzeExpression(expr, columns, analysis);
  }

  const Field* fieldOf(const dialect::Expr& expr) const {
    for (size_t i = 0; i < schema.fields.size(); ++i) {
      const Field& field = schema.fields[i];
      const bool comparable = !field.type.isNested() && sameShape(field.type, columns[i].type);
      if (expr.kind == dialect::Expr::Kind::kColumn && expr.column == columns[i].id && comparable)
        return &field;
    }
    return nullptr;
  }

  std::optional<SplitPredicate> compare(const ComparisonOps& ops, const sql::Expr& left,
                                        const sql::Expr& right) const {
    dialect::ExprPtr column = analyze(left);
    dialect::ExprPtr operand = analyze(right);
    if (column->type.isCollated() || operand->type.isCollated()) return std::nullopt;
    dialect::coerceForComparison(analysis.functions, column, operand);
    const Field* field = fieldOf(*column);
    if (field == nullptr || !sameShape(field->type, operand->type)) return std::nullopt;
    const auto value = dialect::constantValue(analysis.functions, operand);
    if (!value || value->isNull()) return std::nullopt;
    return SplitPredicate{{ops.holds, field->id, {*value}},
                          Predicate::anyOf({{ops.fails, field->id, {*value}}, {Op::kIsNull, field->id}})};
  }

  static std::optional<SplitPredicate> combine(bool all,
                                               const std::vector<std::optional<SplitPredicate>>& parts) {
    std::vector<Predicate> holds;
    std::vector<Predicate> fails;
    for (const auto& part : parts) {
      if (!part) return std::nullopt;
      holds.push_back(part->holds);
      fails.push_back(part->fails);
    }
    if (all) return SplitPredicate{Predicate::allOf(std::move(holds)), Predicate::anyOf(std::move(fails))};
    return SplitPredicate{Predicate::anyOf(std::move(holds)), Predicate::allOf(std::move(fails))};
  }

  std::optional<SplitPredicate> split(const sql::Expr& expr) const {
    if (expr.kind != sql::Expr::Kind::kCall || expr.name.size() != 1 || expr.args.empty())
      return std::nullopt;
    const std::string& name = expr.name[0];
    std::vector<std::optional<SplitPredicate>> parts;
    if (name == "and" || name == "or") {
      for (const sql::ExprPtr& part : expr.args) parts.push_back(split(*part));
      return combine(name == "and", parts);
    }
    if (name == "in") {
      // IN coerces as = does only while the candidates are of one type.
      for (size_t i = 1; i < expr.args.size(); ++i) {
        const Type type = analyze(*expr.args[i])->type;
        const Type own = analyze(*expr.args[0])->type;
        if (!sameShape(type, own) && !(type.isIntegral() && own.isIntegral())) return std::nullopt;
        parts.push_back(compare(kComparisonOps[0], *expr.args[0], *expr.args[i]));
      }
      return combine(false, parts);
    }
    if (name == "isnull" || name == "isnotnull") {
      const Field* field = fieldOf(*analyze(*expr.args[0]));
      if (field == nullptr) return std::nullopt;
      const Predicate isNull{Op::kIsNull, field->id};
      const Predicate notNull{Op::kNotNull, field->id};
      return name == "isnull" ? SplitPredicate{isNull, notNull} : SplitPredicate{notNull, isNull};
    }
    const auto* ops = std::ranges::find(kComparisonOps, name, &ComparisonOps::name);
    return ops == kComparisonOps.end() ? std::nullopt : compare(*ops, *expr.args[0], *expr.args.at(1));
  }
};

}  // namespace

std::optional<SplitPredicate> exactPredicate(const sql::Expr& condition, const Schema& schema,
                                             const std::vector<dialect::ScopeColumn>& columns,
                                             const dialect::AnalysisContext& analysis) {
  return PredicateSplitter{schema, columns, analysis}.split(condition);
}

}  // namespace sandur::session
