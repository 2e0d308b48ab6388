#include "session/files/plain_tables.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/functions/char_padding.h"
#include "formats/files/listing.h"
#include "session/files/reader.h"
#include "session/files/services.h"
#include "sql/column_definition.h"

namespace sandur::session {
namespace {

bool isToBePlain(SessionState& session, const TableName& name, TableDefinition& definition) {
  Catalogs& catalogs = session.catalogs();
  if (name.format != nullptr ||
      (name.catalogName != kSessionCatalog && catalogs.isIcebergCatalog(name.catalogName)))
    return false;
  if (definition.provider.empty()) {
    std::string usual = catalogs.formatOfNew(name, "");
    if (isWrittenFileFormat(usual)) definition.provider = std::move(usual);
  }
  if (definition.provider != "parquet") return isWrittenFileFormat(definition.provider);
  if (definition.plainFiles) return true;
  return definition.location ? catalogs.nameInWarehouse(*definition.location).empty()
                             : catalogs.formatOfNew(name, definition.provider) == definition.provider;
}

void refuseWhatFilesLack(const TableDefinition& definition) {
  const auto refuse = [&](std::string_view what) {
    fail(ErrorCode::kUnsupported, "UNSUPPORTED_FEATURE.TABLE_OPERATION"_class,
         "{} is not supported for a table of plain {} files. Create it USING delta", what,
         definition.provider);
  };
  if (!definition.clustering.empty()) refuse("CLUSTER BY");
  if (!definition.rules.checks.empty()) refuse("A constraint");
  for (const auto& [column, rule] : definition.rules.columns) {
    if (rule.identity || !rule.generated.empty()) refuse("A generated value");
  }
  for (const ColumnTransform& term : definition.partitioning) {
    if (!term.transform.is(Transform::Kind::kIdentity) || term.column.size() > 1)
      refuse("Partitioning by " + transformText(term.transform, join(term.column, ".")));
  }
}

const Field& declaredColumn(const std::vector<Field>& columns, const ColumnTransform& term) {
  const Field* column = findField(columns, term.column.front());
  if (column != nullptr) return *column;
  fail("COLUMN_NOT_DEFINED_IN_TABLE"_class, "{} column `{}` is not among the table's columns",
       term.transform.is(Transform::Kind::kBucket) ? "Bucket" : "Partition", term.column.front());
}

// As withCharColumns takes them.
void addCharLengths(const Type& declared, std::vector<int>& lengths) {
  if (declared.is(TypeKind::kString)) lengths.push_back(declared.precision > 0 ? declared.length : 0);
  for (const Field& field : declared.fields) addCharLengths(field.type, lengths);
}

dialect::PlanPtr withDeclaredTypes(const dialect::PlanPtr& rows, const PlainFiles& files) {
  std::vector<std::vector<int>> lengths(files.columns.size());
  bool hasAny = false;
  for (size_t i = 0; i < lengths.size(); ++i) {
    const auto rule = files.rules.columns.find(files.columns[i].name);
    if (rule == files.rules.columns.end() || rule->second.declaredType.empty()) continue;
    addCharLengths(sql::parseDeclaredType(rule->second.declaredType), lengths[i]);
    hasAny = true;
  }
  return hasAny ? dialect::withCharColumns(rows, lengths) : rows;
}

// As in Spark, a table that names no partitioning has that of its folder.
void takeFromFiles(SessionState& session, TableDefinition& definition) {
  FileRequest request{definition.provider, {*definition.location}, definition.options};
  std::vector<files::ListedFile> listed;
  try {
    listed = files::listAsSpark(fileServices(session), request.paths, request.options);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound || definition.columns.empty()) throw;
  }
  const files::FolderValues folders = listed.empty() ? files::FolderValues{} : listed.front().values;
  if (!definition.columns.empty() && folders.empty()) return;
  if (!definition.columns.empty()) request.schema = definition.columns;
  const dialect::RelationPtr found = openFiles(session, std::move(request)).relation;
  for (const Field& column : found->columns) {
    if (findField(definition.columns, column.name) == nullptr) definition.columns.push_back(column);
  }
  for (const auto& [column, value] : folders) definition.partitioning.push_back({{column}});
}

FileWrite writeOfTable(const PlainTable& table, dialect::PlanPtr rows, FileWrite::Mode mode) {
  FileWrite write{.format = table.files().format,
                  .folder = table.folder(),
                  .rows = std::move(rows),
                  .options = table.files().options,
                  .mode = mode,
                  .ofTable = true};
  for (const Field& column : table.files().partitioning()) write.partitioning.push_back(column.name);
  return write;
}

}  // namespace

