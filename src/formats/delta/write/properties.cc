#include "formats/delta/write/properties.h"

#include <algorithm>
#include <cmath>

#include "base/clock.h"
#include "base/did_you_mean.h"
#include "base/error.h"
#include "formats/delta/table_details.h"

namespace sandur::delta {
namespace {

constexpr const char* kLogRetentionKey = "delta.logRetentionDuration";
constexpr const char* kFileRetentionKey = "delta.deletedFileRetentionDuration";
constexpr const char* kTransactionRetentionKey = "delta.setTransactionRetentionDuration";
constexpr const char* kTargetSizeKey = "delta.targetFileSize";

enum class PropertyForm : uint8_t {
  kText,
  kFlag,
  kCount,  // from `least` to `most`
  kDuration,
  kSize,
  kChoice,
  kOff  // Sandur lacks what it turns on
};

struct KnownProperty {
  std::string_view key;
  PropertyForm form = PropertyForm::kFlag;
  std::string_view choices;  // divided by '|'
  int least = 0;
  int most = INT32_MAX;
};

constexpr KnownProperty kKnownProperties[] = {
    {"delta.appendOnly"},
    {"delta.autoOptimize"},
    {"delta.autoOptimize.autoCompact", PropertyForm::kChoice, "true|false"},
    {"delta.autoOptimize.optimizeWrite"},
    {"delta.checkpoint.writeStatsAsJson"},
    {"delta.checkpoint.writeStatsAsStruct"},
    {"delta.checkpointInterval", PropertyForm::kCount, "", 1},
    {"delta.checkpointPolicy", PropertyForm::kChoice, "classic|v2"},
    {"delta.checkpointRetentionDuration", PropertyForm::kDuration},
    {kMappingModeKey, PropertyForm::kChoice, "none|name|id"},
    {"delta.compatibility.symlinkFormatManifest.enabled", PropertyForm::kOff},
    {"delta.coordinatedCommits.commitCoordinator-preview", PropertyForm::kOff},
    {"delta.dataSkippingNumIndexedCols", PropertyForm::kCount, "", -1},
    {kStatsColumnsKey, PropertyForm::kText},
    {"delta.dataSkippingStringPrefixLength", PropertyForm::kCount},
    {kFileRetentionKey, PropertyForm::kDuration},
    {"delta.dropFeatureTruncateHistory.retentionDuration", PropertyForm::kDuration},
    {"delta.enableChangeDataCapture"},
    {"delta.enableChangeDataFeed"},
    {"delta.enableDeletionVectors"},
    {"delta.enableExpiredLogCleanup"},
    {"delta.enableFullRetentionRollback"},
    {"delta.enableIcebergCompatV1", PropertyForm::kOff},
    {"delta.enableIcebergCompatV2", PropertyForm::kOff},
    {kStampsKey},
    {"delta.enableMaterializePartitionColumnsFeature", PropertyForm::kOff},
    {"delta.enableRowTracking"},
    {"delta.enableTypeWidening"},
    {"delta.enableVariantShredding"},
    {"delta.isolationLevel", PropertyForm::kChoice, "Serializable"},
    {kLogRetentionKey, PropertyForm::kDuration},
    {kReaderVersionKey, PropertyForm::kCount, "", 1, 3},
    {kWriterVersionKey, PropertyForm::kCount, "", 1, 7},
    {"delta.randomizeFilePrefixes"},
    {"delta.randomPrefixLength", PropertyForm::kCount, "", 1},
    {"delta.rowTrackingSuspended"},
    {"delta.sampleRetentionDuration", PropertyForm::kDuration},
    {kTransactionRetentionKey, PropertyForm::kDuration},
    {"delta.universalFormat.enabledFormats", PropertyForm::kOff},
    // Fabric has these too.
    {"delta.parquet.vorder.default"},
    {"delta.parquet.vorder.enabled"},
    {kTargetSizeKey, PropertyForm::kSize},
    {"delta.targetFileSize.adaptive.enabled"},
    {"delta.tuneFileSizesForRewrites"},
};

const KnownProperty* knownProperty(std::string_view key) {
  const auto* known = std::ranges::find_if(
      kKnownProperties, [&](const KnownProperty& other) { return equalsIgnoreCase(other.key, key); });
  return known == std::end(kKnownProperties) ? nullptr : known;
}

[[noreturn]] void refuseValue(std::string_view key, std::string_view wanted, std::string_view value) {
  fail(ErrorCode::kInvalidArgument, "{} must be {}, not '{}'", key, wanted, value);
}

// "interval 1 week 2 days". It takes nothing that Spark would not, which could then no longer open the table.
int64_t durationMillis(std::string_view key, std::string_view text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"week", 604'800'000}, {"day", 86'400'000}, {"hour", 3'600'000},   {"minute", 60'000},
      {"second", 1000},      {"millisecond", 1},  {"microsecond", 0.001}};
  constexpr double kLongest = 9e15;  // Spark counts it in microseconds
  std::vector<std::string> words = split(toLower(trim(text)), ' ');
  std::erase(words, "");
  if (!words.empty() && words.front() == "interval") words.erase(words.begin());
  double millis = words.empty() || words.size() % 2 != 0 ? NAN : 0;
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    std::string_view name = words[i + 1];
    if (name.ends_with('s')) name.remove_suffix(1);
    const auto* unit = std::ranges::find(kUnits, name, &std::pair<std::string_view, double>::first);
    const bool isCount =
        words[i].find_first_not_of(name == "second" ? "0123456789." : "0123456789") == std::string::npos;
    millis += unit == std::end(kUnits) || !isCount
                  ? NAN
                  : parseNumber<double>(words[i]).value_or(NAN) * unit->second;
  }
  if (std::isnan(millis) || millis > kLongest)
    refuseValue(key, "an interval such as '2 weeks' or '365 days', without months or years", text);
  return static_cast<int64_t>(millis);
}

