#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/functions/functions.h"
#include "semantic/load_parts.h"
#include "semantic/translate.h"

namespace sandur::semantic {
namespace {

using Kind = sql::Expr::Kind;

bool isAggregate(const sql::Expr& expr) {
  return expr.kind == Kind::kCall && expr.name.size() == 1 &&
         dialect::functionKind(expr.name[0]) == dialect::FunctionKind::kAggregate;
}

sql::ExprPtr placeholder(size_t index) {
  auto expr = sql::newExpr(Kind::kParameter, {});
  expr->value = Value::ofInt(static_cast<int64_t>(index));
  return expr;
}

// A copy without its position, which counts within the expression and would be taken for the file's.
std::shared_ptr<sql::Expr> checkedCopy(const sql::Expr& expr) {
  const auto refuse = [](const char* what) {
    fail(ErrorCode::kUnsupported, "a metric cannot hold {}", what);
  };
  if (expr.query) refuse("a subquery");
  if (expr.window) refuse("a window");
  if (expr.kind == Kind::kLambda) refuse("a lambda");
  if (expr.kind == Kind::kParameter) refuse("a parameter");
  if (expr.kind == Kind::kAlias) refuse("an alias; give it a label");
  if (expr.kind == Kind::kStar) refuse("* but in count(*)");
  if (expr.kind == Kind::kCall && expr.name.size() == 1) {
    const auto kind = dialect::functionKind(expr.name[0]);
    if (!kind) failUnknown("function", expr.name[0], dialect::functionNames());
    if (kind == dialect::FunctionKind::kGenerator) refuse("a function that makes rows");
  }
  auto copy = std::make_shared<sql::Expr>(expr);
  copy->position = {};
  return copy;
}

// The datasets that an aggregate's values come from. Conditions only choose among those values.
void addValueSources(const sql::Expr& expr, std::set<std::string>& datasets) {
  if (expr.kind == Kind::kName) datasets.insert(expr.name[0]);
  const bool chooses = expr.kind == Kind::kCase || (expr.kind == Kind::kCall && expr.name[0] == "if");
  for (size_t i = 0; i < expr.args.size(); ++i) {
    const bool isCondition = chooses && i % 2 == 0 && i + 1 < expr.args.size();
    if (!isCondition) addValueSources(*expr.args[i], datasets);
  }
  for (const sql::SortItem& item : expr.withinGroup) addValueSources(*item.expr, datasets);
}

// Takes an expression apart into aggregates and the formula over them.
class MetricSplitter {
 public:
  MetricSplitter(const Model& model, const Dataset* home, std::vector<Aggregate>& aggregates)
      : model_(model), home_(home), aggregates_(aggregates) {}

  sql::ExprPtr formulaOf(const sql::Expr& expr) {
    if (expr.kind == Kind::kName) return earlierMetric(expr.name);
    if (isAggregate(expr)) {
      const sql::ExprPtr call = qualified(expr);
      return add({countedBy(*call), call});
    }
    auto copy = checkedCopy(expr);
    for (sql::ExprPtr& arg : copy->args) arg = formulaOf(*arg);
    return copy;
  }

 private:
  sql::ExprPtr add(Aggregate aggregate) {
    constexpr size_t kMaxAggregates = 100;
    if (aggregates_.size() == kMaxAggregates) {
      fail(ErrorCode::kLimit, "a metric may hold {} aggregates, with those of the metrics that it names",
           kMaxAggregates);
    }
    aggregates_.push_back(std::move(aggregate));
    return placeholder(aggregates_.size() - 1);
  }

  sql::ExprPtr earlierMetric(const sql::Name& name) {
    const bool isField = std::ranges::any_of(model_.datasets, [&](const Dataset& dataset) {
      return findNamed(dataset.fields, name[0]) != nullptr;
    });
    if (name.size() > 1 || (isField && !findNamed(model_.metrics, name[0]))) {
      fail(ErrorCode::kAnalysis, "the field {0} must be inside an aggregate, as in sum({0})",
           sql::formatName(name));
    }
    const Metric& other = requireNamed("earlier metric", model_.metrics, name[0]);
    return fillFormula(other.formula, [&](size_t index) { return add(other.aggregates[index]); });
  }

