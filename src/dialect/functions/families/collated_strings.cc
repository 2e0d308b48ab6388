// The kernels that search strings, or change their case, under a collation. collation_rules.cc chooses them.
#include <algorithm>
#include <map>

#include "base/utf8.h"
#include "dialect/functions/families/collections.h"
#include "dialect/functions/values/collator.h"
#include "dialect/functions/values/unicode.h"

namespace sandur::dialect {
namespace {

using Overlap = Collator::Overlap;

const Collator& collatorOf(const Row& r) { return Collator::of(r.type(0)); }

template <bool kAtStart, bool kAtEnd>
Value holdsCollated(Row& r) {
  const Collator& collator = collatorOf(r);
  const std::string_view text = collator.trimmed(r.text(0));
  const std::string_view part = collator.trimmed(r.text(1));
  return valueOf(part.empty() ||
                 std::ranges::any_of(collator.matches(text, part, Overlap::kYes), [&](const auto& match) {
                   return (!kAtStart || match.begin == 0) && (!kAtEnd || match.end == text.size());
                 }));
}

Value collatedPosition(const Collator& collator, std::string_view text, std::string_view part,
                       int64_t start) {
  part = collator.trimmed(part);
  if (start < 1 || part.empty()) return valueOf(start < 1 ? 0 : 1);
  const size_t from = characterOffset(text, start - 1);
  for (const Collator::Match& match : collator.matches(text, part, Overlap::kYes)) {
    if (match.begin >= from) return valueOf(characterCount(text.substr(0, match.begin)) + 1);
  }
  return valueOf(0);
}

Value locateCollated(Row& r) {
  if (r.size() > 2 && r.isNull(2)) return valueOf(0);
  if (r.isNull(0) || r.isNull(1)) return {};
  return collatedPosition(collatorOf(r), r.text(1), r.text(0), r.integerOr(2, 1));
}

Value findCollatedInSet(Row& r) {
  const Collator& collator = collatorOf(r);
  const std::vector<std::string> members = split(r.text(1), ',');
  const auto found = std::ranges::find(members, collator.key(r.text(0)),
                                       [&](const std::string& member) { return collator.key(member); });
  return valueOf(found == members.end() ? 0 : found - members.begin() + 1);
}

// In at most `limit` parts.
std::vector<std::string> splitCollated(const Collator& collator, std::string_view text,
                                       std::string_view separator, size_t limit = SIZE_MAX) {
  std::vector<std::string> parts;
  size_t start = 0;
  for (const Collator::Match& match : collator.matches(text, separator, Overlap::kNo)) {
    if (parts.size() + 1 == limit) break;
    parts.emplace_back(text.substr(start, match.begin - start));
    start = match.end;
  }
  parts.emplace_back(text.substr(start));
  return parts;
}

Value replaceCollated(Row& r) {
  const std::vector<std::string> parts = splitCollated(collatorOf(r), r.text(0), r.text(1));
  checkResultSize((std::ssize(parts) - 1) * std::ssize(r.textOr(2, "")));
  return valueOf(join(parts, r.textOr(2, "")));
}

Value splitPartCollated(Row& r) {
  const Collator& collator = collatorOf(r);
  const std::vector<std::string> parts = splitCollated(collator, r.text(0), collator.trimmed(r.text(1)));
  const size_t index = partIndex(r.integer(2), parts.size());
  return valueOf(index < parts.size() ? parts[index] : "");
}

Value collatedTextToMap(Row& r) {
  const Collator& collator = collatorOf(r);
  Value::Items entries;
  for (const std::string& entry : splitCollated(collator, r.text(0), r.text(1))) {
    const std::vector<std::string> parts = splitCollated(collator, entry, r.text(2), 2);
    entries.insert(entries.end(), {valueOf(parts[0]), parts.size() > 1 ? valueOf(parts[1]) : Value{}});
  }
  return checkedMap(std::move(entries), r);
}

Value substringIndexCollated(Row& r) {
  const Collator& collator = collatorOf(r);
  const std::string_view text = r.text(0);
  const std::string_view mark = collator.trimmed(r.text(1));
  const int64_t count = r.integer(2);
  if (mark.empty() || count == 0) return valueOf("");
  const std::vector<Collator::Match> marks = collator.matches(text, mark, Overlap::kYes);
  if (std::abs(count) > std::ssize(marks)) return valueOf(text);
  return valueOf(count > 0 ? text.substr(0, marks[count - 1].begin)
                           : text.substr(marks[marks.size() + count].end));
}

struct CharacterMatch {
  size_t size = 0;
  size_t character = 0;  // its index
};

// The longest match of any of `characters` that begins at each place of the text, or with `byEnd` ends there.
std::map<size_t, CharacterMatch> characterMatches(const Collator& collator, std::string_view text,
                                                  std::string_view characters, bool byEnd = false) {
  std::map<size_t, CharacterMatch> longest;
  size_t index = 0;
  for (const std::string_view character : charactersOf(characters)) {
    for (const Collator::Match& match : collator.matches(text, character, Overlap::kYes)) {
      CharacterMatch& best = longest[byEnd ? match.end : match.begin];
      if (match.end - match.begin > best.size) best = {match.end - match.begin, index};
    }
    ++index;
  }
  return longest;
}

Value translateCollated(Row& r) {
  const std::string_view text = r.text(0);
  const auto matches = characterMatches(collatorOf(r), text, r.text(1));
  const std::vector<std::string_view> replacements = charactersOf(r.text(2));
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const auto match = matches.find(at);
    if (match == matches.end()) {
      result += text[at++];
      continue;
    }
    const auto [size, character] = match->second;
    if (character < replacements.size() && replacements[character][0] != '\0')
      result += replacements[character];
    at += size;
  }
  return valueOf(std::move(result));
}

template <bool kLeft, bool kRight, size_t kText = 1>
Value trimCollated(Row& r) {
  const Collator& collator = collatorOf(r);
  const std::string_view unwanted = r.text(1 - kText);
  std::string_view text = r.text(kText);
  if (kLeft) {
    const auto matches = characterMatches(collator, text, unwanted);
    size_t start = 0;
    while (matches.contains(start)) start += matches.at(start).size;
    text.remove_prefix(start);
  }
  if (!kRight) return valueOf(text);
  // Spaces that do not count stay, and what is before them goes.
  const size_t counted =
      unwanted.find(' ') == std::string_view::npos ? collator.trimmed(text).size() : text.size();
  const auto matches = characterMatches(collator, text, unwanted, true);
  size_t end = counted;
  while (matches.contains(end)) end -= matches.at(end).size;
  return valueOf(std::string(text.substr(0, end)).append(text.substr(counted)));
}

template <Collator::Case kCase>
Value inCollatedCase(Row& r) {
  return valueOf(collatorOf(r).inCase(kCase, r.text(0)));
}

constexpr Definition kCollatedStrings[] = {
    {"_collated_contains", "", holdsCollated<false, false>},
    {"_collated_startswith", "", holdsCollated<true, false>},
    {"_collated_endswith", "", holdsCollated<false, true>},
    {"_collated_instr", "", [](Row& r) { return collatedPosition(collatorOf(r), r.text(0), r.text(1), 1); }},
    {"_collated_locate _collated_position", "", locateCollated, kTakesNulls},
    {"_collated_find_in_set", "", findCollatedInSet},
    {"_collated_replace", "", replaceCollated},
    {"_collated_split_part", "", splitPartCollated},
    {"_collated_str_to_map", "", collatedTextToMap},
    {"_collated_substring_index", "", substringIndexCollated},
    {"_collated_translate", "", translateCollated},
    {"_collated_trim", "", trimCollated<true, true>},
    {"_collated_ltrim", "", trimCollated<true, false>},
    {"_collated_rtrim", "", trimCollated<false, true>},
    {"_collated_btrim", "", trimCollated<true, true, 0>},
    {"_collated_upper _collated_ucase", "", inCollatedCase<Collator::Case::kUpper>},
    {"_collated_lower _collated_lcase", "", inCollatedCase<Collator::Case::kLower>},
    {"_collated_initcap", "", inCollatedCase<Collator::Case::kTitle>},
};

}  // namespace

Family collatedStringFamily() { return kCollatedStrings; }

}  // namespace sandur::dialect
