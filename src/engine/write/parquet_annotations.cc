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

void dropIntegerAnnotations(duckdb::GlobalFunctionData& writer) {
  using duckdb_parquet::ConvertedType;
  for (auto& column : footerOf(*writer.Cast<duckdb::ParquetWriteGlobalState>().writer).schema) {
    if (column.converted_type == ConvertedType::INT_32 || column.converted_type == ConvertedType::INT_64) {
      column.__isset.converted_type = false;
    }
  }
}

}  // namespace sandur::engine
