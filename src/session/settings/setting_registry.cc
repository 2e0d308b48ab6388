#include "session/settings/setting_registry.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>

#include "base/error.h"
#include "base/strings.h"
#include "dialect/functions/context.h"

namespace sandur::session {
namespace {

using enum Setting::Type;
using enum Setting::Use;

constexpr Setting fixed(std::string_view key, std::string_view standard, std::string_view others = "") {
  return {key, kFixed, kChoice, standard, others};
}

// The first that matches a key counts.
constexpr auto kSettings = std::to_array<Setting>({
    // Sandur's own.
    {"spark.sandur.alias.*", kAtStart},
    {"spark.sandur.attach.*", kAtStart},
    {"spark.sandur.defaultNamespace"},
    {"spark.sandur.jars"},
    {"spark.sandur.lakehouse"},
    {"spark.sandur.map.*", kAtStart},
    {"spark.sandur.memoryLimit", kAtStart},
    {"spark.sandur.shortcuts.auto", kLive, kBoolean},
    {"spark.sandur.spillFolder", kAtStart},
    {"spark.sandur.storage.attempts", kAtStart, kInteger},
    {"spark.sandur.storage.timeoutSeconds", kAtStart, kInteger},
    {"spark.sandur.threads", kAtStart, kInteger},

    // Stores. As no client can change them, none can choose where the server's credentials are sent.
    {"fs.*", kAtStart},
    {"*.hadoop.fs.*", kAtStart},

    // Secrets whose keys do not say so.
    {"spark.executorEnv.*", kLive, kSecret},
    {"spark.*.driverEnv.*", kLive, kSecret},
    {"spark.*.appMasterEnv.*", kLive, kSecret},
    {"spark.sql.catalog.*.header.*", kLive, kSecret},

    // Those of Spark, Delta and Iceberg that Sandur acts on.
    {"spark.databricks.delta.*.deletionVectors.persistent", kLive, kBoolean, "true"},
    {"spark.databricks.delta.allowArbitraryProperties.enabled", kLive, kBoolean, "false"},
    {"spark.databricks.delta.changeDataFeed.defaultSchemaModeForColumnMappingTable", kLive, kChoice,
     "endVersion", "latest legacy"},
    {"spark.databricks.delta.changeDataFeed.timestampOutOfRange.enabled", kLive, kBoolean, "false"},
    {"spark.databricks.delta.changeDataFeed.unsafeBatchReadOnIncompatibleSchemaChanges.enabled", kLive,
     kBoolean, "false"},
    {"spark.databricks.delta.commitInfo.userMetadata"},
    {"spark.databricks.delta.optimize.maxDeletedRowsRatio", kLive, kText, "0.05"},
    {"spark.databricks.delta.optimize.maxFileSize", kLive, kInteger, "1073741824"},
    {"spark.databricks.delta.optimize.minFileSize", kLive, kInteger, "1073741824"},
    {"spark.databricks.delta.properties.defaults.*"},
    {"spark.databricks.delta.replaceWhere.constraintCheck.enabled", kLive, kBoolean, "true"},
    {"spark.databricks.delta.retentionDurationCheck.enabled", kLive, kBoolean, "true"},
    {"spark.databricks.delta.schema.autoMerge.enabled", kLive, kBoolean, "false"},
    {"spark.databricks.delta.vacuum.logging.enabled", kLive, kBoolean, "true"},
    {"spark.databricks.delta.write.txnAppId"},
    {"spark.databricks.delta.write.txnVersion", kLive, kInteger},
    {"spark.databricks.delta.write.txnVersion.autoReset.enabled", kLive, kBoolean, "false"},
    {"spark.sql.columnNameOfCorruptRecord", kLive, kText, "_corrupt_record"},
    {"spark.sql.crossJoin.enabled", kLive, kBoolean, "true"},
    {"spark.sql.csv.parser.columnPruning.enabled", kLive, kBoolean, "true"},
    {"spark.sql.cteRecursionLevelLimit", kLive, kInteger, "100"},
    {"spark.sql.cteRecursionRowLimit", kLive, kInteger, "1000000"},
    {"spark.sql.defaultCatalog", kLive, kText, "spark_catalog"},
    {"spark.sql.files.ignoreCorruptFiles", kLive, kBoolean, "false"},
    {"spark.sql.files.ignoreMissingFiles", kLive, kBoolean, "false"},
    {"spark.sql.files.maxRecordsPerFile", kLive, kInteger, "0"},
    {"spark.sql.iceberg.merge-schema", kLive, kBoolean, "false"},
    {"spark.sql.legacy.allowHashOnMapType", kLive, kBoolean, "false"},
    {"spark.sql.legacy.timeParserPolicy", kLive, kChoice, "CORRECTED", "EXCEPTION LEGACY"},
    {"spark.sql.legacy.viewSchemaBindingMode", kLive, kBoolean, "true"},
    {"spark.sql.legacy.viewSchemaCompensation", kLive, kBoolean, "true"},
    {"spark.sql.mapKeyDedupPolicy", kLive, kChoice, "EXCEPTION", "LAST_WIN"},
    {"spark.sql.*parquet.*RebaseModeInRead", kLive, kChoice, "CORRECTED", "EXCEPTION LEGACY"},
    {"spark.sql.parquet.compression.codec", kLive, kText, "snappy"},
    {"spark.sql.parquet.mergeSchema", kLive, kBoolean, "false"},
    {"spark.sql.pivotMaxValues", kLive, kInteger, "10000"},
    {"spark.sql.session.timeZone", kLive, kTimeZone, "UTC"},
    {"spark.sql.sources.default", kLive, kText, "delta"},
    {"spark.sql.sources.partitionColumnTypeInference.enabled", kLive, kBoolean, "true"},
    {"spark.sql.sources.partitionOverwriteMode", kLive, kChoice, "STATIC", "DYNAMIC"},
    {"spark.sql.sources.validatePartitionColumns", kLive, kBoolean, "true"},
    {"spark.sql.storeAssignmentPolicy", kLive, kChoice, "ANSI", "LEGACY STRICT"},
    {"spark.sql.execution.arrow.maxRecordsPerBatch", kLive, kInteger, "10000"},
    {"spark.sql.execution.arrow.pyspark.validateSchema.enabled", kLive, kBoolean, "false"},
    {"spark.sql.execution.pandas.convertToArrowArraySafely", kLive, kBoolean, "true"},
    {"spark.sql.execution.pyspark.udf.idleTimeoutSeconds", kLive, kText, "0"},
    {"spark.sql.execution.pyspark.udf.killOnIdleTimeout", kLive, kBoolean, "false"},
    {"spark.sql.execution.pythonUDF.pandas.intToDecimalCoercionEnabled", kLive, kBoolean, "false"},
    {"spark.sql.legacy.execution.pandas.groupedMap.assignColumnsByName", kLive, kBoolean, "true"},
    {"spark.sql.legacy.execution.pythonUD*F.pandas.conversion.enabled", kLive, kBoolean, "false"},
    {"spark.sql.pyspark.udf.profiler", kLive, kChoice, "", "perf memory"},
    {"spark.sql.python.filterPushdown.enabled", kLive, kBoolean, "false"},
    {"spark.sql.tvf.allowMultipleTableArguments.enabled", kLive, kBoolean, "false"},
    {"spark.sql.streaming.checkpointLocation"},
    {"spark.sql.streaming.noDataMicroBatches.enabled", kLive, kBoolean, "true"},
    {"spark.sql.streaming.schemaInference", kLive, kBoolean, "false"},
    {"spark.sql.transposeMaxValues", kLive, kInteger, "500"},
    {"spark.wap.branch"},
    {"spark.wap.id"},

    // Those of sql::Modes.
    {"spark.sql.variant.allowDuplicateKeys", kLive, kBoolean, "false"},
    {"spark.sql.binaryOutputStyle", kLive, kChoice, "", "UTF-8 UTF8 BASIC BASE64 HEX HEX_DISCRETE"},
    {"spark.sql.function.concatBinaryAsString", kLive, kBoolean, "false"},
    {"spark.sql.function.eltOutputAsString", kLive, kBoolean, "false"},
    {"spark.sql.legacy.codingErrorAction", kLive, kBoolean, "false"},
    {"spark.sql.legacy.javaCharsets", kLive, kBoolean, "false"},
    {"spark.sql.legacy.percentileDiscCalculation", kLive, kBoolean, "false"},
    {"spark.sql.ansi.doubleQuotedIdentifiers", kLive, kBoolean, "false"},
    {"spark.sql.groupByAliases", kLive, kBoolean, "true"},
    {"spark.sql.groupByOrdinal", kLive, kBoolean, "true"},
    {"spark.sql.orderByOrdinal", kLive, kBoolean, "true"},
    {"spark.sql.legacy.allowParameterlessCount", kLive, kBoolean, "false"},
    {"spark.sql.legacy.allowStarWithSingleTableIdentifierInCount", kLive, kBoolean, "false"},
    {"spark.sql.legacy.ctePrecedencePolicy", kLive, kChoice, "CORRECTED", "EXCEPTION LEGACY"},
    {"spark.sql.legacy.nullInEmptyListBehavior", kLive, kBoolean},
    {"spark.sql.legacy.parser.havingWithoutGroupByAsWhere", kLive, kBoolean, "false"},
    {"spark.sql.legacy.setopsPrecedence.enabled", kLive, kBoolean, "false"},
    {"spark.sql.optimizer.decorrelateExistsSubqueryLegacyIncorrectCountHandling.enabled", kLive, kBoolean,
     "false"},
    {"spark.sql.parser.quotedRegexColumnNames", kLive, kBoolean, "false"},
    {"spark.sql.ansi.enabled", kLive, kBoolean, "false"},
    {"spark.sql.decimalOperations.allowPrecisionLoss", kLive, kBoolean, "true"},
    {"spark.sql.legacy.negativeIndexInArrayInsert", kLive, kBoolean, "false"},
    {"spark.sql.legacy.sizeOfNull", kLive, kBoolean, "true"},
    {"spark.sql.ansi.enforceReservedKeywords", kLive, kBoolean, "false"},
    {"spark.sql.legacy.consecutiveStringLiterals.enabled", kLive, kBoolean, "false"},
    {"spark.sql.legacy.identifierClause", kLive, kBoolean, "false"},
    {"spark.sql.parser.escapedStringLiterals", kLive, kBoolean, "false"},
    {"spark.sql.legacy.interval.enabled", kLive, kBoolean, "false"},
    {"spark.sql.timestampType", kLive, kChoice, "TIMESTAMP_LTZ", "TIMESTAMP_NTZ"},

    // Those that only turn an error of Spark's into an answer. Sandur fails on such an input, and names them.
    {"spark.sql.legacy.allowNullComparisonResultInArraySort", kLive, kBoolean, "false"},
    {"spark.sql.legacy.allowZeroIndexInFormatString", kLive, kBoolean, "false"},
    {"spark.sql.legacy.parquet.nanosAsLong", kLive, kBoolean, "false"},

    // Those that clients ask for, and that steer only the client.
    {"spark.connect.session.planCompression.defaultAlgorithm", kLive, kText, "NONE"},
    {"spark.connect.session.planCompression.threshold", kLive, kInteger, "-1"},  // never
    {"spark.sql.connect.serverStacktrace.enabled", kLive, kBoolean, "false"},
    {"spark.sql.execution.arrow.pyspark.enabled", kLive, kBoolean, "true"},  // as in Fabric
    {"spark.sql.execution.arrow.pyspark.fallback.enabled", kLive, kBoolean, "true"},
    {"spark.sql.execution.arrow.pyspark.selfDestruct.enabled", kLive, kBoolean, "false"},
    {"spark.sql.execution.arrow.useLargeVarTypes", kLive, kBoolean, "false"},
    {"spark.sql.execution.pandas.inferPandasDictAsMap", kLive, kBoolean, "false"},
    {"spark.sql.execution.pandas.structHandlingMode", kLive, kChoice, "legacy", "row dict"},
    {"spark.sql.execution.pyspark.binaryAsBytes", kLive, kBoolean, "true"},
    {"spark.sql.execution.pythonUDF.arrow.enabled", kLive, kBoolean, "false"},
    {"spark.sql.execution.pythonUDTF.arrow.enabled", kLive, kBoolean, "false"},
    {"spark.sql.pyspark.inferNestedDictAsStruct.enabled", kLive, kBoolean, "false"},
    {"spark.sql.pyspark.jvmStacktrace.enabled", kLive, kBoolean, "false"},
    {"spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled", kLive, kBoolean, "false"},
    {"spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled", kLive, kBoolean, "false"},
    {"spark.sql.pyspark.plotting.max_rows", kLive, kInteger, "1000"},
    {"spark.sql.repl.eagerEval.enabled", kLive, kBoolean, "false"},
    {"spark.sql.repl.eagerEval.maxNumRows", kLive, kInteger, "20"},
    {"spark.sql.repl.eagerEval.truncate", kLive, kInteger, "20"},
    {"spark.sql.session.localRelationBatchOfChunksSizeBytes", kLive, kText, "268435456"},
    {"spark.sql.session.localRelationCacheThreshold", kLive, kText, "1048576"},
    {"spark.sql.session.localRelationChunkSizeBytes", kLive, kText, "16777216"},
    {"spark.sql.session.localRelationChunkSizeRows", kLive, kInteger, "100000"},
    {"spark.sql.session.localRelationSizeLimit", kLive, kText, "1073741824"},
    {"spark.sql.shuffle.partitions", kLive, kText, "200"},

    // Those that change results, and that Sandur does not act on.
    fixed("spark.sql.caseSensitive", "false"),
    fixed("spark.sql.catalog.spark_catalog.defaultDatabase", "default"),
    fixed("spark.sql.charAsVarchar", "false"),
    fixed("spark.sql.chunkBase64String.enabled", "true"),
    fixed("spark.sql.collation.schemaLevel.enabled", "false"),
    fixed("spark.sql.files.ignoreInvalidPartitionPaths", "false"),
    fixed("spark.sql.icu.caseMappings.enabled", "true"),
    fixed("spark.sql.legacy.collationAwareHashFunctions", "false"),
    fixed("spark.sql.legacy.dataFrameWriterV2IgnorePathOption", "false"),
    fixed("spark.sql.legacy.duplicateBetweenInput", "false"),
    fixed("spark.sql.legacy.earlyEvalCurrentTime", "false"),
    fixed("spark.sql.legacy.inlineCTEInCommands", "false"),
    fixed("spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing", "false"),
    fixed("spark.sql.legacy.truncateForEmptyRegexSplit", "false"),
    fixed("spark.sql.defaultColumn.useNullsForMissingDefaultValues", "true"),
    fixed("spark.sql.json.enableExactStringParsing", "true"),
    fixed("spark.sql.json.enablePartialResults", "true"),
    fixed("spark.sql.jsonGenerator.ignoreNullFields", "true"),
    fixed("spark.sql.lateralColumnAlias.enableImplicitResolution", "true"),
    fixed("spark.sql.legacy.allowNegativeScaleOfDecimal", "false"),
    fixed("spark.sql.legacy.castComplexTypesToString.enabled", "false"),
    fixed("spark.sql.legacy.charVarcharAsString", "false"),
    fixed("spark.sql.legacy.createEmptyCollectionUsingStringType", "false"),
    fixed("spark.sql.legacy.exponentLiteralAsDecimal.enabled", "false"),
    fixed("spark.sql.legacy.followThreeValuedLogicInArrayExists", "true"),
    fixed("spark.sql.legacy.fromDayTimeString.enabled", "false"),
    fixed("spark.sql.legacy.groupingIdWithAppendedUserGroupBy", "false"),
    fixed("spark.sql.legacy.histogramNumericPropagateInputType", "true"),
    fixed("spark.sql.legacy.inSubqueryNullability", "false"),
    fixed("spark.sql.legacy.integerGroupingId", "false"),
    fixed("spark.sql.legacy.json.allowEmptyString.enabled", "false"),
    fixed("spark.sql.legacy.keepCommandOutputSchema", "false"),
    fixed("spark.sql.legacy.keepPartitionSpecAsStringLiteral", "false"),
    fixed("spark.sql.legacy.literal.pickMinimumPrecision", "true"),
    fixed("spark.sql.legacy.lpadRpadAlwaysReturnString", "false"),
    fixed("spark.sql.legacy.decimal.retainFractionDigitsOnTruncate", "false"),
    fixed("spark.sql.legacy.disableMapKeyNormalization", "false"),
    fixed("spark.sql.legacy.noCharPaddingInPredicate", "false"),
    fixed("spark.sql.legacy.nullValueWrittenAsQuotedEmptyStringCsv", "false"),
    fixed("spark.sql.legacy.parseNullPartitionSpecAsStringLiteral", "false"),
    fixed("spark.sql.legacy.pathOptionBehavior.enabled", "false"),
    fixed("spark.sql.legacy.statisticalAggregate", "false"),
    fixed("spark.sql.legacy.storeAnalyzedPlanForView", "false"),
    fixed("spark.sql.legacy.typeCoercion.datetimeToString.enabled", "false"),
    fixed("spark.sql.optimizer.decorrelateSubqueryLegacyIncorrectCountHandling.enabled", "false"),
    fixed("spark.sql.parquet.binaryAsString", "false"),
    fixed("spark.sql.parquet.fieldId.read.enabled", "false"),
    fixed("spark.sql.parquet.ignoreVariantAnnotation", "false"),
    fixed("spark.sql.parquet.inferTimestampNTZ.enabled", "true"),
    fixed("spark.sql.parquet.int96AsTimestamp", "true"),
    fixed("spark.sql.parquet.int96TimestampConversion", "false"),
    fixed("spark.sql.preserveCharVarcharTypeInfo", "false"),
    fixed("spark.sql.readSideCharPadding", "true"),
    fixed("spark.sql.retainGroupColumns", "true"),
    fixed("spark.sql.selfJoinAutoResolveAmbiguity", "true"),
    fixed("spark.sql.stableDerivedColumnAlias.enabled", "false"),
    fixed("spark.sql.streaming.statefulOperator.allowMultiple", "true"),
    fixed("spark.sql.variable.substitute", "true"),
    fixed("spark.sql.legacy.*.enableDateTimeParsingFallback", ""),
    fixed("spark.*.delta.schema.autoMerge.enabled", "false"),
    fixed("spark.databricks.delta.convert.partitionValues.ignoreCastFailure", "false"),
    fixed("spark.databricks.delta.convertEmptyToNullForStringPartitionCol", "true"),
    fixed("spark.databricks.delta.createDataFrame.dropNullColumns", "true"),
    fixed("spark.databricks.delta.dynamicPartitionOverwrite.enabled", "true"),
    fixed("spark.databricks.delta.identityColumn.allowSyncIdentityToLowerHighWaterMark.enabled", "false"),
    fixed("spark.databricks.delta.insert.byName.schemaEvolution.enabled", "true"),
    fixed("spark.databricks.delta.merge.preserveNullSourceStructs*", "true"),
    fixed("spark.databricks.delta.resolveMergeUpdateStructsByName.enabled", "true"),
    fixed("spark.databricks.delta.skipRecordingEmptyCommits", "true"),
    fixed("spark.databricks.delta.typeWidening.allowAutomaticWidening", "ALWAYS"),
    fixed("spark.databricks.delta.updateAndMergeCastingFollowsAnsiEnabledFlag", "false"),
    fixed("spark.datasource.iceberg.*", ""),  // the options of every reader and writer
    fixed("spark.sql.iceberg.snapshot-property.*", ""),
});

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// "fs.azure.accountKey" has fs, azure, account and key.
std::vector<std::string> wordsOf(std::string_view name) {
  std::vector<std::string> words(1);
  unsigned char last = 0;
  for (const unsigned char c : name) {
    if (std::isalpha(c) == 0 || (std::isupper(c) != 0 && std::islower(last) != 0)) words.emplace_back();
    if (std::isalpha(c) != 0) words.back() += static_cast<char>(std::tolower(c));
    last = c;
  }
  std::erase(words, "");
  return words;
}

// `counts` says that the value is a number, as that of max_tokens is.
bool namesSecret(std::string_view name, bool counts) {
  constexpr std::array kParts{"secret",    "password",   "passwd",     "passphrase", "credential",   "apikey",
                              "accesskey", "accountkey", "privatekey", "signature",  "authorization"};
  constexpr std::array kWords{"pat", "sas", "sig", "jwt", "jaas", "cookie", "webhook"};
  constexpr std::array kKeysOfRows{"business",  "foreign", "join", "merge",     "natural",
                                   "partition", "primary", "sort", "surrogate", "unique"};
  constexpr std::array kPlainWords{"bypass", "compass", "donkey", "hockey", "monkey", "turkey", "whiskey"};
  std::string before;
  for (std::string& word : wordsOf(name)) {
    const bool token =
        holds(word, "token") && !holds(word, "tokeniz") && !(counts && word.ends_with("tokens"));
    if (std::ranges::count(kPlainWords, word) > 0) continue;
    if (word.ends_with("key") && word != "key") before = word.substr(0, word.size() - 3);
    const bool key =
        (word.ends_with("key") || word == "keys") && std::ranges::count(kKeysOfRows, before) == 0;
    if (token || key || word.ends_with("pass") || word.ends_with("pwd") ||
        std::ranges::count(kWords, word) > 0 || std::ranges::any_of(kParts, std::bind_front(holds, word))) {
      return true;
    }
    before = std::move(word);
  }
  return before == "auth";
}

// What stands before the @ of a web address is a token, and a password may hold a slash.
bool holdsLogin(std::string_view value) {
  const size_t scheme = value.find("://");
  if (scheme == std::string_view::npos) return false;
  const std::string_view rest = value.substr(scheme + 3);
  const std::string_view authority = rest.substr(0, rest.find('/'));
  if (holds(authority, "@")) return holds(toLower(value.substr(0, scheme)), "http");
  return holds(authority, ":") && holds(rest, "@");
}

// As an address with a user's password does, a connection string, Java's options, JSON or PEM.
bool holdsSecret(std::string_view value) {
  if (holds(value, "-----BEGIN") || holds(toLower(value), "bearer ")) return true;
  if (toLower(trim(value)).starts_with("basic ") || holdsLogin(value)) return true;
  for (const std::string& part : split(value, '/')) {
    if (const size_t at = part.rfind('@'); at != std::string::npos && part.find(':') < at) return true;
  }
  for (size_t at = value.find_first_of("=:"); at != std::string_view::npos;
       at = value.find_first_of("=:", at + 1)) {
    std::string_view name = value.substr(0, at);
    name = name.substr(0, name.find_last_not_of("\"' ") + 1);
    if (namesSecret(name.substr(name.find_last_of("=:;,&?/\"' ") + 1), false)) return true;
  }
  return false;
}

bool isAmong(std::string_view value, const Setting& setting) {
  const auto matches = [&](std::string_view choice) { return equalsIgnoreCase(trim(value), choice); };
  return matches(setting.standard) ||
         (!setting.choices.empty() && std::ranges::any_of(split(setting.choices, ' '), matches));
}

}  // namespace

std::span<const Setting> knownSettings() { return kSettings; }

const Setting* findSetting(std::string_view key) {
  const auto* found = std::ranges::find_if(kSettings, [text = std::string(key)](const Setting& setting) {
    return holds(setting.key, "*") ? fnmatch(std::string(setting.key).c_str(), text.c_str(), 0) == 0
                                   : setting.key == text;
  });
  return found == kSettings.end() ? nullptr : found;
}

bool isSecret(std::string_view key, std::string_view value) {
  if (value.empty() || equalsIgnoreCase(value, "true") || equalsIgnoreCase(value, "false")) return false;
  if (holdsSecret(value)) return true;
  const Setting* setting = findSetting(key);
  if (setting != nullptr && (setting->type == kSecret || setting->key == key))
    return setting->type == kSecret;
  // A catalog may have any name.
  constexpr std::string_view kCatalog = "spark.sql.catalog.";
  if (key.starts_with(kCatalog)) key.remove_prefix(std::min(key.find('.', kCatalog.size()), key.size()));
  return namesSecret(key, parseNumber<int64_t>(value).has_value());
}

bool isSecretAmong(const Properties& settings, const std::string& key) {
  const std::string& value = settings.at(key);
  if (isSecret(key, value)) return true;
  constexpr std::string_view kKey = "spark.redaction.regex";
  const std::string pattern = propertyOr(settings, kKey, "");
  // A served session lacks the secrets, and needs those settings that it acts on.
  const Setting* setting = findSetting(key);
  const bool needed = (setting != nullptr && setting->key == key) || key.starts_with("spark.sql.catalog.");
  if (pattern.empty() || needed || key == kKey) return false;
  try {
    const std::regex secret(std::regex_replace(pattern, std::regex(R"(\(\?i\))"), ""), std::regex::icase);
    return std::regex_search(key, secret) || std::regex_search(value, secret);
  } catch (const std::regex_error&) {
    fail(ErrorCode::kInvalidArgument, "Sandur cannot read {}; write it like (?i)secret|password", kKey);
  }
}

void checkSetting(std::string_view key, std::string_view value) {
  const Setting* setting = findSetting(key);
  if (setting == nullptr) return;
  const Properties alone{{std::string(key), std::string(value)}};
  if (setting->type == kBoolean) booleanProperty(alone, key, false);
  if (setting->type == kInteger) integerProperty(alone, key, 0);
  if (setting->type == kTimeZone) dialect::checkTimeZone(std::string(value));
  if (setting->type != kChoice || isAmong(value, *setting)) return;
  if (setting->use != kFixed) {
    fail(ErrorCode::kInvalidArgument, "{} must be {} or {}, not '{}'", key, toLower(setting->standard),
         toLower(join(split(setting->choices, ' '), " or ")), value);
  }
  if (setting->standard.empty())
    fail(ErrorCode::kUnsupported, "{} is not supported, and Sandur would ignore it; leave it out", key);
  fail(ErrorCode::kUnsupported, "{}={} is not supported: Sandur gives the answers of {}", key, value,
       setting->standard);
}

std::string choiceOf(const Properties& settings, std::string_view key) {
  return toLower(trim(propertyOr(settings, key, findSetting(key)->standard)));
}

Properties besideSpark(Properties settings) {
  std::erase_if(settings, [](const auto& entry) {
    const Setting* setting = findSetting(entry.first);
    return setting != nullptr && setting->use == kFixed;
  });
  return settings;
}

}  // namespace sandur::session
