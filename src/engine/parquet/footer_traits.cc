#include "engine/parquet/footer_traits.h"

#include <algorithm>
#include <parquet_reader.hpp>

#include "engine/scan/footer.h"
#include "table/collation.h"
#include "table/spark_schema.h"

namespace sandur::engine {
namespace {

bool isConvertedTo(const duckdb_parquet::SchemaElement& element, duckdb_parquet::ConvertedType::type type) {
  return element.__isset.converted_type && element.converted_type == type;
}

bool hasCommonType(const duckdb_parquet::SchemaElement& element) {
  using Converted = duckdb_parquet::ConvertedType;
  const auto& logical = element.logicalType;
  if (logical.__isset.UNKNOWN || (logical.__isset.TIMESTAMP && !logical.TIMESTAMP.unit.__isset.MICROS))
    return false;
  if (isConvertedTo(element, Converted::DECIMAL)) return element.type != duckdb_parquet::Type::BYTE_ARRAY;
  if (element.__isset.type && element.type == duckdb_parquet::Type::FIXED_LEN_BYTE_ARRAY) return false;
  if (!element.__isset.converted_type) return true;
  const Converted::type type = element.converted_type;
  return type <= Converted::LIST || type == Converted::DATE || type == Converted::TIMESTAMP_MICROS ||
         (type >= Converted::INT_8 && type <= Converted::INT_64);
}

// The three levels of "Nested Types" in Parquet's LogicalTypes.md, and none of its rules for older forms.
bool repeatsCommonly(const duckdb_parquet::SchemaElement& before,
                     const duckdb_parquet::SchemaElement& element) {
  if (element.repetition_type != duckdb_parquet::FieldRepetitionType::REPEATED) return true;
  if (isConvertedTo(before, duckdb_parquet::ConvertedType::MAP)) return element.num_children == 2;
  return isConvertedTo(before, duckdb_parquet::ConvertedType::LIST) && element.num_children == 1 &&
         element.name != "array" && !element.name.ends_with("_tuple");
}

bool isShredded(const std::vector<duckdb_parquet::SchemaElement>& schema, size_t group) {
  return schema[group].num_children > 2 || schema.at(group + 1).name == "typed_value" ||
         schema.at(group + 2).name == "typed_value";
}

bool isCommonlyEncoded(const duckdb_parquet::ColumnChunk& chunk) {
  using Encoding = duckdb_parquet::Encoding;
  return chunk.meta_data.codec != duckdb_parquet::CompressionCodec::BROTLI &&
         std::ranges::all_of(chunk.meta_data.encodings, [](Encoding::type encoding) {
           return encoding <= Encoding::BIT_PACKED || encoding == Encoding::RLE_DICTIONARY;
         });
}

void takeIntervals(std::vector<Field>& stored, const std::vector<Field>& told, bool byName, bool variants) {
  for (size_t i = 0; i < stored.size(); ++i) {
    const Field* field = byName ? findField(told, stored[i].name) : &told[i];
    if (field == nullptr) continue;
    Type& type = stored[i].type;
    if ((type.is(TypeKind::kString) && field->type.isCollated()) ||
        (variants && type.is(TypeKind::kStruct) && field->type.is(TypeKind::kVariant)) ||
        (type.is(TypeKind::kTime) && field->type.is(TypeKind::kTime)) ||
        (type.is(TypeKind::kInt) && field->type.is(TypeKind::kYearMonthInterval)) ||
        (type.is(TypeKind::kLong) && field->type.is(TypeKind::kDayTimeInterval))) {
      type = field->type;
    } else if (type.is(field->type.kind)) {
      takeIntervals(type.fields, field->type.fields, type.is(TypeKind::kStruct), variants);
    }
  }
}

}  // namespace

ParquetFooter footerTraitsOf(const duckdb::BaseFileReader& reader) {
  const duckdb_parquet::FileMetaData& stored = *reader.Cast<duckdb::ParquetReader>().GetFileMetadata();
  const JulianValues julian = julianValuesOf(reader, FileListScan("", {}, {}, {}));
  ParquetFooter footer;
  for (size_t i = 1; i < stored.schema.size(); ++i) {
    const duckdb_parquet::SchemaElement& element = stored.schema[i];
    footer.int96 |= element.__isset.type && element.type == duckdb_parquet::Type::INT96;
    footer.annotatedIntegers |= element.__isset.converted_type &&
                                element.converted_type >= duckdb_parquet::ConvertedType::INT_8 &&
                                element.converted_type <= duckdb_parquet::ConvertedType::INT_32;
    footer.shredded |=
        element.logicalType.__isset.VARIANT && element.num_children > 1 && isShredded(stored.schema, i);
    footer.uncommon |= !hasCommonType(element) || !repeatsCommonly(stored.schema[i - 1], element);
  }
  footer.julian = julian.dates || (julian.int96 && footer.int96);
  for (const duckdb_parquet::RowGroup& group : stored.row_groups) {
    footer.rowCount += group.num_rows;
    footer.uncommon |= !std::ranges::all_of(group.columns, isCommonlyEncoded);
  }
  return footer;
}

void restoreIntervals(const duckdb::BaseFileReader& reader, std::vector<Field>& columns, bool variants) {
  for (const auto& entry : reader.Cast<duckdb::ParquetReader>().GetFileMetadata()->key_value_metadata) {
    if (entry.key != kSparkSchemaKey || (entry.value.find("\"interval ") == std::string::npos &&
                                         entry.value.find("\"time(") == std::string::npos &&
                                         entry.value.find("\"variant\"") == std::string::npos &&
                                         entry.value.find(kCollationsKey) == std::string::npos))
      continue;
    const JsonDocument document(entry.value);
    takeIntervals(columns, parseSparkSchema(document.root()), true, variants);
  }
}

}  // namespace sandur::engine
