#include "table/collation.h"

#include <unicode/locid.h>
#include <unicode/ucol.h>

#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "base/strings.h"

namespace sandur {
namespace {

// The collations without options, by their names in upper case. Spark names a country by three letters.
const std::map<std::string, Collation, std::less<>>& baseCollations() {
  static const auto all = [] {
    std::map<std::string, Collation, std::less<>> found{
        {"UNICODE", {.kind = Collation::Kind::kIcu, .name = "UNICODE"}},
        {"UTF8_BINARY", {.name = "UTF8_BINARY"}},
        {"UTF8_LCASE", {.kind = Collation::Kind::kLowerCase, .name = "UTF8_LCASE"}}};
    for (int32_t i = 0; i < ucol_countAvailable(); ++i) {
      const icu::Locale locale(ucol_getAvailable(i));
      if (*locale.getVariant() != '\0') continue;
      std::vector<std::string> parts{locale.getLanguage(), locale.getScript(), locale.getISO3Country()};
      std::erase(parts, "");
      const std::string name = join(parts, "_");
      found.emplace(toUpper(name),
                    Collation{.kind = Collation::Kind::kIcu, .locale = locale.getName(), .name = name});
    }
    return found;
  }();
  return all;
}

// False if one is unknown, or says again what another has said.
bool takeCollationOptions(const std::vector<std::string>& options, Collation& collation) {
  std::string said;
  for (const std::string& option : options) {
    const bool ofIcu = option == "CI" || option == "CS" || option == "AI" || option == "AS";
    if (ofIcu ? collation.kind != Collation::Kind::kIcu : option != "RTRIM") return false;
    if (said.find(option[0]) != std::string::npos) return false;
    said += option[0];
    collation.ignoresCase |= option == "CI";
    collation.ignoresAccents |= option == "AI";
    collation.trims |= option == "RTRIM";
  }
  collation.name += fmt::format("{}{}{}", collation.ignoresCase ? "_CI" : "",
                                collation.ignoresAccents ? "_AI" : "", collation.trims ? "_RTRIM" : "");
  return true;
}

template <typename AnyType, typename Visit>
void forEachStringPath(AnyType& type, const std::string& path, const Visit& visit) {
  if (type.is(TypeKind::kString)) visit(type, path);
  if (type.is(TypeKind::kStruct)) return;
  for (auto& part : type.fields) forEachStringPath(part.type, path + "." + part.name, visit);
}

}  // namespace

Collation parseCollation(std::string_view name) {
  constexpr std::string_view kHome = "SYSTEM.BUILTIN.";
  constexpr size_t kMostOptions = 3;
  std::string base = toUpper(name);
  if (base.starts_with(kHome)) base.erase(0, kHome.size());
  std::vector<std::string> options;
  while (!baseCollations().contains(base) && base.find('_') != std::string::npos &&
         options.size() < kMostOptions) {
    options.push_back(base.substr(base.rfind('_') + 1));
    base.erase(base.rfind('_'));
  }
  if (const auto found = baseCollations().find(base); found != baseCollations().end()) {
    if (Collation collation = found->second; takeCollationOptions(options, collation)) return collation;
  }
  fail("COLLATION_INVALID_NAME"_class, "There is no collation {}{}; SELECT * FROM collations() lists them",
       name, didYouMean(name, collationNames()));
}

std::vector<std::string> collationNames() {
  std::vector<std::string> names;
  for (const auto& [key, base] : baseCollations()) {
    if (base.kind != Collation::Kind::kIcu) continue;
    for (const char* options : {"", "_AI", "_CI", "_CI_AI"})
      names.insert(names.end(), {base.name + options, base.name + options + "_RTRIM"});
  }
  std::ranges::sort(names);
  names.insert(names.begin(), {"UTF8_BINARY", "UTF8_LCASE", "UTF8_BINARY_RTRIM", "UTF8_LCASE_RTRIM"});
  return names;
}

Type collatedString(std::string_view collation) {
  return {.kind = TypeKind::kString, .collation = std::string(collation)};
}

bool holdsCollation(const Type& type) {
  return type.isCollated() || std::ranges::any_of(type.fields, holdsCollation, &Field::type);
}

Type withoutCollations(Type type) {
  type.collation.clear();
  for (Field& field : type.fields) field.type = withoutCollations(std::move(field.type));
  return type;
}

Type withDefaultCollation(Type type, std::string_view collation) {
  if (type.is(TypeKind::kString) && type.collation.empty() && type.length == 0) type.collation = collation;
  for (Field& field : type.fields) field.type = withDefaultCollation(std::move(field.type), collation);
  return type;
}

Properties collationEntriesOf(const Field& field) {
  Properties entries;
  forEachStringPath(field.type, field.name, [&](const Type& type, const std::string& path) {
    if (type.collation == kIndeterminateCollation) {
      fail("INDETERMINATE_COLLATION_IN_SCHEMA"_class,
           "The column {} is made of strings with different collations. Give it one with COLLATE", path);
    }
    if (type.isCollated())
      entries[path] = (type.collation.starts_with("UTF8_") ? "spark." : "icu.") + type.collation;
  });
  return entries;
}

void applyCollationEntries(const Properties& entries, Field& field) {
  forEachStringPath(field.type, field.name, [&](Type& type, const std::string& path) {
    const auto entry = entries.find(path);
    if (entry == entries.end()) return;
    const std::vector<std::string> parts = split(entry->second, '.');
    if (parts.size() < 2 || !(equalsIgnoreCase(parts[0], "spark") || equalsIgnoreCase(parts[0], "icu"))) {
      fail("COLLATION_INVALID_PROVIDER"_class,
           "The column {} has the collation {}, which is neither of spark nor of icu", path, entry->second);
    }
    type.collation = parseCollation(parts[1]).name;
  });
}

}  // namespace sandur
