#include "base/error.h"
#include "sql/grammar.h"
#include "sql/parser.h"

namespace sandur::sql {
namespace {

using KeySet = std::vector<size_t>;
using KeySets = std::vector<KeySet>;

KeySet united(KeySet first, const KeySet& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class GroupingReader {
 public:
  explicit GroupingReader(Cursor& in) : in_(in) {}

  GroupBy read() && {
    std::vector<KeySets> factors;
    KeySets plain;
    do {
      if (atAnalytics()) {
        factors.push_back(readAnalytics());
      } else {
        plain.push_back({readKey()});
      }
    } while (in_.accept(","));

    if (!factors.empty()) {
      KeySet common;
      for (const auto& key : plain) common.push_back(key[0]);
      result_.sets = {common};
      for (const auto& factor : factors) result_.sets = product(result_.sets, factor);
    } else if (in_.accept("WITH ROLLUP")) {
      result_.sets = rollup(plain);
    } else if (in_.accept("WITH CUBE")) {
      result_.sets = cube(plain);
    } else if (in_.at("GROUPING SETS")) {
      result_.sets = readAnalytics();
    }
    return std::move(result_);
  }

 private:
  bool atAnalytics() const { return in_.atAny({"ROLLUP (", "CUBE (", "GROUPING SETS"}); }

  size_t readKey() {
    result_.keys.push_back(readExpression(in_));
    return result_.keys.size() - 1;
  }

  KeySet readSet() {
    if (in_.accept("( )")) return {};
    if (!in_.at("(") || in_.atQuery() || !in_.atAny({",", ")"}, in_.peek().span + 1)) return {readKey()};
    return in_.listInParentheses([this](Cursor&) { return readKey(); });
  }

  KeySets readAnalytics() {
    const Cursor::Level level(in_);
    const auto set = [this](Cursor&) {
      if (in_.at("( )")) in_.expected("an expression, since ROLLUP and CUBE take no empty set");
      return readSet();
    };
    if (in_.accept("ROLLUP")) return rollup(in_.listInParentheses(set));
    if (in_.accept("CUBE")) return cube(in_.listInParentheses(set));
    in_.expect("GROUPING SETS (");
    KeySets sets;
    do {
      for (auto& member : atAnalytics() ? readAnalytics() : KeySets{readSet()}) add(sets, std::move(member));
    } while (in_.accept(","));
    in_.expect(")");
    return sets;
  }

  KeySets rollup(const KeySets& parts) {
    KeySets sets = {{}};
    for (const auto& part : parts) add(sets, united(sets.back(), part));
    return {sets.rbegin(), sets.rend()};
  }

  KeySets cube(const KeySets& parts) {
    KeySets sets = {{}};
    for (const auto& part : parts) sets = product(sets, {part, {}});
    return sets;
  }

  KeySets product(const KeySets& left, const KeySets& right) {
    KeySets sets;
    for (const auto& first : left) {
      for (const auto& second : right) add(sets, united(first, second));
    }
    return sets;
  }

  void add(KeySets& sets, KeySet set) {
    if (sets.size() == kMaxGroupingSets) {
      failAt(ErrorCode::kLimit, in_.position(),
             fmt::format("GROUP BY is past the limit of {} grouping sets", kMaxGroupingSets));
    }
    in_.addWeight(set.size() + 1);
    sets.push_back(std::move(set));
  }

  Cursor& in_;
  GroupBy result_;
};

}  // namespace

GroupBy readGroupBy(Cursor& in) { return GroupingReader(in).read(); }

}  // namespace sandur::sql
