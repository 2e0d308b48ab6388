#include "lakehouse/import.h"

#include <algorithm>

#include "base/error.h"
#include "lakehouse/catalogs.h"
#include "lakehouse/relations.h"
#include "lakehouse/text_files.h"
#include "sql/parser.h"

namespace sandur::lakehouse {
namespace {

// No table can have this name.
constexpr const char* kImportView = "/files to import";

std::string formatByEnding(const std::string& path) {
  std::string name = toLower(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  const std::string ending = name.substr(name.rfind('.') + 1);
  if (ending == "csv" || ending == "tsv" || ending == "txt") return "csv";
  if (ending == "json" || ending == "jsonl" || ending == "ndjson") return "json";
  if (ending == "parquet") return "parquet";
  fail(ErrorCode::kInvalidArgument, "The name {} does not tell the file's format; pass --file-format csv, json or parquet", path);
}

std::string formatOfFiles(Context& context, const Import& request) {
  if (!request.fileFormat.empty()) return request.fileFormat;
  std::string format;
  for (const auto& location : request.files) {
    for (const auto& file : findFiles(*context.store, location)) {
      const std::string own = formatByEnding(file.location);
      if (!format.empty() && own != format) {
        fail(ErrorCode::kInvalidArgument, "{} is {}, but the files before it are {}; import one format at a time",
             file.location, own, format);
      }
      format = own;
    }
  }
  return format;
}

dialect::PlanPtr unionByName(const std::vector<dialect::PlanPtr>& inputs) {
  if (inputs.size() == 1) return inputs[0];
  std::vector<Field> columns;
  for (const auto& input : inputs) {
    for (const auto& field : dialect::outputFields(*input)) {
      const Field* seen = findField(columns, field.name);
      if (seen == nullptr) {
        columns.push_back(field);
      } else if (!sameShape(seen->type, field.type)) {
        fail(ErrorCode::kBadValue, "The column {} is {} in one file and {} in another; append the files one by one",
             field.name, sqlTypeName(seen->type), sqlTypeName(field.type));
      }
    }
  }
  std::vector<dialect::PlanPtr> aligned;
  for (const auto& input : inputs) {
    std::vector<dialect::NamedExpr> values;
    for (const auto& column : columns) {
      const auto own = std::ranges::find_if(input->output, [&](const dialect::Column& candidate) {
        return !candidate.hidden && equalsIgnoreCase(candidate.name, column.name);
      });
      values.push_back({column.name, own == input->output.end() ? dialect::literal({}, column.type) : dialect::columnRef(*own)});
    }
    aligned.push_back(dialect::project(input, std::move(values)));
  }
  return dialect::unionAll(std::move(aligned));
}

dialect::PlanPtr readImportedFiles(Context& context, const Import& request, const std::vector<Field>& known) {
  const std::string format = formatOfFiles(context, request);
  if (format != "parquet") {
    using Format = engine::TextFiles::Format;
    return readTextFiles(context, {format == "csv" ? Format::kCsv : Format::kJson, request.files, request.readerOptions, known});
  }
  if (!request.readerOptions.empty()) {
    fail(ErrorCode::kInvalidArgument, "Parquet files take none of the options for reading text files");
  }
  std::vector<dialect::PlanPtr> inputs;
  inputs.reserve(request.files.size());
  for (const auto& location : request.files) inputs.push_back(readParquetFiles(context, location));
  return unionByName(inputs);
}

void checkColumnsMatch(Context& context, const dialect::Plan& rows, const std::vector<Field>& columns,
                                  const std::string& table) {
  const auto fields = dialect::outputFields(rows);
  for (const auto& field : fields) {
    if (findField(columns, field.name) == nullptr) {
      fail(ErrorCode::kAnalysis,
           "The files have a column {}, which {} lacks; rename it, or add it with ALTER TABLE ... ADD COLUMN",
           sql::quoteIdentifier(field.name), table);
    }
  }
  for (const auto& column : columns) {
    if (findField(fields, column.name) == nullptr) {
      context.notice(fmt::format("The files lack the column {} of {}.", sql::quoteIdentifier(column.name), table));
    }
  }
}

}  // namespace

void importFiles(Context& context, const Import& request) {
  context.beginStatement();
  Import located = request;
  for (auto& file : located.files) file = context.locate(file);
  const sql::Name name = sql::parseName(request.table);
  const TableName table = context.catalogs().resolveTable(name);
  const auto existing = table.catalog->tryLoadTable(table.id);
  if (existing && request.mode == Import::Mode::kCreate) {
    fail(ErrorCode::kAlreadyExists, "The table {} already exists; pass --mode append or --mode overwrite", table.toString());
  }
  std::vector<Field> columns;
  if (existing) columns = existing->metadata->schema().fields;
  for (auto& column : columns) column.type = engine::asSparkShows(column.type);
  const dialect::PlanPtr rows = readImportedFiles(context, located, columns);

  const sql::QueryPtr query = sql::selectAll(sql::makeRelation({.node = sql::TableRef{.name = {kImportView}}}));
  sql::Statement statement;
  if (existing) {
    checkColumnsMatch(context, *rows, columns, table.toString());
    auto& insert = statement.node.emplace<sql::Insert>();
    insert.table = name;
    insert.byName = true;
    insert.query = query;
    if (request.mode == Import::Mode::kOverwrite) {
      insert.replaceWhere = sql::makeLiteral(Value::ofBool(true), Type::of(TypeKind::kBoolean));
    }
  } else {
    statement.node = sql::CreateTable{.name = name, .provider = "iceberg", .query = query};
  }
  context.views[kImportView] = {.name = kImportView, .rows = rows};
  const std::unique_ptr<Context, void (*)(Context*)> viewRemover(&context, [](Context* c) { c->views.erase(kImportView); });
  execute(context, statement);
}

}  // namespace sandur::lakehouse
