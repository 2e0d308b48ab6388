#include "session/upkeep/compaction.h"

#include <algorithm>
#include <set>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "dialect/analyze/scope.h"
#include "session/dml/exact_predicate.h"
#include "session/dml/table_writer.h"
#include "session/upkeep/spelling.h"
#include "session/upkeep/upkeep.h"
#include "sql/parser.h"
#include "table/upkeep.h"

namespace sandur::session {
namespace {

// The argument `where`.
class CompactionFilter {
 public:
  CompactionFilter(StatementContext& context, const std::optional<std::string>& where, const TableRead& read)
      : context_(context), text_(where.value_or("")) {
    if (!where) {
      predicate_.emplace();
      return;
    }
    const sql::ExprPtr condition = sql::parseExpression(text_);
    const dialect::Source source = dialect::sourceOf(dialect::scan(engine::tableRelation(read.scan)));
    const dialect::AnalysisContext analysis = context.analysis();
    const auto rows =
        dialect::filter(source.plan, dialect::analyzeCondition(*condition, source.columns, analysis));
    const dialect::Column& file = rows->output.at(read.scan->schema().fields.size());
    filesWithMatches_ = dialect::distinct(dialect::project(rows, {{"file", dialect::columnRef(file)}}));
    if (auto split = exactPredicate(*condition, read.scan->schema(), source.columns, analysis))
      predicate_ = std::move(split->holds);
  }

  const Predicate& predicate() const {
    if (predicate_) return *predicate_;
    fail(ErrorCode::kUnsupported,
         "where => '{}' is not supported. It can compare top-level columns with constants", text_);
  }

  // The files that may hold a matching row. Where statistics cannot tell, the rows are searched.
  std::vector<LiveFile> files(Write& write) const {
    if (predicate_) return write.files(*predicate_);
    std::set<std::string> matching;
    const auto stream = context_.session.engine.run(filesWithMatches_);
    for (Value::Items row; stream->next(row);) matching.insert(row.front().asString());
    std::vector<LiveFile> files = write.files({});
    std::erase_if(files, [&](const LiveFile& file) { return !matching.contains(file.location); });
    return files;
  }

