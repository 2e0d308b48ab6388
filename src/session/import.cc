#include "session/import.h"

#include <algorithm>
#include <set>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "session/catalogs.h"
#include "session/files/imported_text.h"
#include "session/files/parquet.h"
#include "session/files/union_by_name.h"
#include "session/import_rounding.h"
#include "sql/parser.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

// No table can have this name.
constexpr const char* kImportView = "/files to import";

sql::Name parseTableFlag(const std::string& text) {
  try {
    return sql::parseName(text);
  } catch (const Error&) {
    fail(ErrorCode::kInvalidArgument,
         "--table {} is no table name; put `back quotes` around a part that has more than letters, digits "
         "and _",
         text);
  }
}

std::string formatByEnding(const std::string& path) {
  std::string name = toLower(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  const std::string ending = name.substr(name.rfind('.') + 1);
  if (ending == "csv" || ending == "tsv" || ending == "txt") return "csv";
  if (ending == "json" || ending == "jsonl" || ending == "ndjson") return "json";
  if (ending == "parquet") return "parquet";
  fail(ErrorCode::kInvalidArgument,
       "The name {} does not tell the file's format; pass --file-format csv, json or parquet", path);
}

// The advice of findFiles about relative paths is for SQL.
void requireFiles(Context& context, const std::string& location) {
  try {
    findFiles(*context.store, location);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    fail(ErrorCode::kNotFound, "There is no file at {}", location);
  }
}

std::string formatOfFiles(Context& context, const Import& request) {
  if (!request.fileFormat.empty()) return request.fileFormat;
  std::string format;
  for (const auto& location : request.files) {
    for (const auto& file : findFiles(*context.store, location)) {
      const std::string own = formatByEnding(file.location);
      if (!format.empty() && own != format) {
        fail(ErrorCode::kInvalidArgument,
             "{} is {}, but the files before it are {}; import one format at a time", file.location, own,
             format);
      }
      format = own;
    }
  }
  return format;
}

// Such as 007, +81, 7E1 and 12d, which Spark would take for numbers.
bool looksLikeCode(std::string_view text) {
  constexpr size_t kMostDigits = 38;
  if (text.starts_with('+')) return true;
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.empty() || text.find_first_of("-:") != std::string_view::npos) return false;
  const bool whole = text.find('.') == std::string_view::npos;
  return (text.starts_with('0') && text.size() > 1 && text[1] != '.') ||
         text.find_first_of(whole ? "dDeEfF" : "dDfF") != std::string_view::npos || text.size() > kMostDigits;
}

dialect::PlanPtr readImportedFiles(Context& context, const Import& request, const std::vector<Field>& known) {
  const std::string format = formatOfFiles(context, request);
  if (format != "parquet") {
    return dialect::scan(
        readImportedText(context, {join(request.files, ", "), listAtAnyDepth(context, request.files),
                                   format == "json", request.readerOptions, known}));
  }
  if (!request.readerOptions.empty()) {
    fail(ErrorCode::kInvalidArgument, "Parquet files take none of the options for reading text files");
  }
  std::vector<dialect::PlanPtr> inputs;
  inputs.reserve(request.files.size());
  const GivenType staysText = [&](const std::string& name, const Value& value) {
    const Field* column = findField(known, name);
    const bool text = column == nullptr ? !value.isNull() && looksLikeCode(value.asString())
                                        : column->type.is(TypeKind::kString);
    return text ? std::optional(Type::of(TypeKind::kString)) : std::nullopt;
  };
  for (const auto& location : request.files) {
    const std::vector<ListedFile> files = listAtAnyDepth(context, {location});
    if (const auto empty = std::ranges::find(files, 0, &ListedFile::size); empty != files.end())
      fail(ErrorCode::kBadValue, "{} is empty, which no Parquet file is; fetch it again, or remove it",
           empty->path);
    inputs.push_back(dialect::scan(
        parquetRelation(context, location, files, parquetColumns(context, files, true), staysText)));
  }
  return unionByName(inputs);
}

// A shell makes sales/year=2023 and sales/year=2024 of sales/*, and the rows would lose their year unseen.
void noticeNamedFolders(Context& context, const std::vector<std::string>& locations,
                        const dialect::Plan& rows) {
  const auto fields = dialect::outputFields(rows);
  std::set<std::string> told;
  for (const auto& location : locations) {
    if (location.find('=') == std::string::npos) continue;
    for (const auto& part :
         split(context.store->stat(location) ? storage::parentOf(location) : location, '/')) {
      const std::string key = part.substr(0, part.find('='));
      if (key == part || findField(fields, key) != nullptr || !told.insert(key).second) continue;
      context.notice(
          fmt::format("The folder {} gives no column. For one, import the folder that holds it.", part));
    }
  }
}

void checkColumnsMatch(Context& context, const dialect::Plan& rows, const std::vector<Field>& columns,
                       const std::string& table) {
  const auto fields = dialect::outputFields(rows);
  for (const auto& field : fields) {
    if (findField(columns, field.name) == nullptr) {
      fail(ErrorCode::kAnalysis,
           "The files have a column {}, which {} lacks{}; rename it, or add it with ALTER TABLE ... ADD "
           "COLUMN",
           sql::quoteIdentifier(field.name), table, didYouMean(field.name, columns));
    }
  }
  for (const auto& column : columns) {
    if (findField(fields, column.name) == nullptr) {
      context.notice(
          fmt::format("The files lack the column {} of {}.", sql::quoteIdentifier(column.name), table));
    }
  }
}

// The count is not known when another writer has committed too, or when the table cannot be read just now.
std::string describeAddedRows(const TableName& table, const std::optional<iceberg::Table>& before) {
  std::optional<iceberg::Table> after;
  try {
    after = table.catalog->findTable(table.id);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reported as failed, the import would be run twice
  }
  const iceberg::Snapshot* snapshot = after ? after->metadata->currentSnapshot() : nullptr;
  if (snapshot == nullptr ||
      snapshot->parentId != (before ? before->metadata->currentSnapshotId() : std::nullopt)) {
    return "the files";
  }
  return propertyOr(snapshot->summary, "added-records", "0") + " row(s)";
}

}  // namespace

void importFiles(Context& context, const Import& request, const std::function<void()>& onChecked) {
  context.beginStatement();
  Import located = request;
  for (auto& file : located.files) {
    file = context.locate(file);
    requireFiles(context, file);
  }
  const sql::Name name = parseTableFlag(request.table);
  const TableName table = context.catalogs().resolveTable(name);
  const auto existing = table.catalog->findTable(table.id);
  if (existing && request.mode == Import::Mode::kCreate) {
    fail(ErrorCode::kAlreadyExists, "The table {} already exists; pass --mode append or --mode overwrite",
         table.toString());
  }
  std::vector<Field> columns;
  if (existing) columns = existing->metadata->schema().fields;
  for (auto& column : columns) column.type = engine::asSparkShows(column.type);
  const dialect::PlanPtr read = readImportedFiles(context, located, columns);
  const dialect::PlanPtr rows =
      existing ? refuseRounding(context, read, columns) : inMicroseconds(context, read);
  noticeNamedFolders(context, located.files, *rows);

  const sql::QueryPtr query =
      sql::selectAll(sql::makeRelation({.node = sql::TableRef{.name = {kImportView}}}));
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
  const std::unique_ptr<Context, void (*)(Context*)> viewRemover(
      &context, [](Context* c) { c->views.erase(kImportView); });
  onChecked();
  execute(context, statement);
  context.notice(fmt::format("Imported {} into {}.", describeAddedRows(table, existing), table.toString()));
}

}  // namespace sandur::session