// "134217728", "128m", "1gb"
int64_t sizeBytes(std::string_view key, std::string_view text) {
  std::string digits = toLower(text);
  if (digits.ends_with('b')) digits.pop_back();
  const size_t unit = digits.empty() ? std::string_view::npos : std::string_view("kmg").find(digits.back());
  if (unit != std::string_view::npos) digits.pop_back();
  const int64_t count = parseNumber<uint32_t>(digits).value_or(0);
  if (count == 0) refuseValue(key, "a size such as 134217728 or '128m'", text);
  return unit == std::string_view::npos ? count : count << (10 * (unit + 1));
}

std::string checkedValue(const KnownProperty& known, const std::string& value) {
  const auto& [key, form, choices, least, most] = known;
  const std::string lower = toLower(value);
  switch (form) {
    case PropertyForm::kText: break;
    case PropertyForm::kFlag:
      if (lower != "true" && lower != "false") refuseValue(key, "true or false", value);
      break;
    case PropertyForm::kCount:
      if (const auto count = parseNumber<int32_t>(value); !count || *count < least || *count > most)
        refuseValue(key, fmt::format("a whole number from {} to {}", least, most), value);
      break;
    case PropertyForm::kDuration: durationMillis(key, value); break;
    case PropertyForm::kSize: sizeBytes(key, value); break;
    case PropertyForm::kChoice:
      for (const std::string& choice : split(choices, '|')) {
        if (equalsIgnoreCase(choice, value)) return choice;
      }
      refuseValue(key, join(split(choices, '|'), " or "), value);
    case PropertyForm::kOff:
      if (lower == "false" && key.find("Formats") == std::string_view::npos && !key.ends_with("-preview"))
        break;
      fail(ErrorCode::kUnsupported, "The table property {} is not supported. {}", key,
           key.find("Iceberg") != std::string_view::npos || lower.find("iceberg") != std::string::npos
               ? "To read a Delta table as Iceberg, CALL system.create_shortcut on it"
               : "Leave it out");
  }
  return value;
}

}  // namespace

