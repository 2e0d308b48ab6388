#include "lakehouse/session_settings.h"

#include <algorithm>
#include <array>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "lakehouse/context.h"

namespace sandur::lakehouse {
namespace {

constexpr std::string_view kTimeZoneKey = "spark.sql.session.timeZone";

// Spark's defaults of the settings that change the answer to a query that runs either way.
constexpr auto kFixedSettings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"spark.sql.ansi.enabled", "false"},
    {"spark.sql.caseSensitive", "false"},
    {"spark.sql.decimalOperations.allowPrecisionLoss", "true"},
    {"spark.sql.groupByOrdinal", "true"},
    {"spark.sql.orderByOrdinal", "true"},
    {"spark.sql.parser.escapedStringLiterals", "false"},
    {"spark.sql.timestampType", "TIMESTAMP_LTZ"},
    {"spark.sql.legacy.sizeOfNull", "true"},
    {"spark.sql.legacy.interval.enabled", "false"},
    {"spark.sql.legacy.setopsPrecedence.enabled", "false"},
    {"spark.sql.legacy.castComplexTypesToString.enabled", "false"},
    {"spark.sql.legacy.statisticalAggregate", "false"},
    {"spark.sql.jsonGenerator.ignoreNullFields", "true"},
    {"spark.sql.json.enablePartialResults", "true"},
    {"spark.sql.chunkBase64String.enabled", "true"},
    {"spark.sql.columnNameOfCorruptRecord", "_corrupt_record"},
    {"spark.sql.function.concatBinaryAsString", "false"},
    {"spark.sql.function.eltOutputAsString", "false"},
    {"spark.sql.legacy.allowNegativeScaleOfDecimal", "false"},
    {"spark.sql.legacy.createEmptyCollectionUsingStringType", "false"},
    {"spark.sql.legacy.exponentLiteralAsDecimal.enabled", "false"},
    {"spark.sql.legacy.fromDayTimeString.enabled", "false"},
    {"spark.sql.legacy.groupingIdWithAppendedUserGroupBy", "false"},
    {"spark.sql.legacy.integerGroupingId", "false"},
    {"spark.sql.legacy.literal.pickMinimumPrecision", "true"},
    {"spark.sql.legacy.lpadRpadAlwaysReturnString", "false"},
    {"spark.sql.legacy.negativeIndexInArrayInsert", "false"},
    {"spark.sql.legacy.parseNullPartitionSpecAsStringLiteral", "false"},
    {"spark.sql.legacy.parser.havingWithoutGroupByAsWhere", "false"},
    {"spark.sql.legacy.percentileDiscCalculation", "false"},
    {"spark.sql.legacy.typeCoercion.datetimeToString.enabled", "false"},
    {"spark.sql.parquet.binaryAsString", "false"},
    {"spark.sql.parquet.inferTimestampNTZ.enabled", "true"},
    {"spark.sql.parser.quotedRegexColumnNames", "false"},
    {"spark.sql.retainGroupColumns", "true"},
    {"spark.sql.variable.substitute", "true"},
});

// Of a key or a value, such as a JDBC address with its password.
bool isSecret(const std::string& text) {
  const std::string lower = toLower(text);
  return std::ranges::any_of(std::array{"secret", "password", "token", "credential", ".key", ".sas", "sig="},
                             [&](const char* word) { return lower.find(word) != std::string::npos; });
}

}  // namespace

std::optional<std::string> shownSetting(const Properties& settings, const std::string& key) {
  if (key == kTimeZoneKey) return timeZoneOf(settings);
  if (settings.contains(key) && (isSecret(key) || isSecret(settings.at(key)))) return "*********(redacted)";
  const auto* fixed = std::ranges::find(kFixedSettings, key, [](const auto& entry) { return entry.first; });
  if (fixed == kFixedSettings.end() && !settings.contains(key)) return std::nullopt;
  return propertyOr(settings, key, fixed == kFixedSettings.end() ? "" : fixed->second);
}

std::string timeZoneOf(const Properties& settings) { return propertyOr(settings, kTimeZoneKey, "UTC"); }

engine::EngineOptions engineOptionsOf(const Properties& settings) {
  return {.threads = integerProperty(settings, "spark.sandur.threads", 0),
          .memoryLimit = propertyOr(settings, "spark.sandur.memoryLimit", ""),
          .spillFolder = propertyOr(settings, "spark.sandur.spillFolder", "")};
}

void checkSettings(const Properties& settings) {
  if (settings.contains(kTimeZoneKey)) dialect::checkTimeZone(timeZoneOf(settings));
  constexpr std::string_view kCtePolicy = "spark.sql.legacy.ctePrecedencePolicy";
  if (equalsIgnoreCase(trim(propertyOr(settings, kCtePolicy, "")), "LEGACY"))
    fail(ErrorCode::kUnsupported, "{}=LEGACY is not supported: an inner WITH hides an outer one", kCtePolicy);
  for (const auto& [key, fixed] : kFixedSettings) {
    const std::string value = propertyOr(settings, key, fixed);
    if (!equalsIgnoreCase(trim(value), fixed)) {
      fail(ErrorCode::kUnsupported, "{}={} is not supported: Sandur gives the answers of {}", key, value,
           fixed);
    }
  }
}

void noticeUnknownSetting(const Context& context, std::string_view key) {
  constexpr std::string_view kPrefix = "spark.sandur.";
  if (!equalsIgnoreCase(key.substr(0, kPrefix.size()), kPrefix)) return;
  std::vector<std::string> known;
  for (const char* name : {"defaultNamespace", "jars", "lakehouse", "memoryLimit", "spillFolder",
                           "storage.attempts", "storage.timeoutSeconds", "threads"})
    known.push_back(fmt::format("{}{}", kPrefix, name));
  if (std::ranges::find(known, key) != known.end()) return;
  context.notice(fmt::format("Sandur has no setting {}{}.", key, didYouMean(key, known)));
}

Rows run(Context& context, const sql::Set& statement) {
  if (statement.value) {
    for (const std::string_view atStart : {"spark.sandur.threads", "spark.sandur.memoryLimit",
                                           "spark.sandur.spillFolder", "spark.sandur.storage.", "fs."}) {
      if (statement.key.starts_with(atStart) || statement.key.find(".hadoop.fs.") != std::string::npos) {
        fail(ErrorCode::kInvalidArgument, "{} is read when the session starts; give it with --conf",
             statement.key);
      }
    }
    checkSettings({{statement.key, *statement.value}});
    noticeUnknownSetting(context, statement.key);
    context.settings[statement.key] = *statement.value;
  }
  const Type text = Type::of(TypeKind::kString);
  Rows rows{.columns = {{.name = "key", .type = text}, {.name = "value", .type = text}}};
  for (const auto& [key, value] :
       statement.key.empty() ? context.settings : Properties{{statement.key, ""}}) {
    rows.rows.push_back(
        {Value::ofString(key), Value::ofString(shownSetting(context.settings, key).value_or("<undefined>"))});
  }
  return rows;
}

Rows run(Context& context, const sql::Reset& statement) {
  if (statement.key.empty()) context.settings.clear();
  context.settings.erase(statement.key);
  for (const auto& setting : context.initialSettings) context.settings.insert(setting);
  return {};
}

}  // namespace sandur::lakehouse
