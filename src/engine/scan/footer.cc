#include "engine/scan/footer.h"

#include <algorithm>
#include <map>
#include <parquet_reader.hpp>
#include <span>

#include "base/error.h"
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

// Delta's writers leave out the annotation. `elements` are a group and all that follows it.
bool markVariant(std::span<SchemaElement> elements) {
  SchemaElement& group = elements.front();
  if (group.__isset.logicalType || group.num_children < 2 || elements.size() < 3) return false;
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(elements.subspan(1, 2), [&](const SchemaElement& part) {
      return part.name == name && part.type == Physical::BYTE_ARRAY && !part.__isset.converted_type;
    });
  };
  const bool shredded = group.num_children == 3 && elements.size() > 3 && elements[3].name == "typed_value";
  if (!has("metadata") || !has("value") || (group.num_children > 2 && !shredded)) return false;
  group.__isset.logicalType = true;
  group.logicalType.__isset.VARIANT = true;
  return true;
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
  for (size_t i = 1; i < footer.schema.size(); ++i) {
    refuseWideDecimal(footer.schema[i], reader.file.path);
    typesChanged |= nanoseconds && keepNanoseconds(footer.schema[i]);
    typesChanged |= variants && markVariant(std::span(footer.schema).subspan(i));
  }
  if (!typesChanged) return;
  auto reopened = duckdb::make_shared_ptr<duckdb::ParquetReader>(context, reader.file, reader.parquet_options,
                                                                 reader.metadata);
  reopened->file_list_idx = reader.file_list_idx;
  data.reader = std::move(reopened);
}

std::vector<TypeKind> timestampKindsOf(const duckdb::BaseFileReader& reader) {
  using Converted = duckdb_parquet::ConvertedType;
  std::vector<TypeKind> kinds;
  for (const SchemaElement& element : reader.Cast<duckdb::ParquetReader>().GetFileMetadata()->schema) {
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
