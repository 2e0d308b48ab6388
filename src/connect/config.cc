#include "connect/config.h"

#include "lakehouse/session_settings.h"

namespace sandur::connect {
namespace {

// Settings that clients ask for, and that steer only the client.
const Properties& clientDefaults() {
  static const Properties kDefaults{
      {"spark.sql.execution.arrow.pyspark.selfDestruct.enabled", "false"},
      {"spark.sql.execution.arrow.useLargeVarTypes", "false"},
      {"spark.sql.execution.pandas.convertToArrowArraySafely", "false"},
      {"spark.sql.execution.pandas.inferPandasDictAsMap", "false"},
      {"spark.sql.execution.pandas.structHandlingMode", "legacy"},
      {"spark.sql.execution.pyspark.binaryAsBytes", "true"},
      {"spark.sql.execution.pythonUDF.arrow.enabled", "false"},
      {"spark.sql.execution.pythonUDTF.arrow.enabled", "false"},
      {"spark.sql.pyspark.inferNestedDictAsStruct.enabled", "false"},
      {"spark.sql.pyspark.jvmStacktrace.enabled", "false"},
      {"spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled", "false"},
      {"spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled", "false"},
      {"spark.sql.repl.eagerEval.enabled", "false"},
      {"spark.sql.repl.eagerEval.maxNumRows", "20"},
      {"spark.sql.repl.eagerEval.truncate", "20"},
      {"spark.sql.session.localRelationBatchOfChunksSizeBytes", "268435456"},
      {"spark.sql.session.localRelationCacheThreshold", "1048576"},
      {"spark.sql.session.localRelationChunkSizeBytes", "16777216"},
      {"spark.sql.session.localRelationChunkSizeRows", "100000"},
      {"spark.sql.session.localRelationSizeLimit", "1073741824"},
      {"spark.sql.shuffle.partitions", "200"},
      {"spark.sql.sources.partitionOverwriteMode", "STATIC"},
      // -1 keeps a client from compressing its plans.
      {"spark.connect.session.planCompression.threshold", "-1"},
      {"spark.connect.session.planCompression.defaultAlgorithm", "NONE"},
  };
  return kDefaults;
}

std::optional<std::string> settingOf(const lakehouse::Context& context, const std::string& key) {
  if (auto value = lakehouse::shownSetting(context.settings, key)) return value;
  const auto found = clientDefaults().find(key);
  return found == clientDefaults().end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

void configure(lakehouse::Context& context, const proto::ConfigRequest::Operation& operation,
               proto::ConfigResponse& response) {
  const auto add = [&](const std::string& key, const std::optional<std::string>& value) {
    proto::KeyValue& pair = *response.add_pairs();
    pair.set_key(key);
    if (value) pair.set_value(*value);
  };
  for (const auto& pair : operation.set().pairs())
    lakehouse::execute(context, {sql::Set{pair.key(), pair.value()}});
  for (const std::string& key : operation.unset().keys()) {
    if (!key.empty()) lakehouse::execute(context, {sql::Reset{key}});
  }
  for (const std::string& key : operation.get().keys()) {
    if (!settingOf(context, key))
      fail(ErrorCode::kNotFound, "[SQL_CONF_NOT_FOUND] The setting {} is not set", key);
    add(key, settingOf(context, key));
  }
  for (const std::string& key : operation.get_option().keys()) add(key, settingOf(context, key));
  for (const auto& pair : operation.get_with_default().pairs()) {
    const auto fallback = pair.has_value() ? std::optional(pair.value()) : std::nullopt;
    add(pair.key(), context.settings.contains(pair.key()) ? settingOf(context, pair.key()) : fallback);
  }
  for (const auto& [key, value] : operation.has_get_all() ? context.settings : Properties{}) {
    const std::string& prefix = operation.get_all().prefix();
    if (key.starts_with(prefix)) add(key.substr(prefix.size()), settingOf(context, key));
  }
  for (const std::string& key : operation.is_modifiable().keys())
    add(key, key.starts_with("spark.sql.") ? "true" : "false");
}

}  // namespace sandur::connect
