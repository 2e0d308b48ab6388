#include "session/dml/position_delete_writer.h"

#include "formats/iceberg/scan/position_deletes.h"
#include "session/table_writer.h"

namespace sandur::session {

std::vector<iceberg::DataFile> writePositionDeletes(Context& context, const iceberg::Table& table,
                                                    const std::vector<iceberg::DataFile>& dataFiles,
                                                    const dialect::PlanPtr& positions) {
  // A delete file spells the path as the manifest does, which is what readers compare.
  const Type text = Type::of(TypeKind::kString);
  const Type number = Type::of(TypeKind::kLong);
  Rows names{.columns = {{.name = "location", .type = text},
                         {.name = "written", .type = text},
                         {.name = "file", .type = number}}};
  for (const iceberg::DataFile& file : dataFiles) {
    names.rows.push_back({Value::ofString(table.resolvePath(file.path)), Value::ofString(file.path),
                          Value::ofInt(names.rows.size())});
  }
  const auto files = dialect::values(names);
  const auto sameFile = dialect::native(
      "$1 = $2", {dialect::columnRef(positions->output[0]), dialect::columnRef(files->output[0])},
      Type::of(TypeKind::kBoolean));
  const auto joined = dialect::joinPlans(dialect::JoinKind::kInner, positions, files, sameFile);
  const auto rows =
      dialect::distinct(dialect::keep(joined, {files->output[1], positions->output[1], files->output[2]}));
  const auto sorted =
      dialect::sort(rows, {{dialect::columnRef(rows->output[2])}, {dialect::columnRef(rows->output[1])}});

  const auto dataFileOf = [&](const std::vector<Value>& key) -> const auto& {
    return dataFiles.at(key[0].asInt());
  };
  const engine::WriteSpec spec{.columns = iceberg::positionDeleteColumns(),
                               .partitionTypes = {number},
                               .nextPath = [&](const auto& key) {
                                 return newDataPath(*table.metadata, dataFileOf(key).specId,
                                                    dataFileOf(key).partition, "-deletes.parquet");
                               }};
  std::vector<iceberg::DataFile> deletes;
  for (WrittenFile& written : context.engine.write(sorted, spec)) {
    const iceberg::DataFile& dataFile = dataFileOf(written.partition);
    written.partition = dataFile.partition;
    deletes.push_back(iceberg::positionDeleteFileOf(dataFile.specId, written));
  }
  return deletes;
}

}  // namespace sandur::session
