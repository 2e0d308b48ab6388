#include "dialect/functions/collation_ranks.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "dialect/collation_keys.h"
#include "dialect/functions/types.h"
#include "table/collation.h"

namespace sandur::dialect {
namespace {

template <typename AnyType>
void collectStrings(AnyType& type, std::vector<AnyType*>& strings) {
  if (type.is(TypeKind::kString)) strings.push_back(&type);
  for (auto& field : type.fields) collectStrings(field.type, strings);
}

// The best rank among the strings that a node without ranks is made of.
CollationRank bestRankBelow(const Expr& root) {
  CollationRank best = CollationRank::kDefault;
  std::unordered_set<const Expr*> seen;
  for (std::vector<const Expr*> open{&root}; !open.empty();) {
    const Expr& node = *open.back();
    open.pop_back();
    if (!holdsKind(node.type, TypeKind::kString) || !seen.insert(&node).second) continue;
    if (!node.ranks.empty()) {
      best = std::min(best, std::ranges::min(node.ranks));
    } else if (node.kind == Expr::Kind::kColumn || node.subquery) {
      best = std::min(best, CollationRank::kImplicit);
    } else {
      const size_t operands = node.args.size() - (node.kind == Expr::Kind::kComposition ? 1 : 0);
      for (size_t i = 0; i < operands; ++i) open.push_back(node.args[i].get());
    }
  }
  return best;
}

struct RankedString {
  Type type;
  CollationRank rank = CollationRank::kDefault;
};

std::vector<RankedString> rankedStringsOf(const ExprPtr& value) {
  const std::vector<CollationRank> ranks = ranksOf(value);
  std::vector<RankedString> strings;
  for (const Type* type : stringsIn(value->type)) strings.push_back({*type, ranks[strings.size()]});
  return strings;
}

RankedString prevailing(const RankedString& a, const RankedString& b) {
  if (a.rank != b.rank || a.type == b.type) return a.rank <= b.rank ? a : b;
  if (a.rank == CollationRank::kExplicit) {
    fail("COLLATION_MISMATCH.EXPLICIT"_class,
         "COLLATE makes one side {} and the other {}. Decide on one collation", sqlTypeName(a.type),
         sqlTypeName(b.type));
  }
  // The strings that Sandur itself makes of numbers do not know the default of a view.
  if (a.rank == CollationRank::kDefault && a.type.isCollated() != b.type.isCollated())
    return a.type.isCollated() ? a : b;
  return {collatedString(kIndeterminateCollation), CollationRank::kIndeterminate};
}

}  // namespace

std::vector<const Type*> stringsIn(const Type& type) {
  std::vector<const Type*> strings;
  collectStrings(type, strings);
  return strings;
}

std::vector<CollationRank> ranksOf(const ExprPtr& value) {
  const size_t count = stringsIn(value->type).size();
  if (value->ranks.size() == count) return value->ranks;
  std::vector<CollationRank> ranks;
  if (value->kind == Expr::Kind::kStruct) {
    for (const ExprPtr& field : value->args) std::ranges::copy(ranksOf(field), std::back_inserter(ranks));
  } else if (value->kind == Expr::Kind::kField) {
    ranks = ranksOf(value->args[0]);
    for (size_t i = 0; i < value->index; ++i)
      ranks.erase(ranks.begin(), ranks.begin() + std::ssize(stringsIn(value->args[0]->type.fields[i].type)));
  }
  ranks.resize(count, bestRankBelow(*value));
  return ranks;
}

ExprPtr withRanks(const ExprPtr& value, std::vector<CollationRank> ranks) {
  if (ranks.empty()) return value;
  auto ranked = std::make_shared<Expr>(*value);
  ranked->ranks = std::move(ranks);
  return ranked;
}

ExprPtr withRank(const ExprPtr& value, CollationRank rank) {
  return withRanks(value, std::vector(stringsIn(value->type).size(), rank));
}

ExprPtr rankedAsResult(const ExprPtr& result, std::span<const ExprPtr> arguments) {
  if (result->kind == Expr::Kind::kField || result->kind == Expr::Kind::kStruct) return result;
  const std::vector<const Type*> strings = stringsIn(result->type);
  std::vector<CollationRank> ranks(strings.size(), CollationRank::kDefault);
  for (const ExprPtr& argument : arguments) {
    if (!argument || strings.empty()) continue;
    const std::vector<RankedString> given = rankedStringsOf(argument);
    for (size_t i = 0; i < strings.size(); ++i) {
      for (size_t j = 0; j < given.size(); ++j) {
        const bool corresponds = i == j || given.size() != strings.size();
        if (corresponds && given[j].type == *strings[i]) ranks[i] = std::min(ranks[i], given[j].rank);
      }
    }
  }
  return withRanks(result, std::move(ranks));
}

void unifyCollations(const std::vector<ExprPtr*>& values) {
  if (std::ranges::none_of(values, [](const ExprPtr* value) { return holdsCollation((*value)->type); }))
    return;
  std::vector<std::vector<RankedString>> all;
  for (const ExprPtr* value : values) {
    if (holdsKind((*value)->type, TypeKind::kString)) all.push_back(rankedStringsOf(*value));
  }
  std::vector<RankedString> winners = all.front();
  std::vector<CollationRank> ranks;
  // Such values have no common type.
  if (std::ranges::any_of(all, [&](const auto& strings) { return strings.size() != winners.size(); })) return;
  for (size_t i = 0; i < winners.size(); ++i) {
    for (const auto& strings : all) winners[i] = prevailing(winners[i], strings[i]);
    ranks.push_back(winners[i].rank);
  }
  for (ExprPtr* value : values) {
    Type type = (*value)->type;
    std::vector<Type*> strings;
    collectStrings(type, strings);
    for (size_t i = 0; i < strings.size(); ++i) strings[i]->collation = winners[i].type.collation;
    if (!strings.empty()) *value = withRanks(recollated(*value, type), ranks);
  }
}

}  // namespace sandur::dialect
