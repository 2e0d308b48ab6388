#include "dialect/analyze/scope.h"
#include "dialect/sampling.h"
#include "serve/connect/plan/calls.h"
#include "serve/connect/plan/literals.h"
#include "serve/connect/plan/planner.h"

// sample, randomSplit and sampleBy.
namespace sandur::connect {
namespace {

dialect::ExprPtr shareOf(double share) {
  return dialect::literal(Value::ofDouble(share), Type::of(TypeKind::kDouble));
}

bool holdsMap(const Type& type) {
  bool found = type.is(TypeKind::kMap);
  forEachField(type.fields, [&](const Field& field) { found |= field.type.is(TypeKind::kMap); });
  return found;
}

// The parts of randomSplit draw for the same rows in the same order, which is Spark's.
dialect::PlanPtr sortedForSplit(const Frame& frame) {
  std::vector<dialect::SortKey> keys;
  for (const auto& column : frame.visible()) {
    if (!holdsMap(column.type)) keys.push_back({dialect::columnRef(column)});
  }
  return dialect::sort(frame.plan, std::move(keys));
}

}  // namespace

Frame planStep(const Planner& planner, const proto::Sample& sample, int64_t seed) {
  constexpr double kRounding = 1e-6;
  constexpr double kMostCopies = 1e6;
  const double fraction = sample.upper_bound() - sample.lower_bound();
  const double most = sample.with_replacement() ? kMostCopies : 1;
  if (!(fraction >= -kRounding && fraction <= most + kRounding)) {
    fail(ErrorCode::kInvalidArgument, "The fraction of a sample {} replacement must be from 0 to {}, not {}",
         sample.with_replacement() ? "with" : "without", most, fraction);
  }
  if (sample.has_seed()) seed = sample.seed();
  Frame frame = planner.plan(sample.input());
  if (sample.deterministic_order()) frame.plan = sortedForSplit(frame);
  frame.plan = sample.with_replacement() ? dialect::sampleWithReplacement(frame.plan, fraction, seed)
                                         : dialect::sampleRows(frame.plan, shareOf(sample.lower_bound()),
                                                               shareOf(sample.upper_bound()), seed);
  return frame;
}

Frame planStep(const Planner& planner, const proto::StatSampleBy& sample, int64_t seed) {
  Frame frame = planner.plan(sample.input());
  const Columns scope = scopeOf(frame, true);
  const dialect::AnalysisContext analysis = planner.context.analysis();
  const sql::ExprPtr stratum = Translator(planner, &frame, true).translate(sample.col());
  const Type type = dialect::analyzeExpression(*stratum, scope, analysis)->type;
  std::vector<sql::ExprPtr> branches;
  for (const auto& entry : sample.fractions()) {
    if (!(entry.fraction() >= 0 && entry.fraction() <= 1))
      fail(ErrorCode::kInvalidArgument, "The fractions of sampleBy must be from 0 to 1, not {}",
           entry.fraction());
    // Spark looks the value up in a map, and casts nothing.
    const sql::ExprPtr key = literalOf(entry.stratum());
    if (!key->value.isNull() && (type.isNumeric() ? !key->type.isNumeric() : key->type.kind != type.kind))
      continue;
    branches.push_back(sql::makeCall("<=>", {stratum, key}));
    branches.push_back(doubleLiteral(entry.fraction()));
  }
  branches.push_back(doubleLiteral(0));
  const sql::ExprPtr share = branches.size() == 1 ? branches[0] : callOf("when", branches);
  frame.plan =
      dialect::sampleRows(frame.plan, shareOf(0), dialect::analyzeExpression(*share, scope, analysis),
                          sample.has_seed() ? sample.seed() : seed);
  return frame;
}

}  // namespace sandur::connect
