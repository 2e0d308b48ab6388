#include "formats/files/reader_options.h"

#include "base/error.h"

namespace sandur::files {

void checkReaderOptions(std::string_view format, const Properties& options) {
  const auto refuse = [&](std::string_view name) {
    if (options.contains(toLower(name)))
      fail(ErrorCode::kUnsupported, "The reader option {} is not supported", name);
  };
  if (format == "csv" || format == "json") refuse("enableDateTimeParsingFallback");
  if (format == "csv" &&
      propertyOr(options, "chartoescapequoteescaping", "") != propertyOr(options, "escape", "\\"))
    refuse("charToEscapeQuoteEscaping");
  if (format != "parquet") return;
  for (const std::string_view name : {"datetimeRebaseMode", "int96RebaseMode"}) {
    const std::string mode = toUpper(trim(propertyOr(options, toLower(name), "EXCEPTION")));
    if (mode != "EXCEPTION" && mode != "CORRECTED" && mode != "LEGACY")
      fail(ErrorCode::kInvalidArgument, "The option {} takes EXCEPTION, CORRECTED or LEGACY, not '{}'", name,
           mode);
  }
}

std::shared_ptr<const dialect::TextOptions> textOptionsOf(const ReadSettings& settings, Properties options) {
  options.emplace("columnnameofcorruptrecord", settings.corruptRecordColumn);
  dialect::TextOptions::addModes(options, settings.modes);
  const dialect::TextGuards guards{.misplacedGroups = true,
                                   .looseDates = settings.modes.timeParserPolicy == "exception"};
  return std::make_shared<const dialect::TextOptions>(std::move(options),
                                                      dialect::TimeZone(settings.timeZone), guards);
}

}  // namespace sandur::files
