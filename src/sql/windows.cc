#include <algorithm>
#include <map>

#include "sql/grammar.h"

namespace sandur::sql {
namespace {

FrameBound readFrameBound(Cursor& in) {
  using Kind = FrameBound::Kind;
  if (in.accept("UNBOUNDED PRECEDING")) return {Kind::kUnboundedPreceding, nullptr};
  if (in.accept("UNBOUNDED FOLLOWING")) return {Kind::kUnboundedFollowing, nullptr};
  if (in.accept("CURRENT ROW")) return {Kind::kCurrentRow, nullptr};
  ExprPtr offset = readValue(in);
  if (in.accept("PRECEDING")) return {Kind::kPreceding, offset};
  if (!in.accept("FOLLOWING")) in.expected("PRECEDING or FOLLOWING");
  return {Kind::kFollowing, offset};
}

Window readWindowDefinition(Cursor& in) {
  Window window;
  in.expect("(");
  if (in.acceptAny({"PARTITION BY", "DISTRIBUTE BY", "CLUSTER BY"}))
    window.partitionBy = in.list(readExpression);
  if (in.acceptAny({"ORDER BY", "SORT BY"})) window.orderBy = in.list(readSortItem);
  if (in.atAny({"ROWS", "RANGE"})) {
    Frame& frame = window.frame.emplace();
    frame.range = equalsIgnoreCase(in.take().text, "RANGE");
    const bool between = in.accept("BETWEEN");
    frame.start = readFrameBound(in);
    if (between) {
      in.expect("AND");
      frame.end = readFrameBound(in);
    }
  }
  in.expect(")");
  return window;
}

// `w` or `(w)`.
std::optional<std::string> tryWindowName(Cursor& in) {
  if (!in.at("(")) return in.identifier("a window");
  if (in.peek().span != 2) return std::nullopt;
  return in.identifierList()[0];
}

struct NamedWindow {
  Window window;
  size_t weight = 0;
};

}  // namespace

void readDirection(Cursor& in, bool& descending, bool& nullsFirst) {
  descending = in.accept("DESC");
  if (!descending) in.accept("ASC");
  nullsFirst = !descending;
  if (!in.accept("NULLS")) return;
  nullsFirst = in.accept("FIRST");
  if (!nullsFirst && !in.accept("LAST")) in.expected("FIRST or LAST");
}

SortItem readSortItem(Cursor& in) {
  SortItem item{readExpression(in)};
  readDirection(in, item.descending, item.nullsFirst);
  return item;
}

std::shared_ptr<const Window> readOver(Cursor& in) {
  in.expect("OVER");
  const Position position = in.position();
  auto window = std::make_shared<Window>();
  if (auto name = tryWindowName(in)) {
    in.windowUses().push_back({std::move(*name), position, window});
  } else {
    *window = readWindowDefinition(in);
  }
  return window;
}

void readWindowClause(Cursor& in, Cursor::Level& level, size_t firstUse) {
  if (!in.accept("WINDOW")) return;
  auto& uses = in.windowUses();
  const size_t usesBefore = uses.size();
  std::map<std::string, NamedWindow> defined;
  int height = 0;
  do {
    const Cursor::Level definition(in);
    const Position position = in.position();
    const std::string name = toLower(in.identifier("a window's name"));
    in.expect("AS");
    NamedWindow named;
    if (const auto other = tryWindowName(in)) {
      const auto found = defined.find(toLower(*other));
      if (found == defined.end())
        failAt("INVALID_SQL_SYNTAX.UNRESOLVED_WINDOW_REFERENCE"_class, position,
               "No earlier window is named " + *other);
      named = found->second;
      in.addWeight(named.weight);
    } else {
      const size_t start = in.weight();
      named.window = readWindowDefinition(in);
      named.weight = in.weight() - start;
    }
    if (!defined.emplace(name, std::move(named)).second) {
      failAt("INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION"_class, position,
             "The window " + name + " is defined twice");
    }
    height = std::max(height, definition.height());
  } while (in.accept(","));
  requireWindowsDefined(in, usesBefore);
  level.deepen(height);

  const auto unresolved = std::remove_if(uses.begin() + static_cast<ptrdiff_t>(firstUse), uses.end(),
                                         [&](const Cursor::WindowUse& use) {
                                           const auto found = defined.find(toLower(use.name));
                                           if (found == defined.end()) return false;
                                           in.addWeight(found->second.weight);
                                           *use.window = found->second.window;
                                           return true;
                                         });
  uses.erase(unresolved, uses.end());
}

void requireWindowsDefined(Cursor& in, size_t firstUse) {
  if (in.windowUses().size() <= firstUse) return;
  const auto& use = in.windowUses()[firstUse];
  failAt("MISSING_WINDOW_SPECIFICATION"_class, use.position,
         "No WINDOW clause defines the window " + use.name);
}

}  // namespace sandur::sql
