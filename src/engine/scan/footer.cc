#include "engine/scan/footer.h"

#include <algorithm>
#include <map>
#include <parquet_reader.hpp>

#include "base/error.h"
#include "engine/duck_types.h"
#include "table/file_settings.h"

namespace sandur::engine {
namespace {

using Physical = duckdb_parquet::Type;
using duckdb_parquet::SchemaElement;

// Drops what would make DuckDB skip a row group that holds a match.
void dropFalseEvidence(duckdb_parquet::ColumnMetaData& column) {
  auto& known = column.statistics.__isset;
  switch (column.type) {
    case Physical::INT96: known.min_value = known.max_value = false; [[fallthrough]];
    case Physical::BYTE_ARRAY:
    // The bounds in these deprecated fields compare bytes as signed numbers.
    case Physical::FIXED_LEN_BYTE_ARRAY: known.min = known.max = false; break;
    // A Bloom filter goes by the bits, which differ between equal values such as -0.0 and 0.0.
    case Physical::FLOAT:
    case Physical::DOUBLE: column.__isset.bloom_filter_offset = false; break;
    default: break;
  }
}

// DuckDB reads one as a double, and at most widths as a wrong one.
void refuseWideDecimal(const SchemaElement& element, const std::string& path) {
  const int digits =
      element.logicalType.__isset.DECIMAL ? element.logicalType.DECIMAL.precision : element.precision;
  if (digits > 38) {
    fail(ErrorCode::kUnsupported, "{} holds {} as a decimal of {} digits, and the most are 38", path,
         element.name, digits);
  }
}

// DuckDB cuts an instant to microseconds, and keeps the nanoseconds of a local time.
bool keepNanoseconds(SchemaElement& element) {
  auto& timestamp = element.logicalType.TIMESTAMP;
  return element.logicalType.__isset.TIMESTAMP && timestamp.unit.__isset.NANOS &&
         std::exchange(timestamp.isAdjustedToUTC, false);
}

// DuckDB's own variant would lose types, so the group is read as a struct.
bool unmarkVariant(SchemaElement& group) {
  if (!group.logicalType.__isset.VARIANT) return false;
  group.logicalType.__isset.VARIANT = false;
  group.__isset.logicalType = false;
  return true;
}

Type exactTypeOf(const duckdb::ParquetColumnSchema& column, const std::vector<SchemaElement>& elements) {
  switch (column.type.id()) {
    case duckdb::LogicalTypeId::LIST: return Type::listOf(exactTypeOf(column.children.at(0), elements));
    case duckdb::LogicalTypeId::STRUCT: {
      std::vector<Field> fields;
      for (const duckdb::ParquetColumnSchema& child : column.children) {
        const bool isGroup = child.type.id() == duckdb::LogicalTypeId::STRUCT;
        fields.push_back({.name = isGroup ? elements.at(child.schema_index.GetIndex()).name : child.name,
                          .type = exactTypeOf(child, elements)});
      }
      return Type::structOf(std::move(fields));
    }
    case duckdb::LogicalTypeId::TIMESTAMP_NS: {
      const bool isInstant =
          elements.at(column.schema_index.GetIndex()).logicalType.TIMESTAMP.isAdjustedToUTC;
      return Type::of(isInstant ? TypeKind::kTimestampTzNs : TypeKind::kTimestampNtzNs);
    }
    default: {
      Type type = fromDuckType(column.type);
      return toDuckType(type) == column.type ? type : Type{};
    }
  }
}

// The two trees have one shape.
const duckdb::ParquetColumnSchema* findSchema(
    const duckdb::vector<duckdb::MultiFileColumnDefinition>& columns,
    const duckdb::ParquetColumnSchema& parent, const duckdb::MultiFileColumnDefinition& wanted) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (&columns[i] == &wanted) return &parent.children.at(i);
    if (const auto* found = findSchema(columns[i].children, parent.children.at(i), wanted)) return found;
  }
  return nullptr;
}

}  // namespace