void definePlainFiles(SessionState& session, const TableName& name, TableDefinition& definition,
                      WriteKind kind) {
  definition.plainFiles = isToBePlain(session, name, definition);
  if (!definition.plainFiles) return;
  // Buckets only arrange the rows.
  std::erase_if(definition.partitioning, [&](const ColumnTransform& term) {
    if (!term.transform.is(Transform::Kind::kBucket)) return false;
    if (!definition.columns.empty()) declaredColumn(definition.columns, term);
    return true;
  });
  refuseWhatFilesLack(definition);
  // No record is to hold a store's keys, which mean nothing in an option.
  std::erase_if(definition.options,
                [](const auto& option) { return option.first == "path" || option.first.starts_with("fs."); });
  // The parser makes properties of them too, for the tables that have no options.
  std::erase_if(definition.properties, [&](const auto& property) {
    const auto option = definition.options.find(toLower(property.first));
    return option != definition.options.end() && option->second == property.second;
  });
  if (definition.columns.empty() && !definition.partitioning.empty())
    fail(ErrorCode::kAnalysis, "SPECIFY_PARTITION_IS_NOT_ALLOWED"_class,
         "A table without columns has the partitions of its folder. Leave out PARTITIONED BY");
  if (definition.location && definition.partitioning.empty() && kind == WriteKind::kDefine)
    takeFromFiles(session, definition);

  std::vector<Field>& columns = definition.columns;
  makeOptional(columns);
  std::vector<Field> partitioning;
  for (const ColumnTransform& term : definition.partitioning) {
    const Field* column = &declaredColumn(columns, term);
    partitioning.push_back(*column);
    columns.erase(columns.begin() + (column - columns.data()));
  }
  checkFileColumns(definition.provider, columns, partitioning);
  columns.insert(columns.end(), partitioning.begin(), partitioning.end());
}

int64_t fillPlainTable(SessionState& session, Write& naming, dialect::PlanPtr rows,
                       sql::CreateTable::Mode mode) {
  using enum FileWrite::Mode;
  const TablePtr created = naming.table();
  const PlainTable& table = *asPlain(*created);
  FileWrite write = writeOfTable(table, std::move(rows), kOverwrite);
  if (mode == sql::CreateTable::Mode::kCreate || mode == sql::CreateTable::Mode::kIfNotExists) {
    if (!session.store->list(table.folder(), {.recursive = true}).empty()) {
      fail(ErrorCode::kAnalysis,
           "Cannot create {} from rows in the non-empty directory {}. Overwrite it, or give the files the "
           "name "
           "with CREATE TABLE ... LOCATION and no query",
           table.name(), table.folder());
    }
    write.mode = session.store->folderExists(table.folder()) ? kAppend : kErrorIfExists;
  } else if (table.files().external && overwritesFilesDynamically(write.options, session.settings)) {
    write.mode = kOverwritePartitions;
  }
  const int64_t count = writePlainFiles(session, write);
  naming.commit();
  return count;
}

dialect::PlanPtr readPlainTable(SessionState& session, const PlainTable& table) {
  const PlainFiles& files = table.files();
  // Without a folder to show which columns are partitions, the reader of text would find too many.
  if (files.format == "text" && files.partitionColumns > 0 &&
      files::filesBelow(*session.store, table.folder()).empty())
    return dialect::values(Rows{files.columns});
  dialect::PlanPtr rows;
  try {
    rows = scanFiles(
        openFiles(session, {files.format, {table.folder()}, files.options, files.columns}).relation);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound || session.store->folderExists(table.folder())) throw;
    session.notice(
        fmt::format("{} has no rows, since there is nothing at {}.", table.name(), table.folder()));
    return dialect::values(Rows{files.columns});
  }
  std::vector<dialect::Column> columns;
  for (const Field& field : files.columns) {
    dialect::Column& column = columns.emplace_back(columnNamed(*rows, field.name, "The table's"));
    column.name = field.name;
    column.doc = field.doc;
  }
  std::ranges::copy_if(rows->output, std::back_inserter(columns), &dialect::Column::hidden);
  return withDeclaredTypes(dialect::keep(rows, std::move(columns)), files);
}

int64_t writePlainTable(SessionState& session, const PlainTable& table, const dialect::PlanPtr& rows,
                        FileWrite::Mode mode, std::map<std::string, Value> partition) {
  std::vector<dialect::NamedExpr> named;
  for (const Field& column : table.files().columns)
    named.push_back({column.name, dialect::columnRef(rows->output.at(named.size()))});
  if (mode == FileWrite::Mode::kOverwrite && overwritesFilesDynamically(table.files().options, {}))
    mode = FileWrite::Mode::kOverwritePartitions;
  FileWrite write = writeOfTable(table, dialect::project(rows, std::move(named)), mode);
  write.partition = std::move(partition);
  return writePlainFiles(session, write);
}

void removePlainFiles(SessionState& session, const PlainTable& table,
                      std::map<std::string, Value> partition) {
  FileWrite write =
      writeOfTable(table, dialect::values(Rows{table.files().columns}), FileWrite::Mode::kOverwrite);
  write.partition = std::move(partition);
  writePlainFiles(session, write);
}

}  // namespace sandur::session
