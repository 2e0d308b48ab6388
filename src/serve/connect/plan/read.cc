#include "serve/connect/plan/read.h"

#include <algorithm>

#include "serve/connect/plan/planner.h"
#include "serve/connect/plan/types.h"
#include "session/cache.h"
#include "session/files/file_writer.h"
#include "session/files/reader.h"
#include "sql/parser.h"

namespace sandur::connect {
namespace {

Frame readTable(session::StatementContext& context, sql::Name name, const Properties& options) {
  return relate(context, {.node = sql::TableRef{.name = std::move(name), .options = options}}, {});
}

size_t hashOf(const session::FileRequest& request, const std::string& schema) {
  std::string key = fmt::format("{} {:?}", request.format, schema);
  for (const std::string& path : request.paths) key += fmt::format(" {:?}", path);
  for (const auto& [name, value] : request.options) key += fmt::format(" {:?}={:?}", name, value);
  return std::hash<std::string>()(key);
}

// A client never says that it has let go of a DataFrame, so the lists that were used longest ago make room.
void forgetOldReads(FileReads& known) {
  constexpr size_t kMostEntries = 500'000;  // files and columns
  constexpr size_t kFewestReads = 16;
  std::vector<FileRead*> reads;
  for (auto& [key, read] : known) {
    if (read.files) reads.push_back(&read);
  }
  std::ranges::sort(reads, std::greater(), &FileRead::used);
  size_t entries = 0;
  for (size_t i = 0; i < reads.size(); ++i) {
    entries += reads[i]->count + reads[i]->files->columns.size();
    if (entries > kMostEntries && i >= kFewestReads) reads[i]->files.reset();
  }
}

}  // namespace

// Unless a setting says otherwise, that is Delta as in Fabric, or Parquet as in Spark where no table is.
std::string usualFormatOf(const session::SessionState& session, const std::vector<std::string>& paths) {
  const std::string set = propertyOr(session.settings, "spark.sql.sources.default", "");
  if (!set.empty()) return toLower(set);
  if (paths.size() != 1) return "parquet";
  const std::string location = session.locate(paths[0]);
  const std::string beforeVersion = location.substr(0, location.find('@', location.rfind('/')));
  const TableFormat& tables = session.tablesFormat();
  const bool isTable =
      tables.existsAt(location) || (beforeVersion != location && tables.existsAt(beforeVersion));
  return isTable ? std::string(tables.name()) : "parquet";
}

std::optional<std::vector<Field>> schemaOf(const proto::Read::DataSource& source) {
  if (source.schema().empty()) return std::nullopt;
  Type schema = parseSchema(source.schema());
  if (!schema.is(TypeKind::kStruct))
    fail(ErrorCode::kInvalidArgument, "A schema is a list of columns, not {}", source.schema());
  return std::move(schema.fields);
}

Frame planRead(session::StatementContext& context, FileReads& known, const proto::Relation& relation) {
  const proto::Read& read = relation.read();
  if (read.has_named_table()) {
    return readTable(context, sql::parseName(read.named_table().unparsed_identifier()),
                     optionsOf(read.named_table().options()));
  }
  const proto::Read::DataSource& source = read.data_source();
  session::FileRequest request{toLower(source.format()),
                               {source.paths().begin(), source.paths().end()},
                               optionsOf(source.options()),
                               schemaOf(source)};
  auto& [format, paths, options, schema] = request;
  if (auto path = options.extract("path")) paths.push_back(path.mapped());
  if (format.empty()) format = usualFormatOf(context.session, paths);

  if (format == "iceberg" || format == "delta") {
    if (paths.size() != 1 || schema)
      fail(ErrorCode::kInvalidArgument, "{} takes one table's name or path, and no schema", format);
    const bool named = format == "iceberg" && paths[0].find('/') == std::string::npos;
    Frame frame = readTable(
        context, named ? sql::parseName(paths[0]) : sql::Name{format, context.session.locate(paths[0])},
        options);
    // Delta's DataFrame of a path has no void columns (DeltaLog.createRelation).
    for (auto& column : frame.columns) column.hidden |= format == "delta" && column.type.is(TypeKind::kNull);
    return frame;
  }
  format = session::shortFormatName(format);
  if (!files::isFileFormat(format)) fail(ErrorCode::kUnsupported, "The format {} is not supported", format);
  if (paths.empty()) fail(ErrorCode::kInvalidArgument, "Reading {} needs a path", format);
  for (std::string& path : paths) path = context.session.locate(path);
  if (!relation.common().has_plan_id())
    return frameOf(session::scanFiles(session::openFiles(context.session, request).relation));
  const std::pair key(relation.common().plan_id(), hashOf(request, source.schema()));
  if (!known.contains(key) || context.session.cache().isRefreshing()) {
    auto [files, count] = session::openFiles(context.session, request);
    known[key] = {std::move(files), count, std::chrono::steady_clock::now()};
    forgetOldReads(known);
  }
  FileRead& kept = known.at(key);
  if (!kept.files) {
    fail(ErrorCode::kLimit,
         "This session has listed too many files since it last used this DataFrame of {}; call spark.read "
         "again",
         paths[0]);
  }
  kept.used = std::chrono::steady_clock::now();
  return frameOf(session::scanFiles(kept.files));
}

}  // namespace sandur::connect
