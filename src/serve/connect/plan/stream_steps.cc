#include "dialect/analyze/scope.h"
#include "serve/connect/plan/planner.h"
#include "serve/connect/python/data_sources.h"
#include "session/streaming/stream_plan.h"
#include "sql/parser.h"

// spark.readStream, and withWatermark.
namespace sandur::connect {
namespace {

session::streaming::SourceRequest sourceRequestOf(const session::SessionState& session,
                                                  const proto::Read& read) {
  if (read.has_named_table()) {
    return {.table = sql::parseName(read.named_table().unparsed_identifier()),
            .options = optionsOf(read.named_table().options())};
  }
  const proto::Read::DataSource& source = read.data_source();
  session::streaming::SourceRequest request{
      .format = toLower(source.format()), .options = optionsOf(source.options()), .schema = schemaOf(source)};
  if (dataSourceCode(session, request.format)) {
    request.path = join({source.paths().begin(), source.paths().end()}, ",");
    request.open = [&source](session::SessionState& reader) { return openPythonStream(reader, source); };
    return request;
  }
  std::vector<std::string> paths(source.paths().begin(), source.paths().end());
  if (auto path = request.options.extract("path")) paths.push_back(path.mapped());
  if (paths.size() > 1) fail(ErrorCode::kInvalidArgument, "A stream reads one path, which may be a pattern");
  if (request.format.empty()) request.format = usualFormatOf(session, paths);
  if (request.format != "delta" && request.format != "iceberg") {
    if (!paths.empty()) request.path = session.locate(paths[0]);
    return request;
  }
  if (paths.empty())
    fail(ErrorCode::kInvalidArgument, "Streaming from {} needs a path, or table()", request.format);
  const bool named = request.format == "iceberg" && paths[0].find('/') == std::string::npos;
  request.table = named ? sql::parseName(paths[0]) : sql::Name{request.format, session.locate(paths[0])};
  request.format.clear();
  return request;
}

}  // namespace

Frame planStream(const Planner& planner, const proto::Read& read) {
  planner.state.statement.readsStream = true;
  return frameOf(session::streaming::readStream(planner.context,
                                                sourceRequestOf(planner.context.session, read),
                                                planner.state.statement.streamSources));
}

Frame planStep(const Planner& planner, const proto::WithWatermark& watermark) {
  Frame frame = planner.plan(watermark.input());
  const sql::Name name = sql::parseName(watermark.event_time());
  if (name.size() > 1 && !session::streaming::isStreaming(frame.plan)) return frame;
  frame.plan = session::streaming::withWatermark(frame.plan, dialect::requireColumn(frame.columns, name, {}),
                                                 watermark.delay_threshold());
  return frame;
}

}  // namespace sandur::connect