void correctFooter(duckdb::ClientContext& context, const TableScan& scan, duckdb::MultiFileReaderData& data) {
  auto& reader = data.reader->Cast<duckdb::ParquetReader>();
  // The footer is this reader's own, since DuckDB's cache of footers is off.
  auto& footer = const_cast<duckdb_parquet::FileMetaData&>(*reader.GetFileMetadata());
  for (auto& group : footer.row_groups) {
    for (auto& chunk : group.columns) dropFalseEvidence(chunk.meta_data);
  }

  bool nanoseconds = scan.matching().byName;  // where a value that would lose them is refused
  bool variants = false;
  forEachField(scan.schema().fields, [&](const Field& field) {
    nanoseconds |= field.type.is(TypeKind::kTimestampTzNs) || field.type.is(TypeKind::kTimestampNtzNs);
    variants |= field.type.is(TypeKind::kVariant);
  });
  bool typesChanged = false;
  std::vector<size_t> instants;
  for (size_t i = 1; i < footer.schema.size(); ++i) {
    refuseWideDecimal(footer.schema[i], reader.file.path);
    if ((nanoseconds || (variants && footer.schema[i].name == "typed_value")) &&
        keepNanoseconds(footer.schema[i]))
      instants.push_back(i);
    typesChanged |= unmarkVariant(footer.schema[i]);
  }
  if (!typesChanged && instants.empty()) return;
  auto reopened = duckdb::make_shared_ptr<duckdb::ParquetReader>(context, reader.file, reader.parquet_options,
                                                                 reader.metadata);
  reopened->file_list_idx = reader.file_list_idx;
  data.reader = std::move(reopened);
  for (const size_t i : instants) footer.schema[i].logicalType.TIMESTAMP.isAdjustedToUTC = true;
}

Type exactTypeOf(const duckdb::BaseFileReader& reader, const duckdb::MultiFileColumnDefinition& column) {
  const auto& parquet = reader.Cast<duckdb::ParquetReader>();
  return exactTypeOf(*findSchema(parquet.columns, *parquet.root_schema, column),
                     parquet.GetFileMetadata()->schema);
}

std::vector<TypeKind> timestampKindsOf(const duckdb::BaseFileReader& reader) {
  using Converted = duckdb_parquet::ConvertedType;
  std::vector<TypeKind> kinds;
  int64_t inVariant = 0;  // how many of the next elements are
  for (const SchemaElement& element : reader.Cast<duckdb::ParquetReader>().GetFileMetadata()->schema) {
    if (inVariant > 0 || element.logicalType.__isset.VARIANT) {
      inVariant += element.num_children - (inVariant > 0 ? 1 : 0);
      continue;
    }
    const bool annotated =
        element.__isset.converted_type && (element.converted_type == Converted::TIMESTAMP_MILLIS ||
                                           element.converted_type == Converted::TIMESTAMP_MICROS);
    if (element.__isset.logicalType && element.logicalType.__isset.TIMESTAMP) {
      const auto& timestamp = element.logicalType.TIMESTAMP;
      const bool nanos = timestamp.unit.__isset.NANOS;
      const TypeKind instant = nanos ? TypeKind::kTimestampTzNs : TypeKind::kTimestampTz;
      const TypeKind local = nanos ? TypeKind::kTimestampNtzNs : TypeKind::kTimestampNtz;
      kinds.push_back(timestamp.isAdjustedToUTC ? instant : local);
    } else if (annotated || (element.__isset.type && element.type == Physical::INT96)) {
      kinds.push_back(TypeKind::kTimestampTz);
    }
  }
  return kinds;
}

JulianValues julianValuesOf(const duckdb::BaseFileReader& reader, const TableScan& scan) {
  constexpr std::string_view kPrefix = "org.apache.spark.";
  std::map<std::string, std::string> spark;
  for (const auto& entry : reader.Cast<duckdb::ParquetReader>().GetFileMetadata()->key_value_metadata) {
    if (entry.key.starts_with(kPrefix)) spark[entry.key.substr(kPrefix.size())] = entry.value;
  }
  if (!spark.contains("version")) {
    const auto* told = dynamic_cast<const FileSettings*>(&scan);
    return told == nullptr ? JulianValues{} : JulianValues{told->julianDates, told->julianInt96, told->inUtc};
  }
  constexpr std::array<std::string_view, 6> kUtcNames = {"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"};
  return {.dates = spark["version"] < "3.0.0" || spark.contains("legacyDateTime"),
          .int96 = spark["version"] < "3.1.0" || spark.contains("legacyINT96"),
          .inUtc = std::ranges::find(kUtcNames, spark["timeZone"]) != kUtcNames.end()};
}

}  // namespace sandur::engine
