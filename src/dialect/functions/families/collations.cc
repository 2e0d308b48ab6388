// Functions that name collations, and the kernels of keys.
#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/uvernum.h>

#include <deque>
#include <map>

#include "base/utf8.h"
#include "dialect/collation_keys.h"
#include "dialect/functions/collation_ranks.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/values/collator.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

ExprPtr resolveCollate(FunctionCall& call) {
  const Value name = call.constant(1, "NON_FOLDABLE_ARGUMENT"_class);
  if (name.isNull())
    call.mismatch("DATATYPE_MISMATCH.UNEXPECTED_NULL"_class, "the collation must not be NULL");
  const Type type = collatedString(parseCollation(name.asString()).name);
  return withRank(recollated(call.args[0], type), CollationRank::kExplicit);
}

ExprPtr resolveCollationName(FunctionCall& call) {
  const Type& type = call.type(0);
  if (type.collation == kIndeterminateCollation) return stringLiteral(kIndeterminateCollation);
  return stringLiteral("SYSTEM.BUILTIN." + Collator::of(type).collation().name);
}

Value describedCollation(const Collation& collation) {
  const auto textOrNull = [](const icu::UnicodeString& units) {
    std::string text;
    return units.toUTF8String(text).empty() ? Value{} : valueOf(text);
  };
  const icu::Locale locale(collation.locale.c_str());
  icu::UnicodeString language;
  icu::UnicodeString country;
  if (!collation.locale.empty()) {
    locale.getDisplayLanguage(icu::Locale::getEnglish(), language);
    locale.getDisplayCountry(icu::Locale::getEnglish(), country);
  }
  const bool ignoresCase = collation.ignoresCase || collation.kind == Collation::Kind::kLowerCase;
  const std::string version = fmt::format("{}.{}.{}.0", U_ICU_VERSION_MAJOR_NUM, U_ICU_VERSION_MINOR_NUM,
                                          U_ICU_VERSION_PATCHLEVEL_NUM);
  return Value::ofItems({valueOf("SYSTEM"), valueOf("BUILTIN"), valueOf(collation.name), textOrNull(language),
                         textOrNull(country),
                         valueOf(collation.ignoresAccents ? "ACCENT_INSENSITIVE" : "ACCENT_SENSITIVE"),
                         valueOf(ignoresCase ? "CASE_INSENSITIVE" : "CASE_SENSITIVE"),
                         valueOf(collation.trims ? "RTRIM" : "NO_PAD"),
                         collation.kind == Collation::Kind::kIcu ? valueOf(version) : Value{}});
}

ExprPtr resolveCollationList(FunctionCall&) {
  std::vector<Field> columns;
  for (const char* name : {"CATALOG", "SCHEMA", "NAME", "LANGUAGE", "COUNTRY", "ACCENT_SENSITIVITY",
                           "CASE_SENSITIVITY", "PAD_ATTRIBUTE", "ICU_VERSION"})
    columns.push_back({.name = name, .type = Type::of(kString)});
  Value::Items rows;
  for (const std::string& name : collationNames()) rows.push_back(describedCollation(parseCollation(name)));
  return literal(valueOf(std::move(rows)), listWithoutNulls(Type::structOf(std::move(columns))));
}

Value collationKeyKernel(Row& r) {
  return r.type(0).isNested() ? collationKeyOf(r.value(0), r.type(0))
                              : valueOf(Collator::of(r.type(0)).key(r.text(0)));
}

// For each key in the second array, the next element of the first that has it.
Value elementsWithKeys(Row& r) {
  std::map<Value, std::deque<Value>> unused;
  for (Value& element : r.items(0)) {
    std::deque<Value>& equals = unused[collationKeyOf(element, r.type(0).element())];
    equals.push_back(std::move(element));
  }
  Value::Items elements;
  for (const Value& key : r.items(1)) {
    if (key.isNull()) {
      elements.emplace_back();
      continue;
    }
    std::deque<Value>& equals = unused.at(key);
    elements.push_back(std::move(equals.at(0)));
    equals.pop_front();
  }
  return valueOf(std::move(elements));
}

// Characters that Java's regular expressions take for equal when they ignore case become the same.
Value caselessText(Row& r) {
  if (isAscii(r.text(0))) return valueOf(toLower(r.text(0)));
  std::string text;
  for (const char32_t c : toCodePoints(r.text(0)))
    appendCodePoint(text, u_tolower(u_toupper(static_cast<UChar32>(c))));
  return valueOf(std::move(text));
}

constexpr Definition kCollations[] = {
    {"collate", "=string, =string", resolveCollate},
    {"collation", "=string", resolveCollationName},
    {"_collation_key", "", collationKeyKernel},
    {"_elements_with_keys", "", elementsWithKeys},
    {"_caseless_text", "", caselessText},
    {"_caseless_regex", "",
     [](Row& r) { return valueOf(r.text(0).empty() ? "" : fmt::format("(?ui){}", r.text(0))); }},
};

constexpr Definition kCollationLists[] = {{"collations", "", resolveCollationList}};

}  // namespace

Family collationFamily() { return kCollations; }
Family collationListFamily() { return kCollationLists; }

}  // namespace sandur::dialect
