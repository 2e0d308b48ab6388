#include "session/streaming/stream_plan.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "base/json_string.h"
#include "dialect/analyze/input_files.h"
#include "dialect/operations.h"
#include "dialect/walk.h"
#include "formats/files/reader.h"
#include "session/names/resolver.h"
#include "sql/parser.h"

namespace sandur::session::streaming {
namespace {

std::string keyOfRequest(const SourceRequest& request) {
  std::string key = fmt::format("{} {:?} {:?}", request.format, sql::formatName(request.table), request.path);
  for (const auto& [name, value] : request.options) key += fmt::format(" {:?}={:?}", name, value);
  return request.schema ? key + sqlTypeName(Type::structOf(*request.schema)) : key;
}

std::vector<Field> hiddenFieldsOf(const dialect::Plan& rows) {
  std::vector<Field> fields;
  for (const dialect::Column& column : rows.output) {
    if (column.hidden) fields.push_back({.name = column.name, .type = column.type});
  }
  return fields;
}

dialect::RelationPtr relationOfSource(std::unique_ptr<Source> source) {
  auto relation = std::make_shared<StreamRelation>();
  relation->columns = dialect::outputFields(*source->outline());
  relation->hiddenColumns = hiddenFieldsOf(*source->outline());
  relation->source = std::move(source);
  return relation;
}

std::unique_ptr<Source> openSourceOfFormat(SessionState& session, const SourceRequest& request) {
  if (request.open) return request.open(session);
  if (request.format == "rate") return openRateSource(request.options);
  if (!files::isFileFormat(request.format)) {
    fail(ErrorCode::kUnsupported,
         "Streaming from the format {} is not supported; a stream reads files, delta, iceberg or rate",
         request.format);
  }
  if (request.path.empty())
    fail(ErrorCode::kInvalidArgument, "Streaming from {} needs a path", request.format);
  return openFileSource(session, request);
}

dialect::PlanPtr marked(const dialect::PlanPtr& rows, StreamMark::Kind kind, int64_t delayMillis,
                        const std::vector<dialect::ExprPtr>& columns) {
  auto mark = std::make_shared<StreamMark>();
  mark->kind = kind;
  mark->delayMillis = delayMillis;
  mark->columns = {{.name = "mark", .type = Type::of(TypeKind::kBoolean)}};
  const dialect::PlanPtr right = dialect::scan(mark);
  std::vector<dialect::ExprPtr> named{dialect::columnRef(right->output[0])};
  for (const dialect::ExprPtr& column : columns)
    named.push_back(dialect::testOf(dialect::Op::kIsNotNull, {column}));
  return dialect::joinPlans(dialect::JoinKind::kSemi, rows, right, dialect::testOf(dialect::Op::kAnd, named));
}

}  // namespace

void StreamRelation::requireRows() const { failAsBatch(); }

dialect::FileScan StreamRelation::scanWithFiles() const {
  const auto wider = std::make_shared<StreamRelation>(*this);
  wider->withFiles = true;
  wider->hiddenColumns = hiddenFieldsOf(*withFileColumns(source->outline()));
  const dialect::PlanPtr plan = dialect::scan(wider);
  const auto named = [&](std::string_view name) {
    const auto found = std::ranges::find(plan->output, name, &dialect::Column::name);
    return found != plan->output.end() && found->hidden ? dialect::columnRef(*found) : nullptr;
  };
  return {plan, named("input_file_name()"), named("input_file_block_length()"), named("_metadata")};
}

dialect::PlanPtr withFileColumns(dialect::PlanPtr rows) {
  std::vector<dialect::ScopeColumn> columns = dialect::sourceOf(rows).columns;
  dialect::addInputFiles(rows, columns,
                         {sql::makeCall("input_file_name", {}), sql::makeCall("input_file_block_length", {}),
                          sql::makeName({"_metadata"})});
  return dialect::keep(rows, {columns.begin(), columns.end()});
}

// Above a stream it is never reached, since the stream's own relation comes first.
void StreamMark::requireRows() const {
  fail(ErrorCode::kAnalysis, "dropDuplicatesWithinWatermark is for a stream; use dropDuplicates");
}

dialect::Source readStream(StatementContext& context, const SourceRequest& request, KnownSources* known) {
  KnownSources passing;
  dialect::RelationPtr& relation = (known != nullptr ? *known : passing)[keyOfRequest(request)];
  if (request.table.empty()) {
    if (!relation) relation = relationOfSource(openSourceOfFormat(context.session, request));
    return dialect::sourceOf(dialect::scan(relation));
  }
  if (request.schema) fail(ErrorCode::kAnalysis, "A stream of a table takes no schema");
  const std::optional<NamedTable> named =
      relation ? std::nullopt : context.resolver().findTable(request.table);
  if (named && named->selector.empty())
    relation = relationOfSource(openTableSource(context, *named->table, request.options));
  if (relation) return dialect::sourceOf(dialect::scan(relation), request.table);
  dialect::Source view =
      dialect::analyzeRelation({.node = sql::TableRef{.name = request.table}}, context.analysis());
  if (isStreaming(view.plan)) return view;
  fail(ErrorCode::kAnalysis, "{} is neither a table nor a view of a stream, so readStream cannot read it",
       sql::formatName(request.table));
}

dialect::PlanPtr withWatermark(const dialect::PlanPtr& rows, const dialect::Column& time,
                               const std::string& delay) {
  const int64_t millis = millisOfInterval(delay, "The delay of a watermark");
  if (!isStreaming(rows)) return rows;
  if (!time.type.is(TypeKind::kTimestampTz))
    fail(ErrorCode::kAnalysis, "The event time {} must be a timestamp, not {}", time.name,
         sqlTypeName(time.type));
  return marked(rows, StreamMark::Kind::kWatermark, millis, {dialect::columnRef(time)});
}

dialect::PlanPtr withoutDuplicates(const dialect::PlanPtr& rows, const std::vector<dialect::ExprPtr>& keys,
                                   bool withinWatermark) {
  using enum StreamMark::Kind;
  return marked(rows, withinWatermark ? kDropWithinWatermark : kDropDuplicates, 0, keys);
}

const StreamRelation* streamRelationOf(const dialect::Plan& step) {
  return dynamic_cast<const StreamRelation*>(step.relation.get());
}

const StreamMark* markOf(const dialect::Plan& step) {
  const bool joins = step.kind == dialect::Plan::Kind::kJoin;
  return joins ? dynamic_cast<const StreamMark*>(step.inputs[1]->relation.get()) : nullptr;
}

bool isStreaming(const dialect::PlanPtr& plan) {
  std::unordered_set<const dialect::Plan*> seen;
  std::vector<const dialect::Plan*> open{plan.get()};
  while (!open.empty()) {
    const dialect::Plan& step = *open.back();
    open.pop_back();
    if (streamRelationOf(step) != nullptr) return true;
    for (const dialect::PlanPtr& input : step.inputs) {
      if (seen.insert(input.get()).second) open.push_back(input.get());
    }
  }
  return false;
}

void failAsBatch() {
  fail(ErrorCode::kAnalysis,
       "Queries with streaming sources must be executed with writeStream.start(). To look at the rows that "
       "are "
       "there now, use spark.read in place of spark.readStream");
}

int64_t millisOfInterval(const std::string& text, std::string_view what) {
  constexpr int64_t kDayMillis = 86'400'000;
  try {
    const sql::ExprPtr interval = sql::parseExpression("interval " + quoteJson(text));
    const Value& value = interval->value;
    const bool isMixed = interval->type.is(TypeKind::kCalendarInterval);
    const int64_t millis = isMixed ? (value.items()[0].asInt() * 31 + value.items()[1].asInt()) * kDayMillis +
                                         value.items()[2].asInt() / 1000
                           : interval->type.is(TypeKind::kYearMonthInterval) ? value.asInt() * 31 * kDayMillis
                                                                             : value.asInt() / 1000;
    if (millis >= 0 && millis < INT64_MAX / 4000) return millis;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kSyntax) throw;
  }
  fail(ErrorCode::kAnalysis, "{} must be a length of time such as '10 seconds', not '{}'", what, text);
}

}  // namespace sandur::session::streaming
