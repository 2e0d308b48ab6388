#include "lakehouse/parquet_files.h"

#include <algorithm>

#include "base/table/scan_by_name.h"
#include "engine/dialect/functions/casts.h"

namespace sandur::lakehouse {
namespace {

// Where two types differ otherwise, the first stays, and the scan refuses a file that it cannot read as that.
void addMissingFields(std::vector<Field>& fields, const std::vector<Field>& more, bool byName = true) {
  for (Field& field : fields)
    field.required = field.required && (!byName || findField(more, field.name) != nullptr);
  for (size_t i = 0; i < more.size(); ++i) {
    const Field* same = byName ? findField(fields, more[i].name) : &fields[i];
    if (same == nullptr) {
      fields.emplace_back(more[i]).required = false;
    } else if (Type& type = fields[same - fields.data()].type; type.is(more[i].type.kind)) {
      addMissingFields(type.fields, more[i].type.fields, type.is(TypeKind::kStruct));
    }
  }
}

// Adds a column for each key=value level of folders, and gives each file its values.
void addFolderColumns(Context& context, const std::string& folder, const StaysText& staysText,
                      std::vector<Field>& columns, std::vector<ScanFile>& files) {
  std::vector<FileInFolders> placed;
  for (const ScanFile& file : files) placed.push_back({file.path, folderValues(folder, file.path)});
  const std::vector<Field> levels = folderColumns(context, placed, staysText);
  const dialect::FunctionContext functions = context.analysis().functions;
  for (size_t level = 0; level < levels.size(); ++level) {
    const Field& column = levels[level];
    const Field* stored = findField(columns, column.name);
    const size_t index = stored == nullptr ? columns.size() : stored - columns.data();
    columns.resize(std::max(columns.size(), index + 1));
    columns[index] = column;
    for (size_t i = 0; i < files.size() && !column.type.is(TypeKind::kNull); ++i) {
      const auto text = dialect::literal(placed[i].values[level].second, Type::of(TypeKind::kString));
      files[i].constants[static_cast<int>(index) + 1] =
          context.engine.evaluate(dialect::castTo(functions, text, column.type));
    }
  }
}

}  // namespace

dialect::PlanPtr readParquetFiles(Context& context, const std::string& location,
                                  const ParquetReading& reading) {
  const bool merges =
      reading.mergeColumns || booleanProperty(context.settings, "spark.sql.parquet.mergeSchema", false);
  std::vector<ScanFile> files;
  std::vector<Field> columns;
  for (const storage::ObjectInfo& file : findFiles(*context.store, location)) {
    if (files.empty()) {
      columns = context.engine.dataFiles()->readColumns(file.location);
    } else if (merges) {
      context.engine.checkInterrupt();
      addMissingFields(columns, context.engine.dataFiles()->readColumns(file.location));
    }
    files.push_back({.path = file.location, .sizeInBytes = file.size});
  }
  addFolderColumns(context, location, reading.staysText, columns, files);
  return dialect::scan(engine::tableRelation(scanByName(location, std::move(columns), std::move(files))));
}

}  // namespace sandur::lakehouse
