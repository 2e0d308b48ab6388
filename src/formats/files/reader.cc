#include "formats/files/reader.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/functions/families/records.h"
#include "formats/files/parquet.h"
#include "formats/files/reader_options.h"
#include "formats/files/spark_text.h"

namespace sandur::files {
namespace {

std::vector<ListedFile> filesToRead(const Services& services, FileRequest& request) {
  std::vector<ListedFile> files = listAsSpark(services, request.paths, request.options);
  const auto tellsNothing = [&](const ListedFile& file) {
    return request.format == "parquet" ? file.size == 0 : file.filteredOut;
  };
  if (!request.schema && std::ranges::all_of(files, tellsNothing)) {
    fail(ErrorCode::kAnalysis,
         "Unable to infer the schema, since there is no file to read at {}. Give a schema; for the files of "
         "plain subfolders, set the option recursiveFileLookup",
         join(request.paths, ", "));
  }
  if (request.schema)
    request.schema = dialect::withoutConstraints(Type::structOf(std::move(*request.schema))).fields;
  return files;
}

// The columns of key=value folders come last, wherever a schema has them.
std::optional<std::vector<Field>> storedColumns(const FileRequest& request,
                                                const std::vector<ListedFile>& files) {
  std::optional<std::vector<Field>> columns = request.schema;
  if (!columns || files.empty()) return columns;
  for (const auto& folder : files[0].values)
    std::erase_if(*columns, [&](const Field& field) { return equalsIgnoreCase(field.name, folder.first); });
  return columns;
}

GivenType typesOf(const FileRequest& request) {
  return [&request](const std::string& column, const Value&) {
    const Field* field = request.schema ? findField(*request.schema, column) : nullptr;
    return field == nullptr ? std::nullopt : std::optional(field->type);
  };
}

void requireDistinctNames(const std::vector<Field>& fields, const FileRequest& request) {
  std::set<std::string> names;
  for (const Field& field : fields) {
    if (!names.insert(toLower(field.name)).second) {
      fail(ErrorCode::kAnalysis, "{} has two columns or fields named {}, letter case aside; {}",
           request.schema ? "The schema" : request.paths[0], field.name,
           request.schema ? "leave one out" : "give a schema with one of them");
    }
    requireDistinctNames(field.type.fields, request);
  }
}

std::vector<Field> inferParquetColumns(const Services& services, const FileRequest& request,
                                       std::vector<ListedFile> files, const SkipsFile& skips) {
  std::erase_if(files, [&](const ListedFile& file) { return skips(file.path); });
  if (files.empty()) {
    fail(ErrorCode::kAnalysis, "Unable to infer the schema, since no file at {} can be read",
         join(request.paths, ", "));
  }
  const bool merges = booleanProperty(request.options, "mergeschema", services.settings.mergesParquetSchemas);
  std::vector<Field> columns = parquetColumns(services, files, merges);
  constexpr std::string_view kAsLong = "spark.sql.legacy.parquet.nanosAsLong";
  if (!services.settings.nanosAsLong) return columns;
  forEachField(columns, [&](const Field& field) {
    if (!field.type.is(TypeKind::kTimestampTzNs) && !field.type.is(TypeKind::kTimestampNtzNs)) return;
    fail(ErrorCode::kUnsupported,
         "{} has nanoseconds in {}, and Sandur does not act on {}; unset it to read them as timestamps",
         request.paths[0], field.name, kAsLong);
  });
  return columns;
}

}  // namespace

TextTable openText(const Services& services, FileRequest request, const FileSettings& settings) {
  TextTable table{.name = join(request.paths, ", "), .files = filesToRead(services, request)};
  table.settings = settings;
  const auto charset = propertyOr(request.options, "charset", "utf-8");
  table.encoding = {propertyOr(request.options, "encoding", charset), "the option encoding"};
  const auto read = request.format == "csv" ? readCsvAsSpark : readJsonAsSpark;
  read(services, table, textOptionsOf(services.settings, request.options),
       storedColumns(request, table.files));
  requireDistinctNames(table.columns, request);
  table.constants = addFolderColumns(services, table.files, table.columns, typesOf(request));
  return table;
}

ParquetFiles openParquet(const Services& services, FileRequest request, const SkipsFile& skips) {
  const std::vector<ListedFile> files = filesToRead(services, request);
  const auto given = storedColumns(request, files);
  return {
      parquetScan(services, join(request.paths, ", "), files,
                  given ? *given : inferParquetColumns(services, request, files, skips), typesOf(request)),
      files.size()};
}

}  // namespace sandur::files
