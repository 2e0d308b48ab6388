#include "session/ddl.h"

#include "base/error.h"
#include "formats/iceberg/commit/validation.h"
#include "session/catalogs.h"
#include "session/context.h"
#include "session/drop_table.h"
#include "session/table_text.h"
#include "session/writable_table.h"

namespace sandur::session {
namespace {

iceberg::TableDefinition definitionOf(const sql::CreateTable& statement, std::vector<Field> columns) {
  iceberg::TableDefinition definition{.columns = std::move(columns), .properties = statement.properties};
  if (statement.query) makeOptional(definition.columns, false);
  for (Field& column : definition.columns) column.type = storedType(std::move(column.type), column.name);
  for (const sql::Transform& each : statement.partitioning)
    definition.partitioning.push_back(transformOf(each));

  // In an Iceberg catalog, Spark too takes USING parquet for an Iceberg table of Parquet files.
  if (statement.provider == "parquet") {
    definition.properties.emplace("write.format.default", "parquet");
  } else if (!statement.provider.empty() && statement.provider != "iceberg") {
    fail(
        ErrorCode::kUnsupported,
        "USING {} is not supported. Create the table USING iceberg; system.create_shortcut shows it as Delta",
        statement.provider);
  }
  // SHOW CREATE TABLE prints these.
  std::erase_if(definition.properties,
                [](const auto& property) { return isDerivedProperty(property.first); });
  return definition;
}

// Spark's catalog options give new tables their defaults, and can overrule the statement.
void applyCatalogProperties(Properties& properties, const Properties& settings,
                            const std::string& catalogName) {
  const std::string defaults = fmt::format("spark.sql.catalog.{}.table-default.", catalogName);
  const std::string overrides = fmt::format("spark.sql.catalog.{}.table-override.", catalogName);
  for (const auto& [key, value] : settings) {
    if (key.starts_with(defaults)) properties.emplace(key.substr(defaults.size()), value);
    if (key.starts_with(overrides)) properties[key.substr(overrides.size())] = value;
  }
}

}  // namespace

void makeOptional(std::vector<Field>& fields, bool ofMap) {
  for (Field& field : fields) {
    field = {.name = field.name,
             .type = field.type,
             .required = ofMap && &field == fields.data(),
             .doc = field.doc};
    makeOptional(field.type.fields, field.type.is(TypeKind::kMap));
  }
}

Type storedType(Type type, const std::string& column) {
  switch (type.kind) {
    case TypeKind::kByte:
    case TypeKind::kShort: return Type::of(TypeKind::kInt);
    case TypeKind::kNull:
    case TypeKind::kVariant:
    case TypeKind::kYearMonthInterval:
    case TypeKind::kDayTimeInterval:
    case TypeKind::kCalendarInterval:
      fail(ErrorCode::kUnsupported,
           "Column {} is of type {}, which is not supported in a table. Cast it to another", column,
           sqlTypeName(type));
    default: break;
  }
  for (Field& field : type.fields) field.type = storedType(std::move(field.type), column + "." + field.name);
  return type;
}

iceberg::ColumnTransform transformOf(const sql::Transform& transform) {
  const std::string spelling =
      transform.parameter > 0 ? fmt::format("{}[{}]", transform.name, transform.parameter) : transform.name;
  Transform parsed = Transform::parse(spelling);
  if (parsed.is(Transform::Kind::kUnknown)) {
    fail(ErrorCode::kUnsupported, "The transform {} is not supported", spelling);
  }
  return {transform.column, std::move(parsed)};
}

iceberg::SortOrder sortOrderOf(const std::vector<sql::SortField>& fields, const Schema& schema) {
  iceberg::SortOrder order;
  for (const sql::SortField& field : fields) {
    const auto [column, transform] = transformOf(field.transform);
    order.fields.push_back(
        {iceberg::requireColumn(schema, column).id, transform, field.descending, field.nullsFirst});
  }
  return order;
}

Rows run(Context& context, const sql::CreateNamespace& statement) {
  const NamespaceName name = context.catalogs().resolveNamespace(statement.name);
  if (statement.ifNotExists && name.catalog->namespaceExists(name.space)) return {};
  try {
    name.catalog->createNamespace(name.space, statement.properties);
  } catch (const Error& error) {
    if (!statement.ifNotExists || error.code() != ErrorCode::kAlreadyExists) throw;
  }
  return {};
}

Rows run(Context& context, const sql::DropNamespace& statement) {
  const NamespaceName name = context.catalogs().resolveNamespace(statement.name);
  // CASCADE changes nothing: in a directory catalog Spark, too, drops only an empty namespace.
  if (!statement.ifExists || name.catalog->namespaceExists(name.space))
    name.catalog->dropNamespace(name.space);
  return {};
}

Rows run(Context& context, const sql::Use& statement) {
  Catalogs& catalogs = context.catalogs();
  NamespaceName name = statement.kind == sql::Use::Kind::kCatalog ? catalogs.rootOf(join(statement.name, "."))
                                                                  : catalogs.resolveNamespace(statement.name);
  if (name.space.empty()) {
    if (name.catalogName == catalogs.current().front()) return {};
    name.space = catalogs.defaultNamespace(name.catalogName);
  }
  catalogs.use(name);
  return {};
}

std::optional<iceberg::Transaction> beginCreate(Context& context, const sql::CreateTable& statement,
                                                std::vector<Field> columns) {
  using Mode = sql::CreateTable::Mode;
  const TableName name = context.catalogs().resolveTable(statement.name);
  if (statement.mode == Mode::kIfNotExists && name.catalog->tableExists(name.id)) return std::nullopt;
  iceberg::TableDefinition definition = definitionOf(statement, std::move(columns));
  applyCatalogProperties(definition.properties, context.settings, name.catalogName);

  std::optional<iceberg::Table> base;
  if (statement.mode == Mode::kReplace) base = name.load();
  if (statement.mode == Mode::kCreateOrReplace) base = name.catalog->findTable(name.id);
  if (base) base = writableTable(context, name, std::move(*base));
  std::optional<iceberg::Transaction> transaction;
  try {
    if (!base) definition.properties.merge(name.catalog->newTableProperties(name.id));
    transaction.emplace(base ? iceberg::Transaction::replace(name.catalog, name.id, *base, definition)
                             : iceberg::Transaction::create(name.catalog, name.id, definition));
  } catch (const Error& error) {
    if (statement.mode != Mode::kIfNotExists || error.code() != ErrorCode::kAlreadyExists) throw;
    return std::nullopt;
  }
  if (statement.location && context.locate(*statement.location) != transaction->table().folder) {
    fail(ErrorCode::kUnsupported, "In a directory catalog, table {} lives at {}. Leave out LOCATION",
         name.toString(), transaction->table().folder);
  }
  return transaction;
}

Rows run(Context& context, const sql::CreateTable& statement) {
  std::optional<iceberg::Transaction> transaction = beginCreate(context, statement, statement.columns);
  try {
    if (transaction) context.committed(transaction->commit());
  } catch (const Error& error) {
    if (statement.mode != sql::CreateTable::Mode::kIfNotExists || error.code() != ErrorCode::kAlreadyExists)
      throw;
  }
  return {};
}

Rows run(Context& context, const sql::DropTable& statement) {
  const TableName name = context.catalogs().resolveTable(statement.name);
  if (statement.ifExists && !name.catalog->tableExists(name.id)) return {};
  try {
    dropTable(context, *name.catalog, name.id, statement.purge, name.toString());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    failReworded(error, "{}{}", error.what(), name.suggestion());
  }
  return {};
}

}  // namespace sandur::session
