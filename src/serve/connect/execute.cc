#include "serve/connect/execute.h"

#include "dialect/file_relation.h"
#include "serve/connect/delta/delta_connect.h"
#include "serve/connect/plan/arrow_ipc.h"
#include "serve/connect/plan/frame_views.h"
#include "serve/connect/plan/semantics.h"
#include "serve/connect/plan/types.h"
#include "serve/connect/plan/window_order.h"
#include "serve/connect/plan/writes.h"
#include "serve/connect/python/data_sources.h"
#include "serve/connect/streaming/batch_function.h"
#include "session/names/resolver.h"
#include "sql/parser.h"

namespace sandur::connect {
namespace {

// The version whose answers Sandur gives.
constexpr const char* kSparkVersion = "4.1.1";

// Clients before 4.0 send the text and its parameters in the command itself.
proto::Relation relationOf(const proto::SqlCommand& command) {
  if (command.has_input()) return command.input();
  proto::Relation relation;
  relation.mutable_sql()->set_query(command.sql());
  *relation.mutable_sql()->mutable_args() = command.args();
  *relation.mutable_sql()->mutable_pos_args() = command.pos_args();
  return relation;
}

// The rows themselves, or none for a null plan.
proto::Relation relationHolding(session::StatementContext& context, const dialect::PlanPtr& rows) {
  proto::Relation result;
  if (!rows) {
    result.mutable_local_relation()->set_schema(R"({"type":"struct","fields":[]})");
    return result;
  }
  std::vector<proto::Relation> parts;
  writeIpc(context, rows, [&](std::string stream, int64_t /*rows*/) {
    parts.emplace_back().mutable_local_relation()->set_data(std::move(stream));
  });
  result = std::move(parts[0]);
  for (proto::Relation& part : std::span(parts).subspan(1)) {
    proto::Relation both;
    both.mutable_set_op()->set_set_op_type(proto::SetOperation::SET_OP_TYPE_UNION);
    both.mutable_set_op()->set_is_all(true);
    *both.mutable_set_op()->mutable_left_input() = std::move(result);
    *both.mutable_set_op()->mutable_right_input() = std::move(part);
    result = std::move(both);
  }
  return result;
}

// The client sends the result back whenever it wants rows. So a query is only checked here, and any other
// statement runs now and leaves its rows.
proto::Relation runSql(const Planner& planner, proto::Relation relation) {
  session::StatementContext& context = planner.context;
  const proto::SQL& sql =
      relation.has_with_relations() ? relation.with_relations().root().sql() : relation.sql();
  const sql::Statement statement = statementOf(context, sql);
  if (std::holds_alternative<sql::QueryPtr>(statement.node)) {
    planner.plan(relation);
    return relation;
  }
  PassingViews views(context);
  addReferences(planner, relation.with_relations(), views);
  return relationHolding(context, session::execute(context, statement));
}

// PySpark 3.5 knows no checkpoints, and takes the relation as that of a statement.
proto::ExecutePlanResponse makeCheckpoint(const Planner& planner, const proto::CheckpointCommand& command,
                                          bool asStatement) {
  const std::string id = randomUuid();
  planner.state.held.keep(id,
                          checkpointOf(planner.context, planner.plan(command.relation()), command.eager()));
  proto::ExecutePlanResponse response;
  (asStatement ? response.mutable_sql_command_result()->mutable_relation()->mutable_cached_remote_relation()
               : response.mutable_checkpoint_command_result()->mutable_relation())
      ->set_relation_id(id);
  return response;
}

void registerFunction(const Planner& planner, const auto& function, auto registry) {
  session::SessionState& session = planner.context.session;
  (session.userFunctions.*registry)[toLower(function.function_name())] = pythonFunction(session, function);
}

const proto::Relation& rootOf(const proto::Plan& plan) {
  if (!plan.has_root()) failUnsupported(plan, plan.op_type_case());
  return plan.root();
}

std::string planText(session::StatementContext& context, const dialect::PlanPtr& rows) {
  return session::streaming::isStreaming(rows) ? "A stream, which is planned anew for each batch\n"
                                               : context.session.engine.explain(rows);
}

// sandur.spark() shares its standard error with the server. The protocol itself carries no notice.
bool isOwnClient(std::string_view client) { return client.starts_with("sandur "); }

// PySpark 3 sends df["*"] just as it sends "*", but for a session of sandur.spark(), which says so.
bool sendsAmbiguousStars(std::string_view client) {
  const auto has = [&](std::string_view part) { return client.find(part) != std::string_view::npos; };
  return has("spark/3.") && has("python/") && !isOwnClient(client);
}

void suitClient(const Planner& planner, std::string_view client) {
  planner.state.statement.starsAreAmbiguous = sendsAmbiguousStars(client);
  // sandur.spark() tries steps that may fail, and raises at the very call.
  planner.state.statement.placesErrors = !isOwnClient(client);
  planner.context.resolver().onLag =
      isOwnClient(client) ? ReadOptions::OnLag::kNotice : ReadOptions::OnLag::kCatchUp;
}

}  // namespace

void executePlan(const Planner& planner, const proto::ExecutePlanRequest& request,
                 const std::function<void(proto::ExecutePlanResponse)>& respond) {
  suitClient(planner, request.client_type());
  const BatchViews views(planner, request.client_type());
  const proto::Plan& plan = request.plan();
  proto::ExecutePlanResponse response;
  if (!plan.has_command()) {
    const proto::Relation& root = rootOf(plan);
    planner.state.statement.collects = true;
    const bool mayChange = root.has_extension() && !planner.state.cached.has(root);
    const Frame frame = mayChange ? executeExtension(planner, root.extension()) : planner.plan(root);
    describeType(frame.schema(), *response.mutable_schema());
    respond(std::move(response));
    return writeIpc(planner.context, inOrderOfLastWindow(frame.rows()),
                    [&](std::string stream, int64_t rows) {
                      proto::ExecutePlanResponse batch;
                      batch.mutable_arrow_batch()->set_row_count(rows);
                      batch.mutable_arrow_batch()->set_data(std::move(stream));
                      respond(std::move(batch));
                    });
  }
  const proto::Command& command = plan.command();
  switch (command.command_type_case()) {
    case proto::Command::kWriteOperation: return write(planner, command.write_operation());
    case proto::Command::kWriteOperationV2: return write(planner, command.write_operation_v2());
    case proto::Command::kMergeIntoTableCommand:
      return mergeInto(planner, command.merge_into_table_command());
    case proto::Command::kCreateDataframeView: return createView(planner, command.create_dataframe_view());
    case proto::Command::kRegisterFunction:
      return registerFunction(planner, command.register_function(), &dialect::UserFunctions::registered);
    case proto::Command::kRegisterTableFunction:
      return registerFunction(planner, command.register_table_function(),
                              &dialect::UserFunctions::registeredTables);
    case proto::Command::kRegisterDataSource:
      return registerDataSource(planner.context.session, command.register_data_source());
    case proto::Command::kSqlCommand:
      *response.mutable_sql_command_result()->mutable_relation() =
          runSql(planner, relationOf(command.sql_command()));
      return respond(std::move(response));
    case proto::Command::kCheckpointCommand:
      return respond(
          makeCheckpoint(planner, command.checkpoint_command(), isOwnClient(request.client_type())));
    case proto::Command::kRemoveCachedRemoteRelationCommand:
      return planner.state.held.release(
          command.remove_cached_remote_relation_command().relation().relation_id());
    case proto::Command::kExtension:
      if (const dialect::PlanPtr rows = runExtension(planner, command.extension())) {
        *response.mutable_sql_command_result()->mutable_relation() = relationHolding(planner.context, rows);
        respond(std::move(response));
      }
      return;
    default: failUnsupported(command, command.command_type_case());
  }
}

void analyzePlan(const Planner& planner, const proto::AnalyzePlanRequest& request,
                 proto::AnalyzePlanResponse& response) {
  suitClient(planner, request.client_type());
  const BatchViews views(planner, request.client_type());
  using Request = proto::AnalyzePlanRequest;
  switch (request.analyze_case()) {
    case Request::kSchema: {
      const proto::Relation& root = rootOf(request.schema().plan());
      const Frame frame = isOwnClient(request.client_type()) ? planner.outline(root) : planner.plan(root);
      return describeType(frame.schema(), *response.mutable_schema()->mutable_schema());
    }
    case Request::kIsLocal:
      return response.mutable_is_local()->set_is_local(
          rootOf(request.is_local().plan()).has_local_relation());
    case Request::kSameSemantics:
      return response.mutable_same_semantics()->set_result(
          haveSameSemantics(planner, rootOf(request.same_semantics().target_plan()),
                            rootOf(request.same_semantics().other_plan())));
    case Request::kSemanticHash:
      return response.mutable_semantic_hash()->set_result(
          semanticHashOf(planner, rootOf(request.semantic_hash().plan())));
    case Request::kTreeString:
      return response.mutable_tree_string()->set_tree_string(treeString(
          planner.plan(rootOf(request.tree_string().plan())).schema(), request.tree_string().level()));
    case Request::kExplain:
      return response.mutable_explain()->set_explain_string(
          "== Physical Plan ==\n" +
          planText(planner.context, planner.plan(rootOf(request.explain().plan())).rows()));
    case Request::kInputFiles: {
      auto& answer = *response.mutable_input_files();
      for (const std::string& file :
           dialect::inputFilesOf(planner.plan(rootOf(request.input_files().plan())).plan))
        answer.add_files(file);
      return;
    }
    case Request::kDdlParse:
      return describeType(
          parseSchema(request.ddl_parse().ddl_string(), sql::Modes::of(planner.context.session.settings)),
          *response.mutable_ddl_parse()->mutable_parsed());
    case Request::kJsonToDdl:
      return response.mutable_json_to_ddl()->set_ddl_string(
          ddlOfColumns(parseSchema(request.json_to_ddl().json_string())));
    case Request::kSparkVersion: return response.mutable_spark_version()->set_version(kSparkVersion);
    case Request::kIsStreaming:
      return response.mutable_is_streaming()->set_is_streaming(
          session::streaming::isStreaming(planner.plan(rootOf(request.is_streaming().plan())).plan));
    case Request::kPersist:
      response.mutable_persist();
      return planner.cache(request.persist().relation(), request.persist().storage_level());
    case Request::kUnpersist:
      response.mutable_unpersist();
      return planner.state.cached.remove(request.unpersist().relation());
    case Request::kGetStorageLevel:
      *response.mutable_get_storage_level()->mutable_storage_level() =
          planner.state.cached.levelOf(request.get_storage_level().relation());
      return;
    default: failUnsupported(request, request.analyze_case());
  }
}

}  // namespace sandur::connect
