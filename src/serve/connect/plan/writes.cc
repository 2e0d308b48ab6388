#include "serve/connect/plan/writes.h"

#include <algorithm>

#include "dialect/analyze/scope.h"
#include "session/dml/dml.h"
#include "session/dml/schema_merge.h"
#include "session/resolver.h"
#include "sql/parser.h"
#include "storage/location.h"

namespace sandur::connect {
namespace {

using CreateMode = sql::CreateTable::Mode;

constexpr const char* kRowsView = "rows to write";
constexpr const char* kIcebergOverwriteOption = "overwrite-mode";
constexpr const char* kFileOverwriteOption = "partitionoverwritemode";

// One DataFrame on its way into one table, as the SQL statement that does the same.
class Write {
 public:
  Write(const Planner& planner, const proto::Relation& input, const std::string& format, Properties options,
        sql::Name table)
      : context_(planner.context), views_(context_), options_(std::move(options)), table_(std::move(table)) {
    if (!format.empty() && !equalsIgnoreCase(format, "iceberg")) {
      fail(ErrorCode::kUnsupported,
           "Writing the format {} is not supported; write iceberg, and make a shortcut for Delta readers",
           format);
    }
    for (const auto& [key, value] : options_) {
      if (key == kIcebergOverwriteOption || key == kFileOverwriteOption) {
        if (equalsIgnoreCase(value, "static") || equalsIgnoreCase(value, "dynamic")) continue;
        fail(ErrorCode::kInvalidArgument, "The writer option {} must be static or dynamic, not '{}'", key,
             value);
      }
      constexpr std::array kKnown{"overwriteschema",   "mergeschema",    "merge-schema",     "fanout-enabled",
                                  "distribution-mode", "check-ordering", "check-nullability"};
      if (std::ranges::count(kKnown, key) == 0 && (key != "write-format" || value != "parquet"))
        fail(ErrorCode::kUnsupported, "The writer option {} is not supported", key);
    }
    frame_ = planner.plan(input);
    views_.add({.name = kRowsView, .rows = frame_.rows()});
  }

  bool tableExists() const {
    const session::TableName name = context_.catalogs().resolveTable(table_);
    return name.catalog->tableExists(name.id);
  }

  void create(CreateMode mode, std::vector<sql::Transform> partitioning, Properties properties = {}) {
    session::execute(context_, {sql::CreateTable{.mode = mode,
                                                 .name = table_,
                                                 .provider = "iceberg",
                                                 .partitioning = std::move(partitioning),
                                                 .properties = std::move(properties),
                                                 .query = rows()}});
  }

  void checkPartitioning(const std::vector<sql::Transform>& given) const {
    const iceberg::Table table = context_.resolver().target(table_).table;
    const auto same = [&](const sql::Transform& wanted, const iceberg::PartitionField& field) {
      const Field* column = table.metadata->schema().find(wanted.column);
      return column != nullptr && column->id == field.sourceId &&
             field.transform.is(Transform::Kind::kIdentity);
    };
    if (!given.empty() && !std::ranges::equal(given, table.metadata->defaultSpec().fields, same)) {
      fail(ErrorCode::kInvalidArgument, "partitionBy does not match the partitioning of {}; leave it out",
           sql::formatName(table_));
    }
  }

  bool isPartitioned() const {
    return !context_.resolver().target(table_).table.metadata->defaultSpec().isUnpartitioned();
  }

  // What the options say of the overwrite's mode, if anything.
  std::optional<bool> dynamicOption() const {
    for (const char* key : {kIcebergOverwriteOption, kFileOverwriteOption}) {
      if (options_.contains(key)) return equalsIgnoreCase(options_.at(key), "dynamic");
    }
    return std::nullopt;
  }

  bool overwritesSchema() const { return booleanProperty(options_, "overwriteschema", false); }

  bool mergesSchema() const {
    return booleanProperty(
        options_, "mergeschema",
        booleanProperty(options_, "merge-schema", session::mergesSchemaInInsert(context_.settings)));
  }

