#include "formats/files/reader_options.h"

#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"

namespace sandur::files {
namespace {

// As in Spark, the options of one format mean nothing to another. Those of the last line are for writing, or
// only limit what Spark reads.
constexpr std::string_view kReaderOptions =
    "basePath recursiveFileLookup pathGlobFilter modifiedAfter modifiedBefore mergeSchema timeZone "
    "mode columnNameOfCorruptRecord encoding charset multiLine lineSep locale dateFormat timestampFormat "
    "timestampNTZFormat header inferSchema sep delimiter quote escape comment skipRows enforceSchema "
    "preferDate "
    "nullValue emptyValue nanValue positiveInf negativeInf ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace "
    "allowSingleQuotes allowUnquotedControlChars allowNonNumericNumbers allowUnquotedFieldNames "
    "allowComments "
    "allowNumericLeadingZeros allowBackslashEscapingAnyCharacter primitivesAsString prefersDecimal "
    "dropFieldIfAllNull inferTimestamp "
    "compression quoteAll escapeQuotes ignoreNullFields samplingRatio maxColumns maxCharsPerColumn";

struct Choice {
  std::string_view option;
  std::string_view values;
};

constexpr Choice kChoices[] = {
    {"mode", "PERMISSIVE DROPMALFORMED FAILFAST"},
    {"unescapedQuoteHandling", "STOP_AT_DELIMITER"},
    {"ignoreCorruptFiles", "true false"},
    {"ignoreMissingFiles", "true false"},
    {"datetimeRebaseMode", "EXCEPTION CORRECTED LEGACY"},
    {"int96RebaseMode", "EXCEPTION CORRECTED LEGACY"},
};

}  // namespace

void checkReaderOptions(const Properties& options) {
  const std::vector<std::string> known = split(kReaderOptions, ' ');
  for (const auto& [key, value] : options) {
    const auto isKey = [&](std::string_view name) { return equalsIgnoreCase(name, key); };
    const auto* choice = std::ranges::find_if(kChoices, isKey, &Choice::option);
    if (choice == std::end(kChoices)) {
      if (std::ranges::any_of(known, isKey)) continue;
      fail(ErrorCode::kUnsupported, "The reader option {} is not supported{}", key, didYouMean(key, known));
    }
    const std::vector<std::string> values = split(choice->values, ' ');
    if (std::ranges::none_of(values, [&](const auto& one) { return equalsIgnoreCase(one, value); })) {
      fail(ErrorCode::kUnsupported, "The reader option {} is not supported with '{}'; it takes {}",
           choice->option, value, join(values, " or "));
    }
  }
}

std::shared_ptr<const dialect::TextOptions> textOptionsOf(const ReadSettings& settings, Properties options) {
  using Policy = ReadSettings::TimeParserPolicy;
  for (const auto& [key, value] : options) {
    if (!key.ends_with("format") || settings.timeParserPolicy != Policy::kLegacy) continue;
    fail(ErrorCode::kUnsupported,
         "The pattern '{}' is not supported under spark.sql.legacy.timeParserPolicy=LEGACY", value);
  }
  options.emplace("columnnameofcorruptrecord", settings.corruptRecordColumn);
  const dialect::TextGuards guards{.misplacedGroups = true,
                                   .looseDates = settings.timeParserPolicy == Policy::kException};
  return std::make_shared<const dialect::TextOptions>(std::move(options),
                                                      dialect::TimeZone(settings.timeZone), guards);
}

}  // namespace sandur::files
