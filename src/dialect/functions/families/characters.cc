// Functions that go by what each character is: its case, code or sound.
#include <unicode/uchar.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "dialect/functions/definition.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

Value translateKernel(Row& r) {
  const std::u32string from = toCodePoints(r.text(1));
  const std::u32string to = toCodePoints(r.text(2));
  std::string text;
  for (const char32_t c : toCodePoints(r.text(0))) {
    const size_t index = from.find(c);
    if (index == std::u32string::npos || (index < to.size() && to[index] != 0))
      appendCodePoint(text, index == std::u32string::npos ? c : to[index]);
  }
  return valueOf(std::move(text));
}

Value initialCapitals(Row& r) {
  std::vector<std::string> words = split(r.text(0), ' ');
  for (std::string& word : words) word = capitalized(word);
  return valueOf(join(words, " "));
}

Value editDistance(Row& r) {
  const std::u32string a = toCodePoints(r.text(0));
  const std::u32string b = toCodePoints(r.text(1));
  std::vector<int64_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char32_t c : a) {
    int64_t diagonal = costs[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      diagonal = std::exchange(
          costs[j], std::min({costs[j] + 1, costs[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
  }
  return valueOf(costs.back() > r.integerOr(2, INT64_MAX) ? -1 : costs.back());
}

Value soundexKernel(Row& r) {
  const std::string text = toUpper(r.text(0));
  if (text.empty() || !isAsciiLetter(text[0])) return valueOf(r.text(0));
  const auto codeOf = [](char c) { return isAsciiLetter(c) ? "01230127022455012623017202"[c - 'A'] : '0'; };
  std::string result = text.substr(0, 1);
  char last = codeOf(text[0]);
  for (const char c : text.substr(1)) {
    if (codeOf(c) == '7') continue;  // H and W do not part two consonants
    if (codeOf(c) != '0' && codeOf(c) != last) result += codeOf(c);
    last = codeOf(c);
  }
  result.resize(4, '0');
  return valueOf(std::move(result));
}

ExprPtr resolveMask(FunctionCall& call) {
  for (size_t i = 1; i < call.size(); ++i) {
    const Value mask = call.constant(i);
    if (!mask.isNull() && (characterCount(mask.asString()) != 1 || mask.asString().size() == 4))
      call.mismatch("DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE"_class,
                    fmt::format("argument {} must be one character", i + 1));
  }
  return call.kernel(call.result);
}

Value maskKernel(Row& r) {
  if (r.isNull(0)) return {};
  constexpr std::string_view kDefaults[] = {"X", "x", "n", ""};
  std::string text;
  for (const char32_t c : toCodePoints(r.text(0))) {
    const auto category =
        c > 0xffff ? U_SURROGATE : static_cast<UCharCategory>(u_charType(static_cast<UChar32>(c)));
    const size_t kind = category == U_UPPERCASE_LETTER       ? 1
                        : category == U_LOWERCASE_LETTER     ? 2
                        : category == U_DECIMAL_DIGIT_NUMBER ? 3
                                                             : 4;
    const std::string_view mask = kind >= r.size() ? kDefaults[kind - 1] : r.isNull(kind) ? "" : r.text(kind);
    if (mask.empty()) appendCodePoint(text, c);
    text.append(mask).append(c > 0xffff ? mask : "");
  }
  return valueOf(std::move(text));
}

Value luhnCheck(Row& r) {
  const std::string_view digits = r.text(0);
  int sum = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const int term = (digits[digits.size() - 1 - i] - '0') * (i % 2 == 1 ? 2 : 1);
    sum = (sum + term / 10 + term % 10) % 10;
  }
  return valueOf(!digits.empty() && std::ranges::all_of(digits, isAsciiDigit) && sum == 0);
}

ExprPtr resolveCharacter(FunctionCall& call) {
  return compose(call.args, [&](Operands x) {
    const ExprPtr byte = operation(Op::kRemainder, {x[0], wholeNumber(256)}, Type::of(TypeKind::kInt));
    return caseWhen(testOf(Op::kLess, {x[0], wholeNumber(0)}), stringLiteral(""),
                    operation(Op::kCharacter, {byte}, call.result));
  });
}

constexpr Definition kCharacters[] = {
    {"upper ucase", "string -> string", [](Row& r) { return valueOf(upperCase(r.text(0))); }},
    {"lower lcase", "string -> string", [](Row& r) { return valueOf(lowerCase(r.text(0))); }},
    {"initcap", "string -> string", initialCapitals},
    {"translate", "string, string, string -> string", translateKernel},
    {"ascii", "string -> int", Op::kCodePoint},
    {"char chr", "bigint -> string", resolveCharacter},
    {"levenshtein", "string, string, int? -> int", editDistance},
    {"soundex", "string -> string", soundexKernel},
    {"mask", "=string, =string?, =string?, =string?, =string? -> string", resolveMask, maskKernel,
     kTakesNulls},
    {"luhn_check", "string -> boolean", luhnCheck},
};

}  // namespace

Family characterFamily() { return kCharacters; }

}  // namespace sandur::dialect
