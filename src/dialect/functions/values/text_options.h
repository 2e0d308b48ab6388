#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/strings.h"
#include "dialect/functions/values/datetime_pattern.h"
#include "dialect/functions/values/decimal.h"
#include "dialect/functions/values/legacy_pattern.h"
#include "sql/modes.h"
#include "table/type.h"

namespace sandur::dialect {

// What is an error in a file, where Spark's reader would give a wrong value or fail too.
struct TextGuards {
  bool misplacedGroups = false;  // 5,25 is not 525
  bool looseDates = false;       // 1/2/2024 for dd/MM/yyyy
};

// The options of a JSON, CSV or XML function or reader, with names in lower case, and what the formats share.
class TextOptions {
 public:
  // Options reach a kernel as one string.
  static std::string pack(const Properties& options);
  TextOptions(std::string_view packed, const TimeZone& sessionZone);
  TextOptions(Properties options, const TimeZone& sessionZone, TextGuards guards);

  const Properties& all() const { return options_; }
  std::optional<std::string_view> find(std::string_view name) const;
  bool flag(std::string_view name, bool fallback) const { return booleanProperty(options_, name, fallback); }
  bool failsFast() const { return equalsIgnoreCase(find("mode").value_or(""), "failfast"); }
  const TimeZone& zone() const { return zone_; }

  // Some of the session's modes travel among the options.
  static void addModes(Properties& options, const sql::Modes& modes);
  bool lastVariantKeyWins() const;
  std::string writeBinary(std::string_view bytes) const;
  std::optional<std::string> readBinary(std::string_view text) const;

  // The column that takes each whole record as a variant.
  std::optional<std::string_view> singleVariantColumn() const { return find("singlevariantcolumn"); }
  // Throws if there is one, unless `columns` are that one and perhaps the one for corrupt records.
  void checkSingleVariantColumn(const std::vector<Field>& columns) const;

  // For dates and timestamps. Text that does not fit gives NULL.
  Value readDatetime(std::string_view text, const Type& type) const;
  std::string writeDatetime(int64_t ticks, const Type& type) const;
  bool spellsDate(std::string_view text) const;
  // The kind of timestamp that inference takes the text for, if any.
  std::optional<TypeKind> timestampKindOf(std::string_view text) const;

  // With the marks of the option locale. Text that does not fit gives NULL.
  Value readDecimal(std::string_view text, const Type& type) const;
  // Likewise, in the narrowest decimal that loses nothing.
  std::optional<Decimal> readExactly(std::string_view text) const;
  // The narrowest decimal for the number that the text spells, as inference sees it.
  std::optional<Type> decimalTypeOf(std::string_view text) const;

  // What a malformed record gives: `partial`, with the text in its _corrupt_record field if it has one.
  // Throws kBadValue in the mode FAILFAST.
  Value malformed(Value partial, const Type& type, std::string_view text) const;
  bool isCorruptRecordField(const Field& field) const;

 private:
  struct Format {
    DatetimePattern pattern;
    bool given;
    std::optional<LegacyPattern> legacy = std::nullopt;  // if set, it counts and `pattern` does not
  };
  Format formatNamed(std::string_view name, std::string_view fallback) const;
  const Format& formatOf(const Type& type) const;
  void takeLocale(const std::string& tag);
  std::string plainNumber(std::string_view text) const;
  bool hasMisplacedGroup(std::string_view text) const;

  Properties options_;
  TimeZone zone_;
  Format date_, timestamp_, local_;
  TextGuards guards_;
  bool localized_ = false;
  std::string groupMark_ = ",";
  std::string fractionMark_ = ".";
};

// The narrowest decimal for a number such as 12.50, with the scale that it is written with.
std::optional<Type> writtenDecimalType(std::string_view number);
// The type that Spark's readers infer for numbers of both types.
Type commonNumberType(const Type& a, const Type& b);

}  // namespace sandur::dialect
