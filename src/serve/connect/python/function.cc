#include "serve/connect/python/function.h"

#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/ipc/writer.h>

#include <algorithm>
#include <array>
#include <limits>

#include "serve/connect/plan/arrow_status.h"
#include "serve/connect/plan/types.h"
#include "serve/connect/python/runs.h"
#include "sql/parser.h"

namespace sandur::connect {

// One of PySpark's PythonEvalType. The words are the worker's.
struct EvalType {
  int number = 0;
  dialect::FunctionKind kind = dialect::FunctionKind::kScalar;
  std::string_view values;  // what it takes and gives: pickled, coerced (useArrow), pandas or arrow
  bool iterates = false;    // whether it gets an iterator, or keeps state from row to row
  std::string_view role = "udf";
};

namespace {

const EvalType& evalTypeOf(int number) {
  using enum dialect::FunctionKind;
  static constexpr auto kEvalTypes = std::to_array<EvalType>({
      {100, kScalar, "pickled"},
      {101, kScalar, "coerced"},
      {200, kScalar, "pandas"},
      {204, kScalar, "pandas", true},
      {250, kScalar, "arrow"},
      {251, kScalar, "arrow", true},
      {202, kAggregate, "pandas"},
      {217, kAggregate, "pandas", true},
      {252, kAggregate, "arrow"},
      {254, kAggregate, "arrow", true},
      {201, kGenerator, "pandas"},  // applyInPandas
      {216, kGenerator, "pandas", true},
      {209, kGenerator, "arrow"},  // applyInArrow
      {215, kGenerator, "arrow", true},
      {205, kGenerator, "pandas", true},  // mapInPandas
      {207, kGenerator, "arrow", true},
      {206, kGenerator, "pandas", false, "cogroup"},
      {210, kGenerator, "arrow", false, "cogroup"},
      {208, kGenerator, "pandas", true, "group state"},
      {211, kGenerator, "pandas", true, "processor"},
      {212, kGenerator, "pandas", true, "processor"},  // with an initial state
      {213, kGenerator, "coerced", true, "processor"},
      {214, kGenerator, "coerced", true, "processor"},
      {300, kGenerator, "pickled", true, "udtf"},
      {301, kGenerator, "coerced", true, "udtf"},
      {302, kGenerator, "arrow", true, "udtf"},
      {kReaderEvalType, kGenerator, "arrow", false, "reader"},
      {kWriterEvalType, kGenerator, "arrow", true, "writer"},
      {kForeachEvalType, kGenerator, "pickled", true, "foreach"},
  });
  const auto* found = std::ranges::find(kEvalTypes, number, &EvalType::number);
  if (found == kEvalTypes.end())
    fail(ErrorCode::kUnsupported, "A Python function of the evaluation type {} is not supported", number);
  return *found;
}

// Nothing holds a function to its word.
Type withNullsAllowed(Type type) {
  for (Field& field : type.fields) {
    field.required &= type.is(TypeKind::kMap) && &field == type.fields.data();
    field.type = withNullsAllowed(field.type);
  }
  return type;
}

bool holdsCharType(const proto::DataType& type) {
  if (type.has_array()) return holdsCharType(type.array().element_type());
  if (type.has_map()) return holdsCharType(type.map().key_type()) || holdsCharType(type.map().value_type());
  const auto inField = [](const auto& field) { return holdsCharType(field.data_type()); };
  return type.has_char_() || type.has_var_char() || std::ranges::any_of(type.struct_().fields(), inField);
}

int64_t batchRowsOf(const dialect::BatchCall& call) {
  const int64_t rows = integerProperty(call.settings, "spark.sql.execution.arrow.maxRecordsPerBatch", 10'000);
  return rows <= 0 || rows > std::numeric_limits<int32_t>::max() ? std::numeric_limits<int32_t>::max() : rows;
}

std::string profilerOf(const Properties& settings) {
  return toLower(propertyOr(settings, "spark.sql.pyspark.udf.profiler", ""));
}

nlohmann::json stateForWorker(const std::optional<dialect::BatchCall::State>& state) {
  constexpr std::array kClocks{"none", "processing", "event"};
  if (!state) return nullptr;
  return {{"clock", kClocks.at(static_cast<size_t>(state->clock))},
          {"now", state->nowMillis},
          {"watermark", state->watermarkMillis ? nlohmann::json(*state->watermarkMillis) : nlohmann::json()}};
}

sql::ExprPtr expressionOfAnalysis(const nlohmann::json& text, const dialect::FunctionContext& context) {
  sql::ExprPtr expr = sql::parseExpression(text.get<std::string>(), context.modes);
  if (expr->kind != sql::Expr::Kind::kAlias) return expr;
  fail("UDTF_INVALID_ALIAS_IN_REQUESTED_ORDERING_STRING_FROM_ANALYZE_METHOD"_class,
       "An AnalyzeResult takes expressions without an alias or a direction, not {}", text.get<std::string>());
}

std::shared_ptr<const sql::Window> partitioningOfAnalysis(const nlohmann::json& answer,
                                                          const dialect::FunctionContext& context) {
  auto window = std::make_shared<sql::Window>();
  for (const nlohmann::json& key : answer["partition"])
    window->partitionBy.push_back(expressionOfAnalysis(key, context));
  for (const nlohmann::json& key : answer["order"])
    window->orderBy.push_back(
        {expressionOfAnalysis(key[0], context), key[1].get<bool>(), key[2].get<bool>()});
  const bool single = answer["single"].get<bool>();
  if (single == window->partitionBy.empty()) return window;
  if (!single && window->orderBy.empty()) return nullptr;
  fail("TABLE_VALUED_FUNCTION_REQUIRED_METADATA_INVALID"_class,
       "An AnalyzeResult may have either withSinglePartition or partitionBy, and orderBy only with one of "
       "them");
}

}  // namespace

PythonFunction::PythonFunction(const session::SessionState& session, std::string functionName, int evalType,
                               PythonCode code, const Type& type)
    : pool_(workersOf(session)), evalType_(&evalTypeOf(evalType)), code_(std::move(code)) {
  name = std::move(functionName);
  kind = evalType_->kind;
  takesBatches = evalType_->values == "arrow";
  if (evalType_->role != "udtf" || !type.is(TypeKind::kNull)) declare(type);
}

void PythonFunction::declare(const Type& type) {
  const bool isStruct = type.is(TypeKind::kStruct);
  if (kind == dialect::FunctionKind::kGenerator && !isStruct) {
    fail("INVALID_SCHEMA_TYPE_NON_STRUCT"_class,
         "Invalid return type: {} gives rows, so its type must be a struct, not {}", name, sqlTypeName(type));
  }
  // That is how DataFrame.foreach gives nothing.
  declared_ = kind != dialect::FunctionKind::kGenerator && isStruct && type.fields.empty() ? Type{} : type;
  result = withNullsAllowed(declared_);
}

std::optional<dialect::TableAnalysis> PythonFunction::analyze(
    const std::vector<dialect::ArgumentOutline>& arguments, const dialect::FunctionContext& context) const {
  if (!result.is(TypeKind::kNull)) return std::nullopt;
  nlohmann::json outlines = nlohmann::json::array();
  for (const dialect::ArgumentOutline& argument : arguments) {
    outlines.push_back(
        {{"name", argument.name}, {"type", typeForWorker(argument.type)}, {"table", argument.isTable}});
    if (argument.constant) outlines.back()["value"] = valueForWorker(*argument.constant);
  }
  Questioner questioner(pool_, fmt::format("The analyze method of {}", name),
                        "TABLE_VALUED_FUNCTION_FAILED_TO_ANALYZE_IN_PYTHON"_class);
  const nlohmann::json answer =
      questioner.ask("analyze", {{"arguments", outlines}}, code_, dialect::batchCallIn(context, {}).settings,
                     context.checkInterrupt);
  const auto analyzed = std::make_shared<PythonFunction>(*this);
  analyzed->declare(parseSchema(answer["schema"].get<std::string>()));
  analyzed->details["analysis"] = answer["result"];
  dialect::TableAnalysis analysis{analyzed, partitioningOfAnalysis(answer, context)};
  for (const nlohmann::json& column : answer["select"]) {
    const sql::ExprPtr value = expressionOfAnalysis(column[0], context);
    const std::string alias = column[1].get<std::string>();
    if (alias.empty() && value->kind != sql::Expr::Kind::kName) {
      fail("UDTF_INVALID_REQUESTED_SELECTED_EXPRESSION_FROM_ANALYZE_METHOD_REQUIRES_ALIAS"_class,
           "The SelectedColumn {} is no plain column, so it needs an alias", column[0].get<std::string>());
    }
    analysis.columns.push_back(alias.empty() ? value : sql::makeAlias(value, alias));
  }
  return analysis;
}

bool PythonFunction::sameAs(const BatchFunction& other) const {
  const auto& that = static_cast<const PythonFunction&>(other);
  return this == &that || (name == that.name && evalType_ == that.evalType_ && declared_ == that.declared_ &&
                           deterministic == that.deterministic && code_.command == that.code_.command &&
                           details == that.details && place == that.place);
}

std::unique_ptr<dialect::BatchRun> PythonFunction::start(const dialect::BatchCall& call,
                                                         const dialect::BatchSetting& setting) const {
  const bool rowByRow = evalType_->values == "pickled" || evalType_->values == "coerced";
  return startRun(call, termsOf(call, setting), {batchRowsOf(call), rowByRow});
}

// The definition is as _worker/task.py reads it.
Dispatch::Terms PythonFunction::termsOf(const dialect::BatchCall& call, const dialect::BatchSetting& setting,
                                        const nlohmann::json& moreDetails) const {
  using Form = dialect::BatchCall::Form;
  // A scalar function hears of no end, and a profile of an iterator is only complete at that.
  const bool endsEarly = call.form == Form::kScalar && !profilerOf(call.settings).empty();
  Dispatch::Terms terms{.pool = pool_,
                        .input = checked(arrow::ImportSchema(setting.input)),
                        .output = checked(arrow::ImportSchema(setting.output)),
                        .threads = setting.threads,
                        .checkInterrupt = setting.checkInterrupt,
                        .iterates = evalType_->iterates && call.form < Form::kGroups && !endsEarly,
                        .patience = Patience(call.settings)};
  terms.task = pool_->taskOf(call, [&](PythonTask& task) {
    constexpr std::array kForms{"scalar", "table", "partitions", "groups", "aggregate", "window"};
    std::string rest = checked(arrow::ipc::SerializeSchema(*terms.output))->ToString();
    nlohmann::json header{{"form", kForms.at(static_cast<size_t>(call.form))},
                          {"streams", terms.iterates},
                          {"input_types", nlohmann::json::array()},
                          {"keys", call.keys},
                          {"kept", call.kept},
                          {"outer", call.outer},
                          {"zone", call.timeZone},
                          {"batch_rows", batchRowsOf(call)},
                          {"state", stateForWorker(call.state)},
                          {"schema_bytes", rest.size()}};
    for (const Field& column : call.input) header["input_types"].push_back(typeForWorker(column.type));
    std::vector<std::string> names;
    for (const dialect::BatchCall::Member& member : call.members) {
      const auto& function = static_cast<const PythonFunction&>(*member.function);
      header["members"].push_back(function.describe(call, member));
      names.push_back(function.name);
      rest += function.code_.command;
    }
    header["members"][0]["details"].update(moreDetails);
    task.names = join(names, " or ");
    task.definition = requestLine(std::move(header), *pool_, call.settings) + rest;
  });
  return terms;
}

nlohmann::json PythonFunction::describe(const dialect::BatchCall& call,
                                        const dialect::BatchCall::Member& member) const {
  nlohmann::json described{{"name", name},
                           {"role", evalType_->role},
                           {"values", evalType_->values},
                           {"iterates", evalType_->iterates},
                           {"names", member.arguments},
                           {"tables", member.tables},
                           {"result", typeForWorker(declared_)},
                           {"details", details},
                           {"python", code_.version},
                           {"bytes", code_.command.size()}};
  const std::string profiler = profilerOf(call.settings);
  if (!profiler.empty() && (evalType_->role == "udf" || evalType_->role == "cogroup")) {
    const int64_t number = pool_->profileNumber(place ^ std::hash<std::string>()(code_.command));
    described["details"]["profile"] = nlohmann::json::array({profiler, evalType_->number, number});
  }
  return described;
}

std::shared_ptr<PythonFunction> pythonFunction(const session::SessionState& session,
                                               const proto::CommonInlineUserDefinedFunction& function) {
  if (!function.has_python_udf())
    fail(ErrorCode::kUnsupported, "A function in Java or Scala is not supported");
  const proto::PythonUDF& python = function.python_udf();
  if (holdsCharType(python.output_type())) {
    fail("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING"_class,
         "{} cannot give char or varchar. Please use a different output data type for your UDF or DataFrame, "
         "such as string",
         function.function_name());
  }
  auto made = std::make_shared<PythonFunction>(session, function.function_name(), python.eval_type(),
                                               PythonCode{python.command(), python.python_ver()},
                                               typeOf(python.output_type()));
  made->deterministic = function.deterministic();
  if (!profilerOf(session.settings).empty()) {
    for (const proto::Expression& argument : function.arguments())
      made->place = made->place * 31 + std::hash<std::string>()(argument.SerializeAsString());
  }
  return made;
}

std::shared_ptr<PythonFunction> pythonFunction(const session::SessionState& session,
                                               const proto::CommonInlineUserDefinedTableFunction& function) {
  const proto::PythonUDTF& python = function.python_udtf();
  auto made =
      std::make_shared<PythonFunction>(session, function.function_name(), python.eval_type(),
                                       PythonCode{python.command(), python.python_ver()},
                                       python.has_return_type() ? typeOf(python.return_type()) : Type{});
  made->deterministic = function.deterministic();
  return made;
}

// With two parts, its name is never taken for that of one of Spark's functions.
sql::ExprPtr callOfFunction(dialect::BatchFunctionPtr function, std::vector<sql::ExprPtr> arguments) {
  auto call = sql::newExpr(sql::Expr::Kind::kCall, {}, std::move(arguments), {"python", function->name});
  call->callee = std::move(function);
  return call;
}

sql::ExprPtr callOfRegistered(const session::SessionState& session, std::string_view name,
                              const std::vector<sql::ExprPtr>& arguments) {
  const auto found = session.userFunctions.registered.find(toLower(name));
  return found == session.userFunctions.registered.end() ? nullptr : callOfFunction(found->second, arguments);
}

void reportProfiles(WorkerPool& pool, const std::function<void(proto::ExecutePlanResponse)>& respond) {
  for (std::string& profile : pool.takeProfiles()) {
    proto::ExecutePlanResponse response;
    auto& metrics = *response.add_observed_metrics();
    metrics.set_name("__python_accumulator__");
    metrics.add_values()->set_binary(std::move(profile));
    respond(std::move(response));
  }
}

}  // namespace sandur::connect
