#include "session/files/services.h"

#include "engine/catalog/row_source.h"

namespace sandur::session {
namespace {

files::ReadSettings readSettingsOf(const Properties& all, const dialect::FunctionContext& functions) {
  files::ReadSettings settings{.timeZone = functions.timeZone, .modes = functions.modes};
  settings.corruptRecordColumn =
      propertyOr(all, "spark.sql.columnNameOfCorruptRecord", settings.corruptRecordColumn);
  const auto read = [&](std::string_view key, bool& flag) { flag = booleanProperty(all, key, flag); };
  read("spark.sql.sources.partitionColumnTypeInference.enabled", settings.infersPartitionTypes);
  read("spark.sql.sources.validatePartitionColumns", settings.validatesPartitionColumns);
  read("spark.sql.csv.parser.columnPruning.enabled", settings.prunesCsvColumns);
  read("spark.sql.parquet.mergeSchema", settings.mergesParquetSchemas);
  read("spark.sql.legacy.parquet.nanosAsLong", settings.nanosAsLong);
  return settings;
}

}  // namespace

files::Services fileServices(SessionState& session) {
  return {.store = session.store,
          .parquet = session.engine.parquet(),
          .settings = readSettingsOf(session.settings, session.functions()),
          .locate = [&session](std::string_view path) { return session.locate(path); },
          .notice = [&session](std::string_view message) { session.notice(message); },
          .checkInterrupt = [&session] { session.engine.checkInterrupt(); },
          .readThrough =
              [&session](PieceSource source) {
                session.engine.runWhole(dialect::scan(engine::sourceRelation(std::move(source))));
              }};
}

}  // namespace sandur::session
