#pragma once

#include <string>
#include <string_view>

#include "base/strings.h"
#include "table/type.h"

// Collations as a part of types. How they compare is in dialect/functions/values/collator.h.
namespace sandur {

inline constexpr std::string_view kBinaryCollation = "UTF8_BINARY";
// That of a string which is made of columns with different collations. It can be shown, but not compared.
inline constexpr std::string_view kIndeterminateCollation = "null";

// DEFAULT COLLATION, among the properties of a table and the settings of a view.
inline constexpr char kDefaultCollationKey[] = "collation";

// What the name of a collation says.
struct Collation {
  enum class Kind { kBinary, kLowerCase, kIcu };
  Kind kind = Kind::kBinary;
  std::string locale;  // ICU's id; empty for its root
  bool ignoresCase = false;
  bool ignoresAccents = false;
  bool trims = false;  // spaces at the end do not count
  std::string name;    // as Spark spells it: "sr_Cyrl_SRB_CI_AI"
};

// Takes any case, the options in any order, and SYSTEM.BUILTIN in front. Throws COLLATION_INVALID_NAME.
Collation parseCollation(std::string_view name);
std::vector<std::string> collationNames();

Type collatedString(std::string_view collation);
// At any depth.
bool holdsCollation(const Type& type);
Type withoutCollations(Type type);
// With `collation` for each string that has named none, and is no char(n) or varchar(n).
Type withDefaultCollation(Type type, std::string_view collation);

// In Spark's JSON of a schema, strings are plain. This entry of the nearest field's metadata has their
// collations, as in {"tags.element": "icu.de_CI"}.
inline constexpr std::string_view kCollationsKey = "__COLLATIONS";
// Throws INDETERMINATE_COLLATION_IN_SCHEMA.
Properties collationEntriesOf(const Field& field);
void applyCollationEntries(const Properties& entries, Field& field);

}  // namespace sandur
