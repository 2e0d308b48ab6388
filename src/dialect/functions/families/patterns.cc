// LIKE and regular expressions.
#include <algorithm>

#include "dialect/functions/definition.h"
#include "dialect/functions/families/collections.h"
#include "dialect/functions/values/java_regex.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

// Counts the characters that take two of Java's UTF-16 units.
int64_t surrogatePairs(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return byte >= 0xf0; });
}

bool isPlainPattern(std::string_view pattern, std::string_view escape) {
  if (pattern.find(escape) != std::string_view::npos) return false;
  if (surrogatePairs(pattern) == 0) return true;
  // These are the forms that Spark matches without a regular expression.
  const auto wildcards = std::ranges::count(pattern, '%');
  return pattern.find('_') == std::string_view::npos &&
         (wildcards < 2 || (wildcards == 2 && pattern.starts_with('%') && pattern.ends_with('%')));
}

ExprPtr resolveLike(FunctionCall& call) {
  const Value escape = call.size() > 2 ? call.constant(2) : valueOf("\\");
  if (escape.isNull() || escape.asString().size() != 1)
    call.unsupported("with an escape that is not one ASCII character");
  call.args.resize(2);
  if (call.name == "ilike")
    call.args = {call.call("lower", {call.args[0]}), call.call("lower", {call.args[1]})};
  // Only without an escape does the engine turn a pattern into a search for a prefix or a substring.
  const Value& pattern = call.args[1]->value;
  if (isLiteral(call.args[1]) &&
      (pattern.isNull() || isPlainPattern(pattern.asString(), escape.asString()))) {
    return call.apply(Op::kLike, call.result);
  }
  call.args.push_back(literal(escape, Type::of(kString)));
  call.args[1] = call.call("_like_pattern", {call.args[1], call.args[2]});
  return call.apply(Op::kLike, call.result);
}

// Op::kLike lets the escape stand before any character.
Value checkedLikePattern(Row& r) {
  const std::string_view pattern = r.text(0);
  const char escape = r.text(1)[0];
  if (surrogatePairs(pattern) > 0) {
    fail(ErrorCode::kUnsupported,
         "the pattern '{}' is not supported, since Spark's LIKE does not match its characters "
         "past U+FFFF; use contains() or RLIKE",
         pattern);
  }
  for (size_t at = pattern.find(escape); at != std::string_view::npos; at = pattern.find(escape, at + 2)) {
    const std::string_view next = pattern.substr(at + 1, 1);
    if (next != "_" && next != "%" && next != r.text(1)) {
      fail(ErrorCode::kBadValue,
           next.empty() ? "INVALID_FORMAT.ESC_AT_THE_END"_class : "INVALID_FORMAT.ESC_IN_THE_MIDDLE"_class,
           "in the pattern '{}', the escape {} must stand before _, % or itself", pattern, escape);
    }
  }
  return valueOf(pattern);
}

// The pattern in the second argument, set to search the first.
JavaRegex& searchOf(Row& r) {
  JavaRegex& regex = r.prepared<JavaRegex>(1);
  regex.search(r.text(0));
  return regex;
}

// Java counts positions in UTF-16 units.
int64_t utf16Length(std::string_view text) { return characterCount(text) + surrogatePairs(text); }

ExprPtr resolveReplaceMatches(FunctionCall& call) {
  if (const Value position = call.size() > 3 ? call.constant(3) : Value{};
      !position.isNull() && position.asInt() < 1)
    call.mismatch("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE"_class, "the position must be positive");
  return call.kernel(call.result);
}

Value replaceMatches(Row& r) {
  const std::string_view text = r.text(0);
  const int64_t skipped = r.integerOr(3, 1) - 1;
  if (skipped > 0 && skipped >= utf16Length(text)) return valueOf(text);
  size_t start = 0;
  for (int64_t units = 0; units < skipped; start += characterOffset(text.substr(start), 1)) {
    units += static_cast<unsigned char>(text[start]) >= 0xf0 ? 2 : 1;
  }
  return valueOf(std::string(text.substr(0, start)) +
                 r.prepared<JavaRegex>(1).replaceAll(text.substr(start), r.text(2)));
}