  sql::ExprPtr qualified(const sql::Expr& expr) const {
    if (expr.kind == Kind::kName) {
      const size_t parts = std::min<size_t>(expr.name.size(), 2);
      const Dimension field = resolveField(model_, {expr.name.begin(), expr.name.begin() + parts}, home_);
      sql::ExprPtr value = sql::makeName({field.dataset, field.field});
      for (size_t i = parts; i < expr.name.size(); ++i)
        value = sql::newExpr(Kind::kField, {}, {value}, {expr.name[i]});
      return value;
    }
    auto copy = checkedCopy(expr);
    for (sql::ExprPtr& arg : copy->args) arg = qualified(*arg);
    for (sql::SortItem& item : copy->withinGroup) item.expr = qualified(*item.expr);
    if (copy->filter) copy->filter = qualified(*copy->filter);
    return copy;
  }

  // The dataset whose rows the call aggregates. Fields that it cannot reach are refused in translation.
  std::string countedBy(const sql::Expr& call) const {
    std::set<std::string> named;
    addValueSources(call, named);
    const std::string& function = call.name[0];
    if (home_) {
      const bool ignoresRepeats = call.distinct || function == "min" || function == "max";
      if (named.empty() || named.contains(home_->name) || ignoresRepeats || function == "count_if")
        return home_->name;
      fail(ErrorCode::kAnalysis,
           "{0} over the rows of {1} would count a row of {2} twice where several refer to it; write "
           "'dataset: {2}'",
           function, home_->name, *named.begin());
    }
    if (model_.datasets.size() == 1) return model_.datasets[0].name;
    if (named.empty() || call.distinct)
      forEachName(call, [&](const sql::Name& name) { named.insert(name[0]); });
    for (const std::string& candidate : named) {
      const auto reached = [&](const std::string& other) {
        return model_.path(candidate, other).has_value();
      };
      if (std::ranges::all_of(named, reached)) return candidate;
    }
    fail(ErrorCode::kAnalysis, "it is not clear whose rows {} is to take; give the metric a 'dataset'",
         function);
  }

  const Model& model_;
  const Dataset* home_;
  std::vector<Aggregate>& aggregates_;
};

NumberFormat readFormat(const Node& node) {
  using Style = NumberFormat::Style;
  constexpr int kMaxDecimals = 10;
  node.allowKeys({"style", "decimals", "currency"});
  NumberFormat format{.currency = toUpper(node.textOr("currency", ""))};
  if (!format.currency.empty()) format.style = Style::kCurrency;
  if (const Node* style = node.find("style")) {
    format.style = static_cast<Style>(style->choice("style", {"number", "percent", "currency"}));
  }
  const bool isCode = format.currency.size() == 3 &&
                      std::ranges::all_of(format.currency, [](char c) { return c >= 'A' && c <= 'Z'; });
  if (format.style == Style::kCurrency ? !isCode : !format.currency.empty()) {
    node.fail("the style currency, and no other, takes a code of three letters, as in 'currency: USD'");
  }
  if (const Node* decimals = node.find("decimals")) format.decimals = decimals->integer(0, kMaxDecimals);
  return format;
}

}  // namespace

Metric readMetric(const Model& model, const Node& node) {
  node.allowKeys({"name", "label", "description", "dataset", "expression", "format", "dax"});
  Metric metric{.name = newName(model.metrics, node.at("name"))};
  metric.label = node.textOr("label", labelOf(metric.name));
  metric.description = node.textOr("description", "");
  metric.dax = trim(node.textOr("dax", ""));
  if (const Node* format = node.find("format")) metric.format = readFormat(*format);

  const Node* dataset = node.find("dataset");
  const Dataset* home = dataset ? &namedBy(*dataset, "dataset", model.datasets) : nullptr;
  const Node& expression = node.at("expression");
  const sql::ExprPtr parsed = expressionIn(expression);
  metric.formula =
      expression.blame([&] { return MetricSplitter(model, home, metric.aggregates).formulaOf(*parsed); });
  if (metric.aggregates.empty()) expression.fail("a metric needs an aggregate, such as sum(...) or count(*)");
  return metric;
}

}  // namespace sandur::semantic
