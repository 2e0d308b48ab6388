#include "serve/connect/python/data_sources.h"

#include "dialect/batch_steps.h"
#include "serve/connect/plan/types.h"
#include "serve/connect/python/runs.h"

namespace sandur::connect {

void registerDataSource(const session::SessionState& session,
                        const proto::CommonInlineUserDefinedDataSource& source) {
  const auto& python = source.python_data_source();
  workersOf(session)->addDataSource(toLower(source.name()), {python.command(), python.python_ver()});
}

std::optional<PythonCode> dataSourceCode(const session::SessionState& session, std::string_view format) {
  // As in Spark, the formats that are built in come first.
  constexpr std::array kOwnFormats{"binaryfile", "csv",     "delta", "iceberg",
                                   "json",       "parquet", "rate",  "text"};
  const std::string name = toLower(format);
  if (!session.userFunctions.host || std::ranges::count(kOwnFormats, name) > 0) return std::nullopt;
  return workersOf(session)->findDataSource(name);
}

Questioner questionerOfSource(std::shared_ptr<WorkerPool> pool, std::string_view name) {
  return {std::move(pool), fmt::format("The Python data source {}", name), "PYTHON_DATA_SOURCE_ERROR"_class};
}

nlohmann::json optionsForWorker(const SourceOptions& options) {
  nlohmann::json described = nlohmann::json::object();
  for (const auto& [key, value] : options) described[key] = value;
  return described;
}

nlohmann::json askIn(session::SessionState& session, Questioner& questioner, std::string_view what,
                     nlohmann::json question, const PythonCode& code) {
  const dialect::FunctionContext context = session.functions();
  return questioner.ask(what, std::move(question), code, dialect::batchCallIn(context, {}).settings,
                        context.checkInterrupt);
}

std::optional<DataSource> DataSource::toRead(session::SessionState& session,
                                             const proto::Read::DataSource& read) {
  const std::optional<PythonCode> code = dataSourceCode(session, read.format());
  if (!code) return std::nullopt;
  nlohmann::json options = optionsForWorker(read.options());
  const std::vector<std::string> paths(read.paths().begin(), read.paths().end());
  if (paths.size() == 1) options["path"] = paths[0];
  if (paths.size() > 1) options["paths"] = nlohmann::json(paths).dump();
  const std::optional<std::vector<Field>> given = schemaOf(read);
  Questioner questioner = questionerOfSource(workersOf(session), read.format());
  const nlohmann::json answer =
      askIn(session, questioner, "create", {{"options", options}, {"has_schema", given.has_value()}}, *code);
  const Type schema = given                          ? Type::structOf(*given)
                      : answer["schema"].is_string() ? parseSchema(answer["schema"].get<std::string>())
                                                     : Type{};
  if (!schema.is(TypeKind::kStruct)) {
    fail("INVALID_SCHEMA.NON_STRUCT_TYPE"_class, "The schema of the data source {} must be a struct, not {}",
         read.format(), sqlTypeName(schema));
  }
  return DataSource{read.format(), schema, {{"source", answer["source"]}, {"schema", typeForWorker(schema)}}};
}

SourceReader::SourceReader(const session::SessionState& session, DataSource source, nlohmann::json parts)
    : PythonFunction(session, source.name, kReaderEvalType, {}, source.schema),
      source(std::move(source)),
      workers_(workersOf(session)),
      parts_(std::move(parts)) {
  deterministic = false;
}

std::unique_ptr<dialect::BatchRun> SourceReader::start(const dialect::BatchCall& call,
                                                       const dialect::BatchSetting& setting) const {
  const nlohmann::json parts =
      parts_.is_null() ? questionerOfSource(workers_, name)
                             .ask("partitions", source.facts, {}, call.settings, setting.checkInterrupt)
                       : parts_;
  return startNumberedRun(call, termsOf(call, setting, parts), parts.at("count").get<int64_t>());
}

dialect::PlanPtr rowsOfReader(std::shared_ptr<const SourceReader> reader,
                              const dialect::FunctionContext& context, std::vector<dialect::Column> columns) {
  if (columns.empty()) columns = dialect::resultColumns(*reader);
  dialect::BatchCall call = dialect::batchCallIn(context, dialect::BatchCall::Form::kTable);
  call.members = {{std::move(reader), {""}}};
  const dialect::ExprPtr number = dialect::literal(Value::ofInt(0), Type::of(TypeKind::kLong));
  return dialect::mapRows(dialect::oneRow(), std::move(call),
                          {.arguments = {number}, .results = std::move(columns)});
}

std::optional<Frame> planPythonRead(const Planner& planner, const proto::Read& read) {
  session::SessionState& session = planner.context.session;
  std::optional<DataSource> source = DataSource::toRead(session, read.data_source());
  if (!source) return std::nullopt;
  return frameOf(
      rowsOfReader(std::make_shared<const SourceReader>(session, std::move(*source)), session.functions()));
}

}  // namespace sandur::connect
