#include "dialect/analyze/written_forms.h"

#include <algorithm>

#include "dialect/walk.h"

namespace sandur::dialect {
namespace {

// Empty for what has clauses, or a meaning that its operands do not show.
std::string functionOfForm(const sql::Expr& written) {
  using enum sql::Expr::Kind;
  switch (written.kind) {
    case kCast: return " cast";
    case kTryCast: return " try_cast";
    case kCase: return " case";
    case kSubscript: return " []";
    case kField: return " ." + toLower(written.name[0]);
    case kCall: break;
    default: return "";
  }
  const bool plain = !written.window && !written.filter && !written.distinct && !written.ignoreNulls &&
                     !written.callee && !written.query && written.withinGroup.empty();
  return plain ? join(written.name, ".") : "";
}

bool isAssociative(const std::string& function, const Type& type) {
  if (function == "+" || function == "*") return type.isNumeric();
  return function == "and" || function == "or" || function == "&" || function == "|" || function == "^" ||
         function == "greatest" || function == "least";
}

}  // namespace

void WrittenForms::record(const sql::Expr& written, const ExprPtr& resolved) {
  resolved_[&written] = resolved;
  Form form{functionOfForm(written)};
  // A part of an operand, which a field of struct() may resolve to, keeps its own form.
  if (form.function.empty() || written.args.empty() || resolved->args.empty() || forms_.contains(resolved))
    return;
  const bool associative = isAssociative(form.function, resolved->type);
  for (const sql::ExprPtr& arg : written.args) {
    const auto operand = resolved_.find(arg.get());
    if (operand == resolved_.end() || operand->second == resolved) return;
    const auto inner = forms_.find(operand->second);
    if (associative && inner != forms_.end() && inner->second.commutes &&
        inner->second.function == form.function) {
      form.operands.insert(form.operands.end(), inner->second.operands.begin(), inner->second.operands.end());
    } else {
      form.operands.push_back(operand->second);
    }
  }
  form.commutes = associative || form.function == "=" || form.function == "<=>";
  if (form.function == ">" || form.function == ">=") {
    form.function[0] = '<';
    std::ranges::reverse(form.operands);
  }
  forms_.emplace(resolved, std::move(form));
}

bool WrittenForms::haveSameForm(const ExprPtr& a, const ExprPtr& b) const {
  const auto first = forms_.find(a);
  const auto second = forms_.find(b);
  if (first == forms_.end() || second == forms_.end() || !sameShape(a->type, b->type)) return false;
  const Form& form = first->second;
  std::vector<ExprPtr> others = second->second.operands;
  if (form.function != second->second.function || form.operands.size() != others.size()) return false;
  for (const ExprPtr& operand : form.operands) {
    const auto end = form.commutes ? others.end() : others.begin() + 1;
    const auto match =
        std::find_if(others.begin(), end, [&](const ExprPtr& other) { return equivalent(operand, other); });
    if (match == end) return false;
    others.erase(match);
  }
  return isDeterministic(a);
}

bool WrittenForms::equivalent(const ExprPtr& a, const ExprPtr& b) const {
  return sameExpr(a, b) || haveSameForm(a, b);
}

}  // namespace sandur::dialect
