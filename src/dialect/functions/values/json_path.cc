#include "dialect/functions/values/json_path.h"

#include <span>

#include "base/strings.h"
#include "dialect/functions/values/json_tokens.h"

namespace sandur::dialect {
namespace {

using Token = JsonTokens::Kind;
using enum JsonPath::Step::Kind;

std::string_view withoutLeadingSpace(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\n\v\f\r"), text.size()));
}

// Spark accepts .* and ['*'], but they match nothing.
JsonPath::Step takeStep(std::string_view& text) {
  const bool quoted = withoutLeadingSpace(text).starts_with("['");
  if (quoted) text = withoutLeadingSpace(text);
  const char opener = text[0];
  if (text.starts_with(".*") || text.starts_with("['*']") || (opener != '.' && opener != '[')) return {};
  if (text.starts_with("[*]")) {
    text.remove_prefix(3);
    return {kAllElements};
  }
  text = withoutLeadingSpace(text.substr(quoted ? 2 : 1));
  const std::string_view inside = text.substr(0, text.find_first_of(quoted          ? "'"
                                                                    : opener == '.' ? ".["
                                                                                    : "]"));
  const std::string_view closer = quoted ? "']" : opener == '.' ? "" : "]";
  text.remove_prefix(inside.size());
  if (inside.empty() || !text.starts_with(closer)) return {};
  text.remove_prefix(closer.size());
  if (closer != "]") return {kField, std::string(inside)};
  const auto index = parseNumber<int64_t>(inside);
  return index && inside[0] != '-' ? JsonPath::Step{kIndex, "", *index} : JsonPath::Step{};
}

// How a match is written: a string without its quotes, as JSON, or with its arrays dissolved.
enum class Style { kBare, kQuoted, kFlat };

struct PathWalk {
  JsonTokens& tokens;
  std::string out;
  bool escapeSurrogates = true;

  void separate() {
    if (!out.empty() && out.back() != '[') out += ',';
  }

  // How many elements of the current array have a match.
  int eachElement(std::span<const JsonPath::Step> path, Style style) {
    int matches = 0;
    while (tokens.nextUntil(Token::kArrayEnd)) matches += visit(path, style) ? 1 : 0;
    return matches;
  }

  bool asArray(std::span<const JsonPath::Step> path, Style style) {
    separate();
    out += '[';
    const int matches = eachElement(path, style);
    out += ']';
    return matches > 0;
  }

  bool allElements(std::span<const JsonPath::Step> path, Style style) {
    if (!path.empty() && path[0].kind == kAllElements) return asArray(path.subspan(1), Style::kFlat);
    if (style == Style::kQuoted) return asArray(path, style);
    // A single match is not put in an array.
    PathWalk inner{tokens, "", false};
    const int matches = inner.eachElement(path, style == Style::kBare ? Style::kQuoted : style);
    if (matches == 0) return false;
    separate();
    out += matches == 1 ? inner.out : '[' + inner.out + ']';
    return true;
  }

  bool visit(std::span<const JsonPath::Step> path, Style style) {
    if (path.empty()) {
      if (tokens.kind() == Token::kArray && style == Style::kFlat) return eachElement(path, style) > 0;
      separate();
      tokens.kind() == Token::kString&& style == Style::kBare ? void(out += tokens.valueText(true))
                                                              : tokens.copyValue(out, escapeSurrogates);
      return true;
    }
    const JsonPath::Step& step = path[0];
    path = path.subspan(1);
    bool found = false;
    if (step.kind == kAllElements && tokens.kind() == Token::kArray) {
      found = allElements(path, style);
    } else if (step.kind == kField && tokens.kind() == Token::kObject) {
      while (tokens.nextUntil(Token::kObjectEnd)) {
        const bool wanted = !found && tokens.name() == step.name;
        tokens.next() != Token::kNull&& wanted ? void(found = visit(path, style)) : tokens.skipChildren();
      }
    } else if (step.kind == kIndex && tokens.kind() == Token::kArray) {
      if (!path.empty() && path[0].kind == kAllElements) style = Style::kQuoted;
      for (int64_t i = 0; tokens.nextUntil(Token::kArrayEnd); ++i)
        i == step.index ? void(found = visit(path, style)) : tokens.skipChildren();
    } else {
      tokens.skipChildren();
    }
    return found;
  }
};

}  // namespace

JsonPath::JsonPath(std::string_view text) {
  if (!text.starts_with('$')) steps_.emplace_back();
  text.remove_prefix(std::min<size_t>(1, text.size()));
  while (!text.empty() && (steps_.empty() || steps_.back().kind != kNothing))
    steps_.push_back(takeStep(text));
}

std::optional<std::string> JsonPath::find(std::string_view json) const {
  try {
    JsonTokens tokens(json);
    PathWalk walk{tokens};
    if (tokens.next() != Token::kEnd && walk.visit(steps_, Style::kBare)) return std::move(walk.out);
    return std::nullopt;
  } catch (const MalformedJson&) {
    return std::nullopt;
  }
}

}  // namespace sandur::dialect
