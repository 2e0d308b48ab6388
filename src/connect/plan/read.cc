#include <algorithm>

#include "connect/plan/calls.h"
#include "connect/plan/literals.h"
#include "connect/plan/planner.h"
#include "connect/plan/read_csv.h"
#include "connect/plan/types.h"
#include "engine/dialect/analyze/scope.h"
#include "engine/dialect/functions/casts.h"
#include "lakehouse/parquet_files.h"
#include "lakehouse/text_files.h"
#include "sql/parser.h"

// spark.read and spark.table
namespace sandur::connect {
namespace {

Frame readTable(lakehouse::Context& context, sql::Name name, const Properties& options) {
  sql::TableRef ref{.name = std::move(name)};
  for (const auto& [key, value] : options) {
    if (key == "mergeschema" && equalsIgnoreCase(value, "false")) continue;
    if (ref.version || ref.timestamp)
      fail(ErrorCode::kInvalidArgument, "Give only one option that chooses a version");
    if (key == "snapshot-id" || key == "versionasof" || key == "branch" || key == "tag") {
      ref.version = textLiteral(value);
    } else if (key == "as-of-timestamp") {
      ref.timestamp = sql::makeCall("timestamp_millis", {intLiteral(integerProperty(options, key, 0))});
    } else if (key == "timestampasof") {
      ref.timestamp = textLiteral(value);
    } else {
      fail(ErrorCode::kUnsupported, "The reader option {} is not supported", key);
    }
  }
  return relate(context, {.node = std::move(ref)}, {});
}

// The schema's columns and their fields, found by name; one that the files lack is NULL. The columns of
// key=value folders come last, whether or not the schema has them.
Frame withSchema(lakehouse::Context& context, const Frame& frame, std::vector<Field> fields,
                 const std::vector<Field>& folders) {
  const dialect::AnalysisContext analysis = context.analysis();
  std::erase_if(fields, [&](const Field& field) { return findField(folders, field.name) != nullptr; });
  std::vector<dialect::NamedExpr> columns;
  for (Field field : fields) {
    field.required = false;
    const auto* found = dialect::findColumn(frame.columns, {field.name}, {});
    const auto value =
        found == nullptr ? nullLiteral(field.type) : withFieldsOf(field.type, reference(*found), found->type);
    columns.push_back(
        {field.name,
         dialect::storeAssign(analysis.functions,
                              dialect::analyzeExpression(*value, scopeOf(frame), analysis), field, true)});
  }
  for (const Field& field : folders)
    columns.push_back(
        {field.name,
         dialect::castTo(analysis.functions, dialect::columnRef(frame.column(field.name)), field.type)});
  return frameOf(dialect::project(frame.plan, std::move(columns)));
}

Frame readParquet(lakehouse::Context& context, const std::vector<std::string>& locations,
                  const Properties& options, bool hasSchema) {
  // A schema may name the columns of any file, and gives those of folders their types.
  const lakehouse::ParquetReading forSchema{true, [](const auto&, const auto&) { return true; }};
  std::vector<dialect::PlanPtr> parts;
  for (const std::string& location : locations) {
    Frame part = readTable(context, {"parquet", location}, options);
    if (hasSchema) part = frameOf(lakehouse::readParquetFiles(context, location, forSchema));
    if (locations.size() == 1) return part;
    parts.push_back(part.rows());
    if (dialect::outputFields(*parts.back()) != dialect::outputFields(*parts[0])) {
      fail(ErrorCode::kUnsupported, "Reading paths whose columns differ is not supported: {} and {}",
           locations[0], location);
    }
  }
  return frameOf(dialect::unionAll(std::move(parts)));
}

Frame readSource(lakehouse::Context& context, const proto::Read::DataSource& source) {
  const std::string format = source.format().empty() ? "parquet" : toLower(source.format());
  Properties options = optionsOf(source.options());
  std::vector<std::string> paths(source.paths().begin(), source.paths().end());
  if (auto path = options.extract("path")) paths.push_back(path.mapped());
  std::optional<Type> schema;
  if (!source.schema().empty()) schema = parseSchema(source.schema());
  if (schema && !schema->is(TypeKind::kStruct))
    fail(ErrorCode::kInvalidArgument, "A schema is a list of columns, not {}", source.schema());

  if (format == "iceberg" || format == "delta") {
    if (paths.size() != 1 || schema)
      fail(ErrorCode::kInvalidArgument, "{} takes one table's name or path, and no schema", format);
    const bool named = format == "iceberg" && paths[0].find('/') == std::string::npos;
    return readTable(context, named ? sql::parseName(paths[0]) : sql::Name{format, context.locate(paths[0])},
                     options);
  }
  if (format != "parquet" && format != "csv" && format != "json")
    fail(ErrorCode::kUnsupported, "The format {} is not supported", format);
  if (paths.empty()) fail(ErrorCode::kInvalidArgument, "Reading {} needs a path", format);
  for (std::string& path : paths) path = context.locate(path);
  const auto isEmptyFolder = [&](const std::string& path) {
    return context.store->folderExists(path) && context.store->list(path).empty();
  };
  if (schema && std::ranges::all_of(paths, isEmptyFolder))
    return frameOf(dialect::values(Rows{schema->fields}));
  // A row that does not fit the file's layout is an error even in this mode, where Spark would cut or pad it.
  if (equalsIgnoreCase(propertyOr(options, "mode", ""), "permissive")) options.erase("mode");
  if (format == "csv") return readCsv(context, paths, std::move(options), schema);
  if (format == "json" && equalsIgnoreCase(propertyOr(options, "mode", ""), "failfast"))
    options.erase("mode");
  Frame frame =
      format == "parquet"
          ? readParquet(context, paths, options, schema.has_value())
          : frameOf(lakehouse::readTextFiles(context, {engine::TextFiles::Format::kJson, paths, options,
                                                       schema.value_or(Type{}).fields, true}));
  if (format == "parquet" && !schema) return frame;
  return withSchema(context, frame, schema.value_or(frame.schema()).fields,
                    folderColumns(context, paths, schema));
}

}  // namespace

Frame planStep(const Planner& planner, const proto::Read& read) {
  if (read.is_streaming()) fail(ErrorCode::kUnsupported, "Structured streaming is not supported");
  if (!read.has_named_table()) return readSource(planner.context, read.data_source());
  return readTable(planner.context, sql::parseName(read.named_table().unparsed_identifier()),
                   optionsOf(read.named_table().options()));
}

}  // namespace sandur::connect
