#include "engine/write/parquet_file.h"

#include <duckdb/catalog/catalog.hpp>
#include <duckdb/catalog/catalog_entry/copy_function_catalog_entry.hpp>
#include <duckdb/parser/keyword_helper.hpp>

#include "engine/duck_types.h"
#include "engine/write/parquet_annotations.h"
#include "engine/write/parquet_retype.h"
#include "storage/temporary.h"

namespace sandur::engine {
namespace {

// The form of the FIELD_IDS option.
duckdb::child_list_t<duckdb::Value> fieldIdsOf(const std::vector<Field>& fields) {
  duckdb::child_list_t<duckdb::Value> ids;
  for (const Field& field : fields) {
    auto nested = fieldIdsOf(field.type.fields);
    nested.emplace_back("__duckdb_field_id", duckdb::Value::INTEGER(field.id));
    ids.emplace_back(field.name, duckdb::Value::STRUCT(std::move(nested)));
  }
  return ids;
}

void addColumnSizes(FileStats& stats, const std::vector<Field>& fields, const std::string& prefix,
                    const duckdb::CopyFunctionFileStatistics& reported) {
  for (const Field& field : fields) {
    const std::string path = prefix + duckdb::KeywordHelper::WriteQuoted(field.name, '"');
    const auto column = reported.column_statistics.find(path);
    if (field.type.is(TypeKind::kStruct)) {
      addColumnSizes(stats, field.type.fields, path + ".", reported);
    } else if (column != reported.column_statistics.end() && stats.contains(field.id)) {
      stats[field.id].sizeInBytes = column->second.at("column_size_bytes").GetValue<int64_t>();
    }
  }
}

}  // namespace

ParquetFormat::ParquetFormat(duckdb::ClientContext& client, storage::ObjectStore& objectStore,
                             const WriteSpec& writeSpec, bool dictionaries)
    : context(client),
      store(objectStore),
      spec(writeSpec),
      retyped(needsRetyping(spec.columns)),
      function(duckdb::Catalog::GetSystemCatalog(client)
                   .GetEntry<duckdb::CopyFunctionCatalogEntry>(client, DEFAULT_SCHEMA, "parquet")
                   .function) {
  duckdb::vector<std::string> names;
  duckdb::vector<duckdb::LogicalType> types;
  for (const Field& column : spec.columns) {
    names.push_back(column.name);
    types.push_back(toNamedDuckType(column.type));
  }
  // The encodings stay those of Parquet version 1: Spark 3.5 cannot read the later ones.
  duckdb::CopyInfo info;
  info.options["compression"] = {duckdb::Value(retyped ? "zstd" : spec.codec)};
  info.options["write_bloom_filter"] = {duckdb::Value::BOOLEAN(false)};
  // Without this key, Spark's Parquet reader refuses dates before 1582, whose calendar it cannot tell.
  duckdb::child_list_t<duckdb::Value> keys{{"org.apache.spark.version", duckdb::Value("3.5.5")}};
  // As text, a value would be read for escapes.
  for (const auto& [key, value] : spec.footerKeys) keys.emplace_back(key, duckdb::Value::BLOB_RAW(value));
  info.options["kv_metadata"] = {duckdb::Value::STRUCT(std::move(keys))};
  if (!dictionaries) info.options["dictionary_size_limit"] = {duckdb::Value::BIGINT(0)};
  if (spec.compressionLevel)
    info.options["compression_level"] = {duckdb::Value::BIGINT(*spec.compressionLevel)};
  if (spec.storedIds == StoredIds::kAll && spec.columns.front().id != 0)
    info.options["field_ids"] = {duckdb::Value::STRUCT(fieldIdsOf(spec.columns))};
  duckdb::CopyFunctionBindInput input(info);
  options = function.copy_to_bind(context, input, names, types);
}

ParquetFile::ParquetFile(const ParquetFormat& format, std::vector<Value> partition) : format_(format) {
  file_.path = format.spec.nextPath(partition);
  file_.partition = std::move(partition);
  draftPath_ = format.retyped ? storage::temporaryBeside(file_.path) : file_.path;
  writer_ = format.function.copy_to_initialize_global(format.context, *format.options, draftPath_);
  format.function.copy_to_get_written_statistics(format.context, *format.options, *writer_, reported_);
  markVariants(*writer_, format.spec.columns);
}

RowGroup::RowGroup(duckdb::unique_ptr<duckdb::ColumnDataCollection> all, const std::vector<Field>& columns)
    : rows(std::move(all)) {
  for (duckdb::DataChunk& chunk : rows->Chunks()) {
    addChunk(stats, columns, chunk);
    for (duckdb::Vector& column : chunk.data) negativeZero |= holdsNegativeZero(column, chunk.size());
  }
}

EncodedGroup ParquetFile::encode(RowGroup group) {
  return {format_.function.prepare_batch(format_.context, *format_.options, *writer_, std::move(group.rows)),
          std::move(group.stats)};
}

void ParquetFile::add(const EncodedGroup& group) {
  const std::scoped_lock lock(mutex_);
  format_.function.flush_batch(format_.context, *format_.options, *writer_, *group.pages);
  mergeStats(file_.stats, group.stats);
}

bool ParquetFile::isFull(int64_t moreBytes) {
  const int64_t room = format_.spec.targetFileBytes - moreBytes;
  return room <= 0 ||
         format_.function.rotate_next_file(*writer_, *format_.options, static_cast<duckdb::idx_t>(room));
}

void ParquetFile::endDictionaries() { forbidDictionaries(*writer_); }

WrittenFile ParquetFile::close() {
  markVoids(*writer_, format_.spec.columns);
  dropIntegerAnnotations(*writer_);
  format_.function.copy_to_finalize(format_.context, *format_.options, *writer_);
  file_.rowCount = static_cast<int64_t>(reported_.row_count);
  file_.sizeInBytes = static_cast<int64_t>(reported_.file_size_bytes);
  addColumnSizes(file_.stats, format_.spec.columns, "", reported_);
  if (format_.retyped) {
    file_.sizeInBytes = retypeParquet(format_.store, draftPath_, file_.path, format_.spec.columns);
    format_.store.remove(draftPath_);
  }
  return std::move(file_);
}

}  // namespace sandur::engine
