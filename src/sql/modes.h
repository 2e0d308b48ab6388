#pragma once

#include <string>

#include "base/strings.h"

namespace sandur::sql {

// The settings that change what a statement means, with Fabric's defaults. modes.cc has their keys. The
// parser, analysis and kernels all see them, and a stored view keeps those that it was made under.
struct Modes {
  bool ansi = false;
  bool enforcesReservedKeywords = false;
  bool doubleQuotedIdentifiers = false;
  bool caseSensitive = false;
  bool allowsPrecisionLoss = true;
  bool concatsBinaryAsString = false;
  bool eltGivesString = false;
  bool groupsByAliases = true;
  bool groupsByOrdinal = true;
  bool ordersByOrdinal = true;
  bool regexColumnNames = false;
  bool escapedStringLiterals = false;
  bool hashesMaps = false;
  bool allowsParameterlessCount = false;
  bool allowsQualifiedStarInCount = false;
  bool bangEqualsNot = false;
  bool replacesBadCharacters = false;
  bool consecutiveStringLiterals = false;
  bool legacyIdentifierClause = false;
  bool legacyIntervals = false;
  bool javaCharsets = false;
  bool legacyArrayInsert = false;
  bool havingAsWhere = false;
  bool legacySetPrecedence = false;
  bool legacyCountInExists = false;
  bool lastVariantKeyWins = false;
  bool sizeOfNullIsMinusOne = true;
  bool legacyPercentileDisc = false;

  // These are in lower case.
  std::string binaryOutputStyle;  // empty unless it is set
  std::string ctePrecedence = "corrected";
  std::string mapKeyDedupPolicy = "exception";
  std::string nullInEmptyList;  // "true", "false", or empty for the opposite of `ansi`
  std::string timeParserPolicy = "corrected";
  std::string timestampType = "timestamp_ltz";

  // Whether NULL IN nothing is NULL, rather than false.
  bool nullInEmptyListIsNull() const { return nullInEmptyList.empty() ? !ansi : nullInEmptyList == "true"; }

  static Modes of(const Properties& settings);
  // Every one of them, so that a later change of a default does not reach what was stored.
  Properties asSettings() const;

  bool operator==(const Modes& other) const = default;
};

}  // namespace sandur::sql
