// Which formats are written, and which columns their files can hold.
#include <algorithm>
#include <set>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "base/letter_case.h"
#include "dialect/functions/types.h"
#include "session/files/file_writer.h"

namespace sandur::session {
namespace {

bool fileHoldsType(const std::string& format, const Type& type) {
  using enum TypeKind;
  if (format == "text") return type.is(kString);
  for (const TypeKind kind : {kCalendarInterval, kGeometry, kGeography}) {
    if (dialect::holdsKind(type, kind)) return false;
  }
  return format != "csv" || (!type.isNested() && !type.is(kVariant) && !type.is(kNull));
}

void requireOneOfEachName(const std::vector<Field>& fields, bool atAnyDepth) {
  std::set<std::string> names;
  for (const Field& field : fields) {
    if (!names.insert(foldCase(field.name)).second) {
      fail("COLUMN_ALREADY_EXISTS"_class, "The column `{}` already exists. Rename or drop one of the two",
           field.name);
    }
    if (atAnyDepth) requireOneOfEachName(field.type.fields, true);
  }
}

}  // namespace

bool isWrittenFileFormat(std::string_view format) {
  return format == "csv" || format == "json" || format == "parquet" || format == "text";
}

std::string shortFormatName(std::string_view name) {
  std::string format = toLower(name);
  for (const std::string_view package :
       {"com.databricks.spark.", "org.apache.spark.sql.execution.datasources.", "org.apache.spark.sql."}) {
    if (format.starts_with(package)) format = split(format.substr(package.size()), '.').front();
  }
  return format;
}

std::string writtenFileFormat(std::string_view name) {
  if (std::string format = shortFormatName(name); isWrittenFileFormat(format)) return format;
  fail(
      ErrorCode::kUnsupported,
      "Writing the format {} is not supported; write parquet, csv, json or text files, or a delta or iceberg "
      "table",
      name);
}

void checkFileColumns(const std::string& format, const std::vector<Field>& stored,
                      const std::vector<Field>& partitioning) {
  std::vector<Field> all = stored;
  all.insert(all.end(), partitioning.begin(), partitioning.end());
  if (all.empty())
    fail(ErrorCode::kAnalysis, "EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE"_class,
         "Rows without columns cannot be written");
  requireOneOfEachName(all, format == "parquet");
  for (const Field& column : partitioning) {
    const Type& type = column.type;
    if (!type.isNested() && !type.is(TypeKind::kNull) && !type.is(TypeKind::kCalendarInterval) &&
        !type.is(TypeKind::kVariant) && !type.isSpatial())
      continue;
    fail("INVALID_PARTITION_COLUMN_DATA_TYPE"_class, "Cannot use \"{}\" for the partition column `{}`",
         toUpper(sqlTypeName(type)), column.name);
  }
  if (stored.empty())
    fail("ALL_PARTITION_COLUMNS_NOT_ALLOWED"_class, "Cannot use all columns for partition columns");
  for (const Field& column : stored) {
    if (fileHoldsType(format, column.type)) continue;
    fail("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"_class,
         "The {} datasource doesn't support the column `{}` of the type \"{}\". Cast it{}",
         format == "parquet" ? "Parquet"
         : format == "text"  ? "Text"
                             : toUpper(format),
         column.name, toUpper(sqlTypeName(column.type)),
         column.type.isNested() ? ", or write its to_json()" : "");
  }
  if (format == "text" && stored.size() > 1) {
    fail(ErrorCode::kAnalysis, "Text data source supports only a single column, and you have {} columns",
         stored.size());
  }
}

const dialect::Column& columnNamed(const dialect::Plan& rows, const std::string& name,
                                   std::string_view role) {
  const auto found = std::ranges::find_if(rows.output, [&](const dialect::Column& column) {
    return !column.hidden && foldCase(column.name) == foldCase(name);
  });
  if (found != rows.output.end()) return *found;
  fail(ErrorCode::kAnalysis, "{} column `{}` not found in schema {}{}", role, name,
       sqlTypeName(Type::structOf(dialect::outputFields(rows))),
       didYouMean(name, dialect::outputFields(rows)));
}

}  // namespace sandur::session