Value extractAll(Row& r) {
  Value::Items groups;
  for (JavaRegex& regex = searchOf(r); regex.next();)
    groups.push_back(valueOf(regex.group(r.integerOr(2, 1)).value_or("")));
  return valueOf(std::move(groups));
}

Value countMatches(Row& r) {
  int64_t count = 0;
  for (JavaRegex& regex = searchOf(r); regex.next();) ++count;
  return valueOf(count);
}

std::vector<std::string_view> splitByArgument(Row& r, std::string_view text, size_t argument, int64_t limit) {
  if (text.empty() || !r.text(argument).empty()) return r.prepared<JavaRegex>(argument).split(text, limit);
  std::vector<std::string_view> characters = charactersOf(text);
  if (limit > 0 && limit < characters.size()) {
    characters.resize(limit);
    characters.back() = text.substr(characters.back().data() - text.data());
  }
  return characters;
}

ExprPtr resolveSplit(FunctionCall& call) {
  const Value& pattern = call.args[1]->value;
  const bool plain = call.size() == 2 && isLiteral(call.args[1]) && !pattern.isNull() &&
                     !pattern.asString().empty() &&
                     pattern.asString().find_first_of("\\.[]{}()*+?^$|") == std::string::npos;
  return plain ? call.apply(Op::kSplit, call.result) : call.kernel(call.result);
}

Value splitKernel(Row& r) {
  Value::Items parts;
  for (const std::string_view part : splitByArgument(r, r.text(0), 1, r.integerOr(2, -1)))
    parts.push_back(valueOf(part));
  return valueOf(std::move(parts));
}

ExprPtr resolveTextToMap(FunctionCall& call) {
  if (call.size() < 2) call.args.push_back(stringLiteral(","));
  if (call.size() < 3) call.args.push_back(stringLiteral(":"));
  return call.kernel(Type::mapOf(Type::of(kString), Type::of(kString)));
}

Value textToMap(Row& r) {
  Value::Items entries;
  for (const std::string_view entry : splitByArgument(r, r.text(0), 1, -1)) {
    const std::vector<std::string_view> parts = splitByArgument(r, entry, 2, 2);
    entries.push_back(valueOf(parts[0]));
    entries.push_back(parts.size() > 1 ? valueOf(parts[1]) : Value{});
  }
  return checkedMap(std::move(entries), r);
}

constexpr Definition kPatterns[] = {
    {"like ilike", "string, string, string? -> boolean", resolveLike},
    {"_like_pattern", "string, string -> string", checkedLikePattern},
    {"rlike regexp regexp_like", "string, string -> boolean",
     [](Row& r) { return valueOf(searchOf(r).next()); }},
    {"regexp_replace", "string, string, string, int? -> string", resolveReplaceMatches, replaceMatches},
    {"regexp_extract", "string, string, int? -> string",
     [](Row& r) {
       JavaRegex& regex = searchOf(r);
       return valueOf(regex.next() ? regex.group(r.integerOr(2, 1)).value_or("") : "");
     }},
    {"regexp_extract_all", "string, string, int? -> array<string>", extractAll},
    {"regexp_substr", "string, string -> string",
     [](Row& r) {
       JavaRegex& regex = searchOf(r);
       return regex.next() && regex.group(0) != "" ? valueOf(regex.group(0)) : Value{};
     }},
    {"regexp_count", "string, string -> int", countMatches},
    {"regexp_instr", "string, string, int? -> int",
     [](Row& r) {
       JavaRegex& regex = searchOf(r);
       return valueOf(regex.next() ? utf16Length({r.text(0).data(), regex.group(0).value().data()}) + 1 : 0);
     }},
    {"split", "string, string, int? -> array<string>", resolveSplit, splitKernel},
    {"str_to_map", "string, string?, string?", resolveTextToMap, textToMap},
};

}  // namespace

Family patternFamily() { return kPatterns; }

}  // namespace sandur::dialect
