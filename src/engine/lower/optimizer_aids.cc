#include "engine/lower/optimizer_aids.h"

#include <duckdb/optimizer/expression_rewriter.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/optimizer/rule/distributivity.hpp>

namespace sandur::engine {
namespace {

// DuckDB's own rule takes two calls of random() for one.
struct FactorWhatIsNotRandom final : duckdb::DistributivityRule {
  using DistributivityRule::DistributivityRule;

  duckdb::unique_ptr<duckdb::Expression> Apply(duckdb::LogicalOperator& op,
                                               duckdb::vector<duckdb::reference<duckdb::Expression>>& matched,
                                               bool& changed, bool isRoot) override {
    return matched[0].get().IsVolatile() ? nullptr : DistributivityRule::Apply(op, matched, changed, isRoot);
  }
};

// From `(a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)`, DuckDB derives a filter for each table. It misses
// the OR that is left once it has taken out what the branches share, such as the join key, unless that came
// first.
void factorConditions(duckdb::OptimizerExtensionInput& input,
                      duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
  duckdb::ExpressionRewriter rewriter(input.context);
  rewriter.rules.push_back(duckdb::make_uniq<FactorWhatIsNotRandom>(rewriter));
  rewriter.VisitOperator(*plan);
}

}  // namespace

void aidOptimizer(duckdb::DBConfig& config) {
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = factorConditions;
  duckdb::OptimizerExtension::Register(config, extension);
}

}  // namespace sandur::engine