  // mode("overwrite") of a table that exists. As on Delta, it keeps the partitions that it has no rows for if
  // the option, or else the session, says "dynamic". `replaces` is whether it otherwise redefines the table.
  void overwrite(const std::vector<sql::Transform>& partitioning, bool replaces) {
    const bool dynamic = dynamicOption().value_or(session::overwritesDynamically(context_.settings));
    // Without partitionBy, overwriteSchema makes an unpartitioned table.
    if (overwritesSchema() && dynamic && (!partitioning.empty() || dynamicOption()) && isPartitioned()) {
      fail(ErrorCode::kInvalidArgument,
           "overwriteSchema would take the partitions of {} that a dynamic overwrite keeps. Use mergeSchema, "
           "or "
           "set the option partitionOverwriteMode to static",
           sql::formatName(table_));
    }
    const bool byPartition = dynamic && (isPartitioned() || !partitioning.empty());
    if (overwritesSchema() || (replaces && !byPartition && !mergesSchema()))
      return create(CreateMode::kCreateOrReplace, partitioning);
    checkPartitioning(partitioning);
    insert({.overwrite = true, .byName = true, .dynamic = byPartition});
  }

  void insert(sql::Insert insert) {
    insert.table = table_;
    insert.query = rows();
    insert.mergeSchema = mergesSchema();
    const iceberg::Table table = context_.resolver().target(table_).table;
    for (const Field& field : table.metadata->schema().fields) {
      if (!insert.byName || mergesSchema() ||
          dialect::findColumn(frame_.columns, {field.name}, {}) != nullptr)
        continue;
      fail(ErrorCode::kAnalysis,
           "The DataFrame lacks the column {} of {}. With the option mergeSchema it is NULL", field.name,
           sql::formatName(table_));
    }
    session::execute(context_, {std::move(insert)});
  }

 private:
  static sql::QueryPtr rows() {
    return sql::selectAll(sql::makeRelation({.node = sql::TableRef{.name = {kRowsView}}}));
  }

