#include "session/files/reader.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/functions/families/records.h"
#include "session/file_settings.h"
#include "session/files/imported_text.h"
#include "session/files/parquet.h"
#include "session/files/reader_options.h"
#include "session/files/spark_text.h"

namespace sandur::session {
namespace {

std::vector<ListedFile> filesToRead(Context& context, FileRequest& request) {
  checkReaderOptions(request.options);
  std::vector<ListedFile> files = listAsSpark(context, request.paths, request.options);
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

std::vector<Field> inferParquetColumns(Context& context, const FileRequest& request,
                                       std::vector<ListedFile> files, bool merges) {
  const FileSettings settings = fileSettingsOf(context, request.options);
  std::erase_if(files,
                [&](const ListedFile& file) { return skipsParquetFile(context, settings, file.path); });
  if (files.empty()) {
    fail(ErrorCode::kAnalysis, "Unable to infer the schema, since no file at {} can be read",
         join(request.paths, ", "));
  }
  std::vector<Field> columns = parquetColumns(context, files, merges);
  constexpr std::string_view kAsLong = "spark.sql.legacy.parquet.nanosAsLong";
  if (!booleanProperty(context.settings, kAsLong, false)) return columns;
  forEachField(columns, [&](const Field& field) {
    if (!field.type.is(TypeKind::kTimestampTzNs) && !field.type.is(TypeKind::kTimestampNtzNs)) return;
    fail(ErrorCode::kUnsupported,
         "{} has nanoseconds in {}, and Sandur does not act on {}; unset it to read them as timestamps",
         request.paths[0], field.name, kAsLong);
  });
  return columns;
}

}  // namespace

TextTable openText(Context& context, FileRequest request) {
  TextTable table{.name = join(request.paths, ", "), .files = filesToRead(context, request)};
  table.settings = fileSettingsOf(context, request.options);
  const auto charset = propertyOr(request.options, "charset", "utf-8");
  table.encoding = {propertyOr(request.options, "encoding", charset), "the option encoding"};
  const auto read = request.format == "csv" ? readCsvAsSpark : readJsonAsSpark;
  read(context, table, textOptionsOf(context, request.options), storedColumns(request, table.files));
  requireDistinctNames(table.columns, request);
  table.constants = addFolderColumns(context, table.files, table.columns, typesOf(request));
  return table;
}

OpenedFiles openFiles(Context& context, FileRequest request) {
  if (request.format != "parquet") {
    TextTable table = openText(context, std::move(request));
    const size_t count = table.files.size();
    return {relationOf(context, std::move(table)), count};
  }
  const std::vector<ListedFile> files = filesToRead(context, request);
  const bool merges =
      booleanProperty(request.options, "mergeschema",
                      booleanProperty(context.settings, "spark.sql.parquet.mergeSchema", false));
  const auto given = storedColumns(request, files);
  return {parquetRelation(context, join(request.paths, ", "), files,
                          given ? *given : inferParquetColumns(context, request, files, merges),
                          typesOf(request), fileSettingsOf(context, request.options)),
          files.size()};
}

dialect::PlanPtr scanFiles(const dialect::RelationPtr& files) {
  return files->columns.empty() ? dialect::values(Rows{}) : dialect::scan(files);
}

dialect::PlanPtr readFilesAt(Context& context, const std::string& format, const std::string& location) {
  if (format == "csv") {
    std::vector<ListedFile> files = listAsSpark(context, {location}, {});
    return dialect::scan(readImportedText(context, {.name = location, .files = std::move(files)}));
  }
  const dialect::RelationPtr files = openFiles(context, {format, {location}}).relation;
  if (files->columns.empty()) fail(ErrorCode::kBadValue, "{} is empty", location);
  return dialect::scan(files);
}

}  // namespace sandur::session
