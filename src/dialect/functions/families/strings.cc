// Functions that measure, cut, join and search strings, and binary where Spark has them for both.
#include <algorithm>

#include "dialect/functions/families/collections.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;
constexpr size_t kNowhere = std::string_view::npos;

// A string counts in characters, and binary in bytes.
struct Units {
  std::string_view text;
  bool bytes;

  Units(const Row& r, size_t index)
      : text(r.text(index)), bytes(r.type(index).is(kBinary) || isAscii(text)) {}
  int64_t count() const { return bytes ? static_cast<int64_t>(text.size()) : characterCount(text); }
  size_t offset(int64_t index) const {
    return bytes ? std::clamp<int64_t>(index, 0, text.size()) : characterOffset(text, index);
  }
  std::string_view substring(int64_t position, int64_t length) const {
    const int64_t start = position > 0 ? position - 1 : position < 0 ? count() + position : 0;
    return length <= 0 ? "" : text.substr(offset(start), offset(start + length) - offset(start));
  }
};

// One string among the arguments makes strings of those that are binary.
ExprPtr resolveTextOrBytes(FunctionCall& call) {
  const bool text = std::ranges::any_of(call.args, [](const ExprPtr& arg) { return arg->type.is(kString); });
  for (size_t i = 0; text && i < call.size(); ++i) {
    if (call.type(i).is(kBinary)) call.cast(i, Type::of(kString));
  }
  return call.kernel(call.type(0));
}

ExprPtr resolveSubstring(FunctionCall& call) {
  const bool plain =
      call.type(0).is(kString) && std::all_of(call.args.begin() + 1, call.args.end(), [](const ExprPtr& arg) {
        return isLiteral(arg) && arg->value > valueOf(0);
      });
  return plain ? call.apply(Op::kSubstring, call.result) : call.kernel(call.result);
}

template <bool kLeft, bool kRight>
Value trimmed(std::string_view text, std::string_view unwanted) {
  // In UTF-8, one character never occurs inside another.
  while (kLeft && !text.empty()) {
    const size_t size = characterOffset(text, 1);
    if (unwanted.find(text.substr(0, size)) == kNowhere) break;
    text.remove_prefix(size);
  }
  while (kRight && !text.empty()) {
    size_t start = text.size() - 1;
    while (start > 0 && !startsCharacter(text[start])) --start;
    if (unwanted.find(text.substr(start)) == kNowhere) break;
    text = text.substr(0, start);
  }
  return valueOf(text);
}

template <bool kLeft, bool kRight>
Value trimKernel(Row& r) {
  return trimmed<kLeft, kRight>(r.text(r.size() - 1), r.size() == 2 ? r.text(0) : " ");
}

template <bool kLeft>
Value padKernel(Row& r) {
  const Units value(r, 0);
  const int64_t missing = r.integer(1) - value.count();
  const std::string_view filler = r.textOr(2, r.type(0).is(kBinary) ? std::string_view("\0", 1) : " ");
  if (missing <= 0 || filler.empty()) return valueOf(value.substring(1, r.integer(1)));
  checkResultSize(missing);
  const int64_t width = r.size() > 2 ? Units(r, 2).count() : 1;
  std::string padding;
  for (int64_t i = 0; i < missing / width; ++i) padding += filler;
  if (missing % width != 0) padding += Units(r, 2).substring(1, missing % width);
  return valueOf(kLeft ? padding.append(value.text) : padding.insert(0, value.text));
}

Value repeated(std::string_view text, int64_t times) {
  checkResultSize(times * static_cast<int64_t>(text.size()));
  std::string result;
  for (int64_t i = 0; i < times && !text.empty(); ++i) result += text;
  return valueOf(std::move(result));
}

ExprPtr resolveConcat(FunctionCall& call) {
  const auto all = [&](auto test) {
    return std::ranges::all_of(call.args, [&](const ExprPtr& arg) { return test(arg->type); });
  };
  if (call.size() == 0) return stringLiteral("");
  if (all([](const Type& type) { return type.is(kList); }))
    return call.call("flatten", {call.call("array", call.args)});
  if (!all([](const Type& type) { return !type.isNested(); }))
    call.mismatch("it takes strings, binary or arrays");
  const bool binary = all([](const Type& type) { return type.is(kBinary) || type.is(kFixed); });
  const Type type = Type::of(binary && !call.context.modes.concatsBinaryAsString ? kBinary : kString);
  for (size_t i = 0; i < call.size(); ++i) call.cast(i, type);
  return call.size() > 8 ? call.kernel(type) : call.apply(Op::kConcat, type);
}

