#include "engine/write/parquet_annotations.h"

#include <parquet_writer.hpp>

namespace sandur::engine {

// The footer is private, and an explicit instantiation is the one place where C++ may name it.
duckdb_parquet::FileMetaData& footerOf(duckdb::ParquetWriter& writer);

template <auto Footer>
struct FooterAccess {
  friend duckdb_parquet::FileMetaData& footerOf(duckdb::ParquetWriter& writer) { return writer.*Footer; }
};
template struct FooterAccess<&duckdb::ParquetWriter::file_meta_data>;

duckdb::optional_idx& dictionaryLimitOf(duckdb::ParquetWriter& writer);

template <auto Limit>
struct DictionaryLimitAccess {
  friend duckdb::optional_idx& dictionaryLimitOf(duckdb::ParquetWriter& writer) { return writer.*Limit; }
};
template struct DictionaryLimitAccess<&duckdb::ParquetWriter::dictionary_size_limit>;

using ColumnWriters = duckdb::vector<duckdb::unique_ptr<duckdb::ColumnWriter>>;
ColumnWriters& columnWritersOf(duckdb::ParquetWriter& writer);

template <auto Writers>
struct ColumnWritersAccess {
  friend ColumnWriters& columnWritersOf(duckdb::ParquetWriter& writer) { return writer.*Writers; }
};
template struct ColumnWritersAccess<&duckdb::ParquetWriter::column_writers>;

namespace {

void findWritersOf(TypeKind kind, const ColumnWriters& writers, const std::vector<Field>& fields,
                   std::vector<duckdb::ColumnWriter*>& found) {
  for (size_t i = 0; i < fields.size(); ++i) {
    const Type& type = fields[i].type;
    if (type.is(kind)) found.push_back(writers[i].get());
    const ColumnWriters& parts = writers[i]->ChildWriters();
    findWritersOf(kind, type.is(TypeKind::kMap) ? parts[0]->ChildWriters() : parts, type.fields, found);
  }
}

}  // namespace

void markVariants(duckdb::GlobalFunctionData& writer, const std::vector<Field>& columns) {
  duckdb::ParquetWriter& parquet = *writer.Cast<duckdb::ParquetWriteGlobalState>().writer;
  std::vector<duckdb::ColumnWriter*> groups;
  findWritersOf(TypeKind::kVariant, columnWritersOf(parquet), columns, groups);
  if (groups.empty()) return;
  for (const duckdb::ColumnWriter* group : groups) {
    for (const auto& part : group->ChildWriters()) {
      part->can_have_nulls = false;
      part->column_schema.repetition_type = duckdb_parquet::FieldRepetitionType::REQUIRED;
      --part->column_schema.max_define;
    }
  }
  parquet.InitializeSchemaElements();
  duckdb_parquet::VariantType variant;
  variant.__set_specification_version(1);
  for (const duckdb::ColumnWriter* group : groups) {
    duckdb_parquet::SchemaElement& element = footerOf(parquet).schema[group->SchemaIndex()];
    element.logicalType.__set_VARIANT(variant);
    element.__isset.logicalType = true;
  }
}

void markVoids(duckdb::GlobalFunctionData& writer, const std::vector<Field>& columns) {
  duckdb::ParquetWriter& parquet = *writer.Cast<duckdb::ParquetWriteGlobalState>().writer;
  std::vector<duckdb::ColumnWriter*> voids;
  findWritersOf(TypeKind::kNull, columnWritersOf(parquet), columns, voids);
  if (voids.empty()) return;
  parquet.InitializeSchemaElements();
  for (const duckdb::ColumnWriter* column : voids) {
    duckdb_parquet::SchemaElement& element = footerOf(parquet).schema[column->SchemaIndex()];
    element.logicalType.__set_UNKNOWN({});
    element.__isset.logicalType = true;
  }
}

void forbidDictionaries(duckdb::GlobalFunctionData& writer) {
  dictionaryLimitOf(*writer.Cast<duckdb::ParquetWriteGlobalState>().writer) = duckdb::optional_idx(0);
}

void dropIntegerAnnotations(duckdb::GlobalFunctionData& writer) {
  using duckdb_parquet::ConvertedType;
  for (auto& column : footerOf(*writer.Cast<duckdb::ParquetWriteGlobalState>().writer).schema) {
    if (column.converted_type == ConvertedType::INT_32 || column.converted_type == ConvertedType::INT_64) {
      column.__isset.converted_type = false;
    }
  }
}

}  // namespace sandur::engine
