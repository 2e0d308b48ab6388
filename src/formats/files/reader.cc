#include "formats/files/reader.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/error.h"
#include "dialect/functions/families/records.h"
#include "formats/files/binary_files.h"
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
  const bool hasOwnColumns = request.format == "text" || request.format == "binaryfile";
  if (!request.schema && !hasOwnColumns && std::ranges::all_of(files, tellsNothing)) {
    fail(ErrorCode::kAnalysis,
         "Unable to infer the schema, since there is no file to read at {}. Give a schema; for the files of "
         "plain subfolders, set the option recursiveFileLookup",
         join(request.paths, ", "));
  }
  if (request.schema) {
    const std::vector<Field> given = std::move(*request.schema);
    request.schema = dialect::withoutConstraints(Type::structOf(given)).fields;
    for (size_t i = 0; i < given.size(); ++i) (*request.schema)[i].initialDefault = given[i].initialDefault;
  }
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

void readAsSpark(const Services& services, TextTable& table, const FileRequest& request) {
  const auto schema = storedColumns(request, table.files);
  if (request.format == "text") {
    readLinesAsSpark(table, request.options, schema);
  } else {
    const auto read = request.format == "csv" ? readCsvAsSpark : readJsonAsSpark;
    read(services, table, textOptionsOf(services.settings, request.options), schema);
  }
  requireDistinctNames(table.columns, request);
  table.constants = addFolderColumns(services, table.files, table.columns, typesOf(request));
}

// Spark judges a string by all of its columns, whichever a query reads, and drops each copy of the header.
RecordDecoder decodeAllColumns(const decltype(TextTable::decoder)& decoder, size_t width,
                               const std::vector<size_t>& wanted, const std::string& header) {
  std::vector<size_t> all(width);
  std::iota(all.begin(), all.end(), 0);
  return [decode = decoder(0, all), width, wanted, header](std::string_view record, RowBuffer& rows) {
    RowBuffer whole;
    if (record != header) decode(record, whole);
    for (size_t row = 0; row < whole.rows; ++row, ++rows.rows) {
      for (const size_t column : wanted) rows.values.push_back(std::move(whole.values[row * width + column]));
    }
  };
}

}  // namespace

bool isFileFormat(std::string_view name) {
  return name == "parquet" || name == "csv" || name == "json" || name == "text" || name == "binaryfile";
}

TextTable openText(const Services& services, FileRequest request, const FileSettings& settings) {
  TextTable table{.name = join(request.paths, ", "), .files = filesToRead(services, request)};
  table.settings = settings;
  const auto charset = propertyOr(request.options, "charset", "utf-8");
  table.encoding = {propertyOr(request.options, "encoding", charset), "the option encoding"};
  readAsSpark(services, table, request);
  return table;
}

PieceSource openBinary(const Services& services, FileRequest request, const FileSettings& settings) {
  const std::vector<ListedFile> files = filesToRead(services, request);
  PieceSource source =
      binaryFiles(services, files, storedColumns(request, files), typesOf(request), settings);
  source.name = join(request.paths, ", ");
  return source;
}

PieceSource parseRecords(const Services& services, FileRequest request,
                         const std::vector<std::string>& records) {
  const bool isCsv = request.format == "csv";
  const std::string comment = isCsv ? propertyOr(request.options, "comment", "") : "";
  HeldRecords held;
  for (size_t i = 0; i < records.size(); ++i) {
    if (!trim(records[i]).empty() && (comment.empty() || !records[i].starts_with(comment)))
      held.add(records[i], i + 1);
  }
  request.paths = {"the strings"};
  for (const char* key : {"multiline", "linesep", "skiprows"}) request.options.erase(key);
  if (request.schema)
    request.schema = dialect::withoutConstraints(Type::structOf(std::move(*request.schema))).fields;
  TextTable table{
      .name = request.paths[0], .files = {{request.paths[0], held.bytes()}}, .held = {held.pieces()}};
  readAsSpark(services, table, request);

  std::string header;
  if (isCsv && !table.held[0].empty() && booleanProperty(request.options, "header", false)) {
    header = table.held[0][0]->records[0].text;
    table.cutter(0)(header, true);  // which checks it
  }
  table.decoder = [whole = std::move(table.decoder), width = table.columns.size(), header](
                      size_t, const std::vector<size_t>& wanted) {
    return decodeAllColumns(whole, width, wanted, header);
  };
  return piecesOf(services.store, std::move(table));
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
