#include "dialect/functions/values/collator.h"

#include <unicode/stsearch.h>
#include <unicode/tblcoll.h>
#include <unicode/uchar.h>

#include <map>

#include "base/error.h"
#include "base/utf8.h"
#include "dialect/functions/types.h"

namespace sandur::dialect {
namespace {

using Matches = std::vector<Collator::Match>;

void requireIcuSuccess(UErrorCode status) {
  if (U_FAILURE(status))
    fail(ErrorCode::kUnsupported, "ICU cannot apply the collation ({})", u_errorName(status));
}

// UTF8_LCASE lowers each character alone, so it knows only one sigma.
void appendLowered(std::string& out, char32_t c) {
  if (c == U'İ') {
    out += "i\u0307";
  } else {
    appendCodePoint(out, c == U'ς' ? U'σ' : static_cast<char32_t>(u_tolower(static_cast<UChar32>(c))));
  }
}

std::string loweredByCharacter(std::string_view text) {
  if (isAscii(text)) return toLower(text);
  std::string lowered;
  for (const char32_t c : toCodePoints(text)) appendLowered(lowered, c);
  return lowered;
}

// `places` has for each offset in `text` the one to report, or npos where no match may begin or end. If it is
// empty, they are the same.
Matches byteMatches(std::string_view text, std::string_view pattern, Collator::Overlap overlap,
                    const std::vector<size_t>& places = {}) {
  constexpr size_t kNone = std::string_view::npos;
  Matches found;
  for (size_t at = 0; (at = text.find(pattern, at)) != kNone;) {
    const size_t end = at + pattern.size();
    const Collator::Match match =
        places.empty() ? Collator::Match{at, end} : Collator::Match{places[at], places[end]};
    const bool whole = match.begin != kNone && match.end != kNone;
    if (whole) found.push_back(match);
    at = whole && overlap == Collator::Overlap::kNo ? end : at + 1;
  }
  return found;
}

Matches lowerCaseMatches(std::string_view text, std::string_view pattern, Collator::Overlap overlap) {
  if (isAscii(text)) return byteMatches(toLower(text), loweredByCharacter(pattern), overlap);
  std::string lowered;
  std::vector<size_t> places;
  for (const std::string_view character : charactersOf(text)) {
    places.push_back(character.data() - text.data());
    lowered += loweredByCharacter(character);
    places.resize(lowered.size(), std::string_view::npos);
  }
  places.push_back(text.size());
  return byteMatches(lowered, loweredByCharacter(pattern), overlap, places);
}

Matches icuMatches(icu::RuleBasedCollator& rules, std::string_view text, std::string_view pattern,
                   Collator::Overlap overlap) {
  const auto units = icu::UnicodeString::fromUTF8(text);
  std::vector<size_t> places;
  for (const std::string_view character : charactersOf(text))
    places.insert(places.end(), character.size() == 4 ? 2 : 1, character.data() - text.data());
  places.resize(units.length() + 1, text.size());
  UErrorCode status = U_ZERO_ERROR;
  icu::StringSearch search(icu::UnicodeString::fromUTF8(pattern), units, &rules, nullptr, status);
  requireIcuSuccess(status);
  search.setAttribute(USEARCH_OVERLAP, overlap == Collator::Overlap::kYes ? USEARCH_ON : USEARCH_OFF, status);
  Matches found;
  for (int32_t last = -1, at = search.first(status); at > last; last = at, at = search.next(status)) {
    if (search.getMatchedLength() > 0)
      found.push_back({places.at(at), places.at(at + search.getMatchedLength())});
  }
  requireIcuSuccess(status);
  return found;
}

}  // namespace

struct Collator::Icu {
  std::unique_ptr<icu::RuleBasedCollator> rules;
  icu::Locale language;
};

const Collator& Collator::of(const Type& type) {
  thread_local std::map<std::string, Collator, std::less<>> collators;
  if (type.collation == kIndeterminateCollation) {
    fail("INDETERMINATE_COLLATION"_class,
         "A string that is made of columns with different collations cannot be compared. Give it one with "
         "COLLATE");
  }
  return collators
      .try_emplace(type.collation,
                   type.collation.empty() ? kBinaryCollation : std::string_view(type.collation))
      .first->second;
}

Collator::Collator(std::string_view name) : collation_(parseCollation(name)) {
  if (collation_.kind != Collation::Kind::kIcu) return;
  UErrorCode status = U_ZERO_ERROR;
  icu_ = std::make_unique<Icu>();
  icu_->rules.reset(static_cast<icu::RuleBasedCollator*>(
      icu::Collator::createInstance(icu::Locale(collation_.locale.c_str()), status)));
  requireIcuSuccess(status);
  const UColAttributeValue strength = collation_.ignoresAccents ? UCOL_PRIMARY
                                      : collation_.ignoresCase  ? UCOL_SECONDARY
                                                                : UCOL_TERTIARY;
  icu_->rules->setAttribute(UCOL_STRENGTH, strength, status);
  if (collation_.ignoresAccents && !collation_.ignoresCase)
    icu_->rules->setAttribute(UCOL_CASE_LEVEL, UCOL_ON, status);
  icu_->language = icu_->rules->getLocale(ULOC_ACTUAL_LOCALE, status);
  requireIcuSuccess(status);
}

Collator::~Collator() = default;

std::string_view Collator::trimmed(std::string_view text) const {
  return collation_.trims ? text.substr(0, text.find_last_not_of(' ') + 1) : text;
}

std::string Collator::key(std::string_view text) const {
  text = trimmed(text);
  if (!icu_)
    return collation_.kind == Collation::Kind::kBinary ? std::string(text) : loweredByCharacter(text);
  const auto units = icu::UnicodeString::fromUTF8(text);
  std::string bytes(2 * text.size() + 8, '\0');
  const auto write = [&] {
    return icu_->rules->getSortKey(units, reinterpret_cast<uint8_t*>(bytes.data()),
                                   static_cast<int32_t>(bytes.size()));
  };
  const int32_t size = write();
  const bool fits = size <= std::ssize(bytes);
  bytes.resize(size);
  if (!fits) write();
  return bytes;
}

Matches Collator::matches(std::string_view text, std::string_view pattern, Overlap overlap) const {
  if (text.empty() || pattern.empty()) return {};
  if (icu_) return icuMatches(*icu_->rules, text, pattern, overlap);
  return collation_.kind == Collation::Kind::kBinary ? byteMatches(text, pattern, overlap)
                                                     : lowerCaseMatches(text, pattern, overlap);
}

std::string Collator::inCase(Case wanted, std::string_view text) const {
  // So in Spark, the Turkish upper case of "i" depends on the characters around it.
  if (wanted != Case::kTitle && isAscii(text)) return wanted == Case::kUpper ? toUpper(text) : toLower(text);
  const icu::Locale& language = icu_ ? icu_->language : icu::Locale::getRoot();
  auto units = icu::UnicodeString::fromUTF8(text);
  if (wanted == Case::kUpper) units.toUpper(language);
  if (wanted == Case::kLower) units.toLower(language);
  if (wanted == Case::kTitle) units.toTitle(nullptr, language);
  std::string result;
  units.toUTF8String(result);
  return result;
}

Value collationKeyOf(const Value& value, const Type& type) {
  if (value.isNull() || !holdsCollation(type)) return value;
  if (!type.isNested()) return Value::ofString(Collator::of(type).key(value.asString()));
  Value::Items keys;
  for (const Value& item : value.items()) keys.push_back(collationKeyOf(item, itemType(type, keys.size())));
  return Value::ofItems(std::move(keys));
}

}  // namespace sandur::dialect