 private:
  StatementContext& context_;
  std::string text_;
  std::optional<Predicate> predicate_;
  dialect::PlanPtr filesWithMatches_;
};

// Whether a file has a field that the table no longer stores. Files go by field ids if they have any.
bool holdsDroppedField(const std::vector<Field>& stored, const std::vector<Field>& kept,
                       bool inStruct = true) {
  for (size_t i = 0; i < stored.size(); ++i) {
    const Field& field = stored[i];
    const auto match = std::ranges::find_if(kept, [&](const Field& other) {
      if (!inStruct) return &other == kept.data() + i;
      return field.id != 0 && other.id != 0 ? other.id == field.id : equalsIgnoreCase(other.name, field.name);
    });
    if (match == kept.end() ||
        (match->type.isNested() &&
         holdsDroppedField(field.type.fields, match->type.fields, field.type.is(TypeKind::kStruct)))) {
      return true;
    }
  }
  return false;
}

std::vector<LiveFile> filesToPurge(SessionState& session, Write& write, std::vector<LiveFile> files) {
  const WriteLayout layout = write.layout();
  std::vector<Field> kept = layout.storedColumns;
  for (const Field& column : layout.lineageColumns) kept.push_back({.name = column.name});
  for (const int id : {engine::kRowIdFieldId, engine::kLastUpdateFieldId}) kept.push_back({.id = id});
  std::erase_if(files, [&](const LiveFile& file) {
    session.engine.checkInterrupt();
    const ScanFile opened = write.open(file.id);
    if (opened.deletedRows && !opened.deletedRows().isEmpty()) return false;
    return !holdsDroppedField(session.engine.parquet()->readColumns(file.location), kept);
  });
  return files;
}

Operation operationOfCompaction(const Table& table, const Compaction& compaction) {
  const std::string predicate = compaction.where ? jsonListOf({*compaction.where}) : "[]";
  if (compaction.purges) return {"REORG", {{"predicate", predicate}, {"applyPurge", "true"}}};
  const std::vector<ColumnPath> clustering = table.details().clustering;
  Operation operation{"OPTIMIZE",
                      {{"predicate", predicate},
                       {"zOrderBy", jsonListOf(dottedNames(compaction.zOrder))},
                       {"clusterBy", jsonListOf(dottedNames(clustering))},
                       {"auto", "false"}}};
  if (!clustering.empty())
    operation.parameters["isFull"] = propertyOr(compaction.options, "rewrite-all", "false");
  return operation;
}

Compaction compactionOf(const Schema& schema, const Arguments& arguments) {
  const std::optional<std::string> order = arguments.text("sort_order");
  const std::string strategy = toLower(arguments.text("strategy").value_or(order ? "sort" : "binpack"));
  if (strategy != "sort" && (strategy != "binpack" || order)) {
    fail(ErrorCode::kInvalidArgument,
         "The strategy cannot be '{}'. Use 'sort', or 'binpack' without a sort_order", strategy);
  }
  Compaction compaction{.where = arguments.text("where"), .options = arguments.properties("options")};
  if (order) compaction.zOrder = zOrderColumns(schema, sql::parseZOrder(*order));
  if (order && compaction.zOrder.empty()) compaction.order = sql::parseSortOrder(*order);
  compaction.needsOrder = strategy == "sort" && compaction.zOrder.empty();
  return compaction;
}

Rows callRewriteDataFiles(const ProcedureCall& call) {
  const TablePtr table = call.table().load();
  const Compacted done =
      compactDataFiles(call.context, *table, compactionOf(table->schema(), call.arguments));
  int64_t bytes = 0;
  for (const LiveFile& file : done.removed) bytes += file.sizeInBytes;
  return {{requiredField("rewritten_data_files_count", "int"), requiredField("added_data_files_count", "int"),
           requiredField("rewritten_bytes_count", "bigint"), requiredField("failed_data_files_count", "int"),
           requiredField("removed_delete_files_count", "int")},
          {{Value::ofInt(std::ssize(done.removed)), Value::ofInt(std::ssize(done.addedSizes)),
            Value::ofInt(bytes), Value::ofInt(0), Value::ofInt(done.removedDeleteFiles)}}};
}

Rows callRewritePositionDeletes(const ProcedureCall& call) {
  const TablePtr table = call.table().load()->prepareWrite();
  const CompactionFilter filter(call.context, call.arguments.text("where"), table->read({}));
  const auto [removed, added] =
      table->upkeep()->compactDeletes(filter.predicate(), call.arguments.properties("options"));
  return {
      {requiredField("rewritten_delete_files_count", "int"), requiredField("added_delete_files_count", "int"),
       requiredField("rewritten_bytes_count", "bigint"), requiredField("added_bytes_count", "bigint")},
      {{Value::ofInt(removed.files), Value::ofInt(added.files), Value::ofInt(removed.bytes),
        Value::ofInt(added.bytes)}}};
}

Rows callRewriteManifests(const ProcedureCall& call) {
  const auto [removed, added] =
      call.table().load()->upkeep()->compactMetadata(call.arguments.integer("spec_id"));
  return {{requiredField("rewritten_manifests_count", "int"), requiredField("added_manifests_count", "int")},
          {{Value::ofInt(removed.files), Value::ofInt(added.files)}}};
}

}  // namespace

Compacted compactDataFiles(StatementContext& context, const Table& table, const Compaction& compaction) {
  const std::unique_ptr<Write> write = table.begin({.kind = WriteKind::kCompact,
                                                    .order = compaction.order,
                                                    .compaction = compaction.options,
                                                    .zOrder = compaction.zOrder});
  if (compaction.needsOrder && write->layout().order.empty())
    fail(ErrorCode::kInvalidArgument, "The table has no write order to sort by. Give a sort_order");
  const TableRead read = write->read();
  const std::vector<LiveFile> considered = CompactionFilter(context, compaction.where, read).files(*write);
  Compacted done{std::ssize(considered), compaction.purges ? filesToPurge(context.session, *write, considered)
                                                           : write->worthCompacting(considered)};
  if (done.removed.empty()) return done;
  std::vector<ScanFile> files;
  for (const LiveFile& file : done.removed) {
    files.push_back(write->open(file.id));
    write->removeFile(file.id);
  }
  done.addedSizes =
      writeRows(context, *write, rowsToRewrite(context.session, read, std::move(files)), read.rowLineage)
          .sizes;
  write->describe(operationOfCompaction(table, compaction));
  done.removedDeleteFiles = write->commit().removedDeleteFiles;
  return done;
}

std::vector<ColumnPath> zOrderColumns(const Schema& schema, const std::vector<sql::Name>& names) {
  std::vector<ColumnPath> columns;
  for (const sql::Name& name : names) {
    const Field* field = schema.find(name);
    if (field == nullptr) {
      fail(ErrorCode::kAnalysis, "DELTA_ZORDERING_COLUMN_DOES_NOT_EXIST"_class,
           "The Z-ordering column {}{} does not exist. DESCRIBE lists the table's columns",
           sql::formatName(name), didYouMean(name.back(), schema.fields));
    }
    dialect::requireComparable(field->type, "Z-ordered", {});
    ColumnPath& path = columns.emplace_back();
    for (const Field* step : schema.pathTo(field->id)) {
      if (step != field && !step->type.is(TypeKind::kStruct))
        fail(ErrorCode::kAnalysis, "{} lies in an array or a map, so rows cannot be ordered by it",
             sql::formatName(name));
      path.push_back(step->name);
    }
  }
  return columns;
}

std::vector<Procedure> compactionProcedures() {
  const Field table = requiredField("table", "string");
  return {
      {"rewrite_data_files",
       {table, optionalField("strategy", "string"), optionalField("sort_order", "string"),
        optionalField("options", "map<string,string>"), optionalField("where", "string")},
       callRewriteDataFiles},
      {"rewrite_position_delete_files",
       {table, optionalField("options", "map<string,string>"), optionalField("where", "string")},
       callRewritePositionDeletes},
      {"rewrite_manifests",
       {table, optionalField("use_caching", "boolean"), optionalField("spec_id", "int")},
       callRewriteManifests},
  };
}

}  // namespace sandur::session