Value concatKernel(Row& r) {
  std::string text;
  for (size_t i = 0; i < r.size(); ++i) text += r.text(i);
  return valueOf(std::move(text));
}

Value concatWithSeparator(Row& r) {
  if (r.isNull(0)) return {};
  std::string text;
  size_t count = 0;
  const auto add = [&](std::string_view part) { text.append(count++ > 0 ? r.text(0) : "").append(part); };
  for (size_t i = 1; i < r.size(); ++i) {
    if (r.isNull(i)) continue;
    if (r.type(i).is(kString)) {
      add(r.text(i));
      continue;
    }
    for (const Value& item : r.items(i)) {
      if (!item.isNull()) add(item.asString());
    }
  }
  return valueOf(std::move(text));
}

Value locateKernel(Row& r) {
  if (r.size() > 2 && r.isNull(2)) return valueOf(0);
  if (r.isNull(0) || r.isNull(1)) return {};
  const int64_t start = r.integerOr(2, 1);
  if (start < 1 || r.text(0).empty()) return valueOf(start < 1 ? 0 : 1);
  const size_t found = r.text(1).find(r.text(0), characterOffset(r.text(1), start - 1));
  return valueOf(found == kNowhere ? 0 : characterCount(r.text(1).substr(0, found)) + 1);
}

Value substringIndex(Row& r) {
  const std::string_view text = r.text(0);
  const std::string_view mark = r.text(1);
  int64_t count = r.integer(2);
  if (mark.empty() || count == 0) return valueOf("");
  size_t at = count > 0 ? kNowhere : text.size();
  if (count > 0) {
    while (count-- > 0 && (at = text.find(mark, at + 1)) != kNowhere) {
    }
    return valueOf(text.substr(0, at));
  }
  while (count++ < 0 && at != kNowhere) at = at == 0 ? kNowhere : text.rfind(mark, at - 1);
  return valueOf(at == kNowhere ? text : text.substr(at + mark.size()));
}

Value splitPart(Row& r) {
  std::string_view rest = r.text(0);
  const std::string_view mark = r.text(1);
  std::vector<std::string_view> parts;
  for (size_t at = 0; !mark.empty() && (at = rest.find(mark)) != kNowhere;
       rest.remove_prefix(at + mark.size())) {
    parts.push_back(rest.substr(0, at));
  }
  parts.push_back(rest);
  const size_t index = partIndex(r.integer(2), parts.size());
  return valueOf(index < parts.size() ? parts[index] : "");
}

Value overlayKernel(Row& r) {
  const Units input(r, 0);
  const int64_t length = r.integerOr(3, -1) >= 0 ? r.integer(3) : Units(r, 1).count();
  return valueOf(fmt::format("{}{}{}", input.substring(1, r.integer(2) - 1), r.text(1),
                             input.substring(r.integer(2) + length, INT32_MAX)));
}

Value findInSet(Row& r) {
  const std::vector<std::string> members = split(r.text(1), ',');
  const auto found = std::ranges::find(members, r.text(0));
  return valueOf(found == members.end() ? 0 : found - members.begin() + 1);
}

ExprPtr resolveElt(FunctionCall& call) {
  const bool binary = !call.context.modes.eltGivesString &&
                      std::all_of(call.args.begin() + 1, call.args.end(),
                                  [](const ExprPtr& arg) { return arg->type.is(kBinary); });
  for (size_t i = 1; i < call.size(); ++i) call.cast(i, Type::of(binary ? kBinary : kString));
  return compose(call.args, [&](Operands x) {
    std::vector<ExprPtr> branches;
    for (size_t i = 1; i < x.size(); ++i)
      branches.insert(branches.end(), {testOf(Op::kEqual, {x[0], wholeNumber(i)}), x[i]});
    if (call.ansi())
      branches.push_back(kernelCall(call.context, call.name, {x[0], wholeNumber(x.size() - 1)}, x[1]->type));
    return operation(Op::kCase, std::move(branches), x[1]->type);
  });
}