bool keepsChangeFeed(const Metadata& metadata) {
  return booleanProperty(metadata.configuration, "delta.enableChangeDataFeed",
                         isOn(metadata, "delta.enableChangeDataCapture"));
}

int64_t deletedFileRetention(const Properties& properties) {
  return durationMillis(kFileRetentionKey, propertyOr(properties, kFileRetentionKey, "1 week"));
}

int64_t logRetention(const Properties& properties) {
  return durationMillis(kLogRetentionKey, propertyOr(properties, kLogRetentionKey, "30 days"));
}

std::optional<int64_t> transactionExpiry(const Properties& properties) {
  const auto set = properties.find(kTransactionRetentionKey);
  if (set == properties.end()) return std::nullopt;
  return nowMillis() - durationMillis(set->first, set->second);
}

std::optional<int64_t> targetFileSize(const Properties& properties) {
  const auto set = properties.find(kTargetSizeKey);
  return set == properties.end() ? std::nullopt : std::optional(sizeBytes(set->first, set->second));
}

bool isKeptByDelta(std::string_view key) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{kLastColumnIdKey, kRowIdNameKey, kRowVersionNameKey,
                                              kStampsVersionKey, kStampsTimeKey},
      [&](std::string_view kept) { return equalsIgnoreCase(kept, key); });
}

std::string properKey(const std::string& key) {
  if (const KnownProperty* known = knownProperty(key)) return std::string(known->key);
  const std::string lower = toLower(key);
  return lower.starts_with(kFeaturePrefix) ? lower : key;
}

Properties checkedProperties(const Properties& given, const Properties& has, const Properties& settings) {
  Properties checked;
  bool setsRetention = false;
  for (const auto& [spelled, value] : given) {
    const std::string key = properKey(spelled);
    const std::string lower = toLower(key);
    checked[key] = value;
    if (const auto had = has.find(key); had != has.end() && had->second == value) continue;
    setsRetention |= key == kLogRetentionKey || key == kFileRetentionKey;
    if (const KnownProperty* known = knownProperty(key)) {
      checked[key] = checkedValue(*known, value);
    } else if (isKeptByDelta(key)) {
      fail(ErrorCode::kAnalysis, "DELTA_CANNOT_MODIFY_TABLE_PROPERTY"_class,
           "The table property {} is kept by Delta itself, and cannot be set", key);
    } else if (lower.starts_with("delta.") && !lower.starts_with(kFeaturePrefix) &&
               !lower.starts_with(kConstraintPrefix) &&
               !booleanProperty(settings, "spark.databricks.delta.allowArbitraryProperties.enabled", false)) {
      std::vector<std::string> keys;
      for (const KnownProperty& other : kKnownProperties) keys.emplace_back(other.key);
      fail(ErrorCode::kAnalysis, "DELTA_UNKNOWN_CONFIGURATION"_class,
           "Delta has no table property {}{}. To set it all the same, turn on "
           "spark.databricks.delta.allowArbitraryProperties.enabled",
           key, didYouMean(key, keys));
    }
  }
  // As in Delta, the one that the statement leaves out counts with its default.
  if (setsRetention && logRetention(checked) < deletedFileRetention(checked)) {
    fail(ErrorCode::kInvalidArgument,
         "{} (30 days by default) must be at least as long as {} (1 week by default). Set both at once",
         kLogRetentionKey, kFileRetentionKey);
  }
  return checked;
}

Properties defaultProperties(const Properties& settings) {
  constexpr std::string_view kPrefix = "spark.databricks.delta.properties.defaults.";
  Properties defaults;
  for (const auto& [setting, value] : settings) {
    if (!setting.starts_with(kPrefix)) continue;
    const std::string key = properKey("delta." + setting.substr(kPrefix.size()));
    if (key.starts_with(kFeaturePrefix)) defaults[key] = value;
    if (const KnownProperty* known = knownProperty(key)) defaults[key] = checkedValue(*known, value);
  }
  return defaults;
}

}  // namespace sandur::delta
