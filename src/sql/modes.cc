#include "sql/modes.h"

#include <utility>

namespace sandur::sql {
namespace {

constexpr std::pair<const char*, bool Modes::*> kModeFlags[] = {
    {"spark.sql.ansi.enabled", &Modes::ansi},
    {"spark.sql.ansi.enforceReservedKeywords", &Modes::enforcesReservedKeywords},
    {"spark.sql.ansi.doubleQuotedIdentifiers", &Modes::doubleQuotedIdentifiers},
    {"spark.sql.caseSensitive", &Modes::caseSensitive},
    {"spark.sql.decimalOperations.allowPrecisionLoss", &Modes::allowsPrecisionLoss},
    {"spark.sql.function.concatBinaryAsString", &Modes::concatsBinaryAsString},
    {"spark.sql.function.eltOutputAsString", &Modes::eltGivesString},
    {"spark.sql.groupByAliases", &Modes::groupsByAliases},
    {"spark.sql.groupByOrdinal", &Modes::groupsByOrdinal},
    {"spark.sql.orderByOrdinal", &Modes::ordersByOrdinal},
    {"spark.sql.parser.quotedRegexColumnNames", &Modes::regexColumnNames},
    {"spark.sql.parser.escapedStringLiterals", &Modes::escapedStringLiterals},
    {"spark.sql.variant.allowDuplicateKeys", &Modes::lastVariantKeyWins},
    {"spark.sql.legacy.allowHashOnMapType", &Modes::hashesMaps},
    {"spark.sql.legacy.allowParameterlessCount", &Modes::allowsParameterlessCount},
    {"spark.sql.legacy.allowStarWithSingleTableIdentifierInCount", &Modes::allowsQualifiedStarInCount},
    {"spark.sql.legacy.bangEqualsNot", &Modes::bangEqualsNot},
    {"spark.sql.legacy.codingErrorAction", &Modes::replacesBadCharacters},
    {"spark.sql.legacy.consecutiveStringLiterals.enabled", &Modes::consecutiveStringLiterals},
    {"spark.sql.legacy.identifierClause", &Modes::legacyIdentifierClause},
    {"spark.sql.legacy.interval.enabled", &Modes::legacyIntervals},
    {"spark.sql.legacy.javaCharsets", &Modes::javaCharsets},
    {"spark.sql.legacy.negativeIndexInArrayInsert", &Modes::legacyArrayInsert},
    {"spark.sql.legacy.parser.havingWithoutGroupByAsWhere", &Modes::havingAsWhere},
    {"spark.sql.legacy.percentileDiscCalculation", &Modes::legacyPercentileDisc},
    {"spark.sql.legacy.setopsPrecedence.enabled", &Modes::legacySetPrecedence},
    {"spark.sql.optimizer.decorrelateExistsSubqueryLegacyIncorrectCountHandling.enabled",
     &Modes::legacyCountInExists},
    {"spark.sql.legacy.sizeOfNull", &Modes::sizeOfNullIsMinusOne},
};

constexpr std::pair<const char*, std::string Modes::*> kModeChoices[] = {
    {"spark.sql.binaryOutputStyle", &Modes::binaryOutputStyle},
    {"spark.sql.legacy.ctePrecedencePolicy", &Modes::ctePrecedence},
    {"spark.sql.mapKeyDedupPolicy", &Modes::mapKeyDedupPolicy},
    {"spark.sql.legacy.nullInEmptyListBehavior", &Modes::nullInEmptyList},
    {"spark.sql.legacy.timeParserPolicy", &Modes::timeParserPolicy},
    {"spark.sql.timestampType", &Modes::timestampType},
};

}  // namespace

Modes Modes::of(const Properties& settings) {
  Modes modes;
  for (const auto& [key, flag] : kModeFlags) modes.*flag = booleanProperty(settings, key, modes.*flag);
  for (const auto& [key, choice] : kModeChoices)
    modes.*choice = toLower(trim(propertyOr(settings, key, modes.*choice)));
  return modes;
}

Properties Modes::asSettings() const {
  Properties settings;
  for (const auto& [key, flag] : kModeFlags) settings[key] = this->*flag ? "true" : "false";
  for (const auto& [key, choice] : kModeChoices) {
    if (!(this->*choice).empty()) settings[key] = this->*choice;
  }
  return settings;
}

}  // namespace sandur::sql