Value refuseEltIndex(Row& r) {
  fail("INVALID_ARRAY_INDEX"_class,
       "elt has no value {}, only 1 to {}; with spark.sql.ansi.enabled off it gives NULL", r.integer(0),
       r.integer(1));
}

Value quotedKernel(Row& r) { return valueOf(fmt::format("'{}'", join(split(r.text(0), '\''), "\\'"))); }

constexpr Definition kStrings[] = {
    {"length len char_length character_length", "string -> int", Op::kLength},
    {"length len char_length character_length octet_length", "binary -> int", Op::kByteLength},
    {"octet_length", "string -> int", Op::kByteLength},
    {"bit_length", "string|binary -> int", [](Row& r) { return valueOf(r.text(0).size() * 8); }},
    {"substring substr", "string|binary, int, int? -> $1", resolveSubstring,
     [](Row& r) { return valueOf(Units(r, 0).substring(r.integer(1), r.integerOr(2, INT32_MAX))); }},
    {"left", "string|binary, int",
     [](FunctionCall& c) { return c.call("substring", {c.args[0], intLiteral(1), c.args[1]}); }},
    {"right", "string, int -> string",
     [](Row& r) { return valueOf(Units(r, 0).substring(-r.integer(1), r.integer(1))); }},
    {"substring_index", "string, string, int -> string", substringIndex},
    {"split_part", "string, string, int -> string", splitPart},
    {"trim", "string, string? -> string", trimKernel<true, true>},
    {"ltrim", "string, string? -> string", trimKernel<true, false>},
    {"rtrim", "string, string? -> string", trimKernel<false, true>},
    {"btrim", "string, string? -> string",
     [](Row& r) { return trimmed<true, true>(r.text(0), r.textOr(1, " ")); }},
    {"lpad", "string|binary, int, string|binary?", resolveTextOrBytes, padKernel<true>},
    {"rpad", "string|binary, int, string|binary?", resolveTextOrBytes, padKernel<false>},
    {"concat ||", "any...", resolveConcat, concatKernel},
    {"concat_ws", "string, string|array<string>... -> string", concatWithSeparator, kTakesNulls},
    {"repeat", "string, int -> string", [](Row& r) { return repeated(r.text(0), r.integer(1)); }},
    {"space", "int -> string", [](Row& r) { return repeated(" ", r.integer(0)); }},
    {"reverse", "string -> string",
     [](Row& r) {
       std::vector<std::string_view> characters = charactersOf(r.text(0));
       std::string text;
       for (auto c = characters.rbegin(); c != characters.rend(); ++c) text += *c;
       return valueOf(std::move(text));
     }},
    {"replace", "string, string -> string",
     [](FunctionCall& c) { return c.call("replace", {c.args[0], c.args[1], stringLiteral("")}); }},
    {"replace", "string, string, string -> string", Op::kReplace},
    {"overlay", "string|binary, string|binary, int, int?", resolveTextOrBytes, overlayKernel},
    {"contains", "string, string -> boolean", Op::kContains},
    {"contains", "binary, binary -> boolean",
     [](Row& r) { return valueOf(r.text(0).find(r.text(1)) != kNowhere); }},
    {"startswith", "string, string -> boolean", Op::kStartsWith},
    {"startswith", "binary, binary -> boolean",
     [](Row& r) { return valueOf(r.text(0).starts_with(r.text(1))); }},
    {"endswith", "string, string -> boolean", Op::kEndsWith},
    {"endswith", "binary, binary -> boolean", [](Row& r) { return valueOf(r.text(0).ends_with(r.text(1))); }},
    {"instr", "string, string -> int", Op::kPosition},
    {"locate position", "string, string, int? -> int", locateKernel, kTakesNulls},
    {"find_in_set", "string, string -> int", findInSet},
    {"elt", "int, string|binary, string|binary...", resolveElt, refuseEltIndex},
    {"quote", "string -> string", quotedKernel},
};

}  // namespace

Family stringFamily() { return kStrings; }

size_t partIndex(int64_t number, size_t parts) {
  if (number == 0)
    fail("INVALID_INDEX_OF_ZERO"_class, "split_part counts from 1, or back from -1; there is no part 0");
  return number > 0 ? number - 1 : parts + number;
}

}  // namespace sandur::dialect