  session::Context& context_;
  PassingViews views_;
  Properties options_;
  sql::Name table_;
  Frame frame_;
};

// save() takes a name, or the path of a table in a catalog's warehouse.
sql::Name tableAt(session::Context& context, const std::string& path) {
  if (path.find('/') == std::string::npos) return sql::parseName(path);
  const std::string location = context.locate(path);
  for (const std::string& catalog : context.catalogs().names()) {
    const std::string warehouse = context.catalogs().warehouseOf(catalog);
    if (location == warehouse || !storage::isWithin(warehouse, location)) continue;
    sql::Name name = split(location.substr(warehouse.size() + 1), '/');
    name.insert(name.begin(), catalog);
    return name;
  }
  fail(ErrorCode::kUnsupported,
       "Writing to {} is not supported: it lies in no catalog's warehouse, such as Files/iceberg", path);
}

sql::Transform transformOf(const sql::Expr& expr) {
  if (expr.kind == sql::Expr::Kind::kName) return {.column = expr.name};
  const std::string name = expr.kind == sql::Expr::Kind::kCall ? expr.name[0] : "";
  const bool timed = name == "years" || name == "months" || name == "days" || name == "hours";
  const bool counted = (name == "bucket" || name == "truncate") && expr.args.size() == 2 &&
                       expr.args[0]->type.isIntegral() && !expr.args[0]->value.isNull();
  if ((!counted && !(timed && expr.args.size() == 1)) || expr.args.back()->kind != sql::Expr::Kind::kName) {
    fail(ErrorCode::kAnalysis,
         "partitionedBy takes columns, and years, months, days, hours or bucket of a column");
  }
  return {timed ? name.substr(0, name.size() - 1) : name, expr.args.back()->name,
          counted ? static_cast<int>(expr.args[0]->value.asInt()) : 0};
}

}  // namespace

void write(const Planner& planner, const proto::WriteOperation& operation) {
  using Operation = proto::WriteOperation;
  if (operation.has_bucket_by() || !operation.sort_column_names().empty() ||
      !operation.clustering_columns().empty() || operation.with_schema_evolution()) {
    fail(ErrorCode::kUnsupported, "bucketBy, sortBy, clusterBy and withSchemaEvolution are not supported");
  }
  Properties options = optionsOf(operation.options());
  const bool saves = !operation.has_table();
  const std::string path = operation.has_path() ? operation.path() : propertyOr(options, "path", "");
  if (saves) options.erase("path");
  // Without a format, save() means Parquet files, and saveAsTable() the catalog's own format.
  const std::string format = saves && operation.source().empty() ? "parquet" : operation.source();
  const bool named = !saves || !equalsIgnoreCase(format, "iceberg");
  Write write(planner, operation.input(), format, options,
              !named  ? tableAt(planner.context, path)
              : saves ? sql::Name{}
                      : sql::parseName(operation.table().table_name()));
  std::vector<sql::Transform> partitioning;
  for (const std::string& column : operation.partitioning_columns())
    partitioning.push_back({.column = {column}});

  const bool overwrite = operation.mode() == Operation::SAVE_MODE_OVERWRITE;
  if (operation.table().save_method() == Operation::SaveTable::TABLE_SAVE_METHOD_INSERT_INTO) {
    if (!partitioning.empty())
      fail(ErrorCode::kAnalysis, "insertInto takes no partitionBy: the table has its partitioning");
    // As in Spark, the session's mode holds only for a partitioned table, and no option makes it static.
    const bool dynamic = write.dynamicOption() == true ||
                         (write.isPartitioned() && session::overwritesDynamically(planner.context.settings));
    return write.insert({.overwrite = overwrite, .dynamic = dynamic});
  }
  if (overwrite && write.tableExists()) return write.overwrite(partitioning, !saves);
  if (operation.mode() == Operation::SAVE_MODE_APPEND && write.tableExists()) {
    write.checkPartitioning(partitioning);
    return write.insert({.byName = true});
  }
  write.create(overwrite                                         ? CreateMode::kCreateOrReplace
               : operation.mode() == Operation::SAVE_MODE_IGNORE ? CreateMode::kIfNotExists
                                                                 : CreateMode::kCreate,
               std::move(partitioning));
}

void write(const Planner& planner, const proto::WriteOperationV2& operation) {
  using Operation = proto::WriteOperationV2;
  if (!operation.clustering_columns().empty() || operation.with_schema_evolution()) {
    fail(ErrorCode::kUnsupported, "clusterBy and withSchemaEvolution are not supported");
  }
  Write write(planner, operation.input(), operation.provider(), optionsOf(operation.options()),
              sql::parseName(operation.table_name()));
  const Translator translator(planner.context, nullptr);
  std::vector<sql::Transform> partitioning;
  for (const sql::ExprPtr& expr : translator.translate(operation.partitioning_columns()))
    partitioning.push_back(transformOf(*expr));
  const Properties properties(operation.table_properties().begin(), operation.table_properties().end());
  switch (operation.mode()) {
    case Operation::MODE_CREATE: return write.create(CreateMode::kCreate, partitioning, properties);
    case Operation::MODE_REPLACE: return write.create(CreateMode::kReplace, partitioning, properties);
    case Operation::MODE_CREATE_OR_REPLACE:
      return write.create(CreateMode::kCreateOrReplace, partitioning, properties);
    case Operation::MODE_APPEND: return write.insert({.byName = true});
    case Operation::MODE_OVERWRITE_PARTITIONS:
      return write.insert({.overwrite = true, .byName = true, .dynamic = true});
    case Operation::MODE_OVERWRITE:
      if (write.dynamicOption() == true && write.isPartitioned()) {
        fail(ErrorCode::kUnsupported,
             "overwrite(condition) cannot be dynamic. To replace only the partitions that are written, use "
             "overwritePartitions()");
      }
      return write.insert(
          {.byName = true, .replaceWhere = translator.translate(operation.overwrite_condition())});
    default: fail(ErrorCode::kInvalidArgument, "The write has no mode");
  }
}

}  // namespace sandur::connect
