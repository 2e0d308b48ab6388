#include <set>

#include "base/error.h"
#include "session/dml/exact_predicate.h"
#include "session/dml/table_writer.h"
#include "session/upkeep/upkeep.h"
#include "sql/parser.h"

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

Compaction compactionOf(const Arguments& arguments) {
  const std::optional<std::string> order = arguments.text("sort_order");
  const std::string strategy = toLower(arguments.text("strategy").value_or(order ? "sort" : "binpack"));
  if (strategy != "sort" && (strategy != "binpack" || order)) {
    fail(ErrorCode::kInvalidArgument,
         "The strategy cannot be '{}'. Use 'sort', or 'binpack' without a sort_order", strategy);
  }
  if (order && toLower(*order).find("zorder(") != std::string::npos) {
    fail(ErrorCode::kUnsupported, "zorder is not supported. Give sort_order a list of columns");
  }
  return {order ? std::optional(sql::parseSortOrder(*order)) : std::nullopt, strategy == "sort",
          arguments.text("where"), arguments.properties("options")};
}

Rows callRewriteDataFiles(const ProcedureCall& call) {
  const TablePtr table = call.table().load();
  const Compacted done = compactDataFiles(call.context, *table, compactionOf(call.arguments));
  return {{requiredField("rewritten_data_files_count", "int"), requiredField("added_data_files_count", "int"),
           requiredField("rewritten_bytes_count", "bigint"), requiredField("failed_data_files_count", "int"),
           requiredField("removed_delete_files_count", "int")},
          {{Value::ofInt(done.removed.files), Value::ofInt(done.addedFiles), Value::ofInt(done.removed.bytes),
            Value::ofInt(0), Value::ofInt(done.removedDeleteFiles)}}};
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
  const std::unique_ptr<Write> write =
      table.begin({.kind = WriteKind::kCompact, .order = compaction.order, .compaction = compaction.options});
  if (compaction.needsOrder && write->layout().order.empty())
    fail(ErrorCode::kInvalidArgument, "The table has no write order to sort by. Give a sort_order");
  const TableRead read = write->read();
  Compacted done;
  std::vector<ScanFile> files;
  for (const LiveFile& file :
       write->worthCompacting(CompactionFilter(context, compaction.where, read).files(*write))) {
    files.push_back(write->open(file.id));
    write->removeFile(file.id);
    ++done.removed.files;
    done.removed.bytes += file.sizeInBytes;
  }
  if (files.empty()) return done;
  done.addedFiles = writeRows(context, *write, rowsToRewrite(read, std::move(files)), read.rowLineage).files;
  done.removedDeleteFiles = write->commit().removedDeleteFiles;
  return done;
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
