#include "serve/connect/streaming/streams.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/percent.h"
#include "serve/connect/python/worker_pool.h"
#include "serve/connect/streaming/query_commands.h"
#include "serve/connect/streaming/stream_start.h"

namespace sandur::connect {
namespace {

constexpr size_t kMostActiveStreams = 100;
constexpr size_t kMostEndedStreams = 1000;
// A notebook may read what a stream writes in its very next cell, which in Fabric comes seconds later.
constexpr int64_t kMillisForFirstBatch = 5'000;

}  // namespace

struct Streams::Run {
  Run(std::unique_ptr<session::SessionState> session, StreamStart start, std::string name)
      : function(std::move(start.function)),
        query(std::move(session), std::move(start.request), std::move(name), start.trigger) {}

  bool isActive() const { return query.status().isActive; }

  const std::shared_ptr<BatchFunction> function;  // or null
  session::streaming::Query query;
  const std::string startEvent = session::streaming::startEventOf(query.names());
  std::atomic<bool> isForgotten = false;  // by resetTerminated
};

bool isStreamCommand(const proto::Command& command) {
  return command.has_write_stream_operation_start() || command.has_streaming_query_command() ||
         command.has_streaming_query_manager_command() ||
         command.has_streaming_query_listener_bus_command() ||
         command.extension().type_url() == kNextBatchCommand;
}

void Streams::execute(const proto::ExecutePlanRequest& request, const std::string& ownUrl,
                      const IsCancelled& isCancelled,
                      const std::function<void(proto::ExecutePlanResponse)>& respond) {
  const proto::Command& command = request.plan().command();
  proto::ExecutePlanResponse response;
  if (command.has_streaming_query_listener_bus_command()) {
    if (!command.streaming_query_listener_bus_command().add_listener_bus_listener())
      return listeners_.close();
    return listeners_.serve(respond, [&] {
      if (isCancelled() || closed_) fail(ErrorCode::kCancelled, "the listeners of streams were cancelled");
    });
  }
  if (command.has_write_stream_operation_start()) {
    const RunPtr run = start(request, ownUrl, isCancelled);
    auto& result = *response.mutable_write_stream_operation_start_result();
    describeRun(run->query.names(), *result.mutable_query_id());
    result.set_name(run->query.names().name);
    if (listeners_.isServed()) result.set_query_started_event_json(run->startEvent);
  } else if (command.has_streaming_query_command()) {
    const std::string& runId = command.streaming_query_command().query_id().run_id();
    runQueryCommand(find(runId)->query, command.streaming_query_command(),
                    batchRunOf(request.client_type()) == runId, isCancelled,
                    *response.mutable_streaming_query_command_result());
  } else if (command.has_streaming_query_manager_command()) {
    manage(command.streaming_query_manager_command(), isCancelled,
           *response.mutable_streaming_query_manager_command_result());
  } else {
    nextBatch(command.extension().value(), isCancelled, response);
  }
  respond(std::move(response));
}

void Streams::close() {
  const std::scoped_lock starting(starting_);
  closed_ = true;
  for (const RunPtr& run : runs()) {
    run->query.stop();
    if (run->function) run->function->close();
  }
  for (const RunPtr& run : runs()) run->query.awaitEnd([] { return false; });
  listeners_.close();
}

Streams::RunPtr Streams::start(const proto::ExecutePlanRequest& request, const std::string& ownUrl,
                               const IsCancelled& isCancelled) {
  const proto::WriteStreamOperationStart& asked = request.plan().command().write_stream_operation_start();
  const std::string& name = asked.query_name();
  std::unique_lock starting(starting_);
  std::vector<RunPtr> active = runs();
  std::erase_if(active, [](const RunPtr& run) { return !run->isActive(); });
  if (closed_)
    fail(ErrorCode::kExpired, "INVALID_HANDLE.SESSION_CLOSED"_class,
         "the session has ended; start a new one");
  if (active.size() >= kMostActiveStreams)
    fail(ErrorCode::kLimit, "A session may run {} streams at once", kMostActiveStreams);
  if (!name.empty() &&
      std::ranges::any_of(active, [&](const RunPtr& run) { return run->query.names().name == name; })) {
    fail(ErrorCode::kInvalidArgument,
         "Cannot start query with name {} as a query with that name is already active in this SparkSession",
         name);
  }

  StreamStart start;
  std::unique_ptr<session::SessionState> beside;
  inTurn_([&](const Planner& planner) {
    const BatchViews views(planner, request.client_type());
    start = streamStartOf(planner, asked, inTurn_);
    beside = session::streaming::sessionBeside(planner.context.session, options_);
  });
  // sandur.spark() keeps its function, and sends none.
  const bool hasCode = !asked.foreach_batch().python_function().command().empty();
  if (hasCode) workersOf(*beside);
  const auto worker = hasCode ? std::make_shared<const BatchWorker>() : nullptr;
  const auto memory = start.memory;
  const bool goesOn = start.trigger.kind == session::streaming::Trigger::Kind::kInterval;
  auto run = std::make_shared<Run>(std::move(beside), std::move(start), name);
  const session::streaming::QueryNames& names = run->query.names();
  // As in Spark, a cell that is run again takes the place of its earlier run.
  for (const RunPtr& earlier : active) {
    if (earlier->query.names().id != names.id) continue;
    earlier->query.stop();
    earlier->query.awaitEnd(givingUp(isCancelled));
  }
  inTurn_([&](const Planner& planner) {
    session::Views& views = planner.context.session.views;
    const session::RowPlanner rows = [memory](session::StatementContext& /*user*/) { return memory->rows(); };
    if (memory) views[toLower(name)] = {.name = name, .rows = rows};
    if (run->function) planner.state.batchViews[names.runId] = views;
  });
  if (worker) run->function->watch(worker);
  add(run);
  run->query.start(std::bind_front(&ListenerBus::post, &listeners_));
  if (worker)
    worker->serve(fmt::format("{};session_id={}", ownUrl, percentEncode(request.session_id(), "-")),
                  names.runId, asked.foreach_batch().python_function());
  starting.unlock();
  // A listener hears of the start from the answer, and should do so before it hears of a batch.
  if (goesOn && !run->function && !listeners_.isServed())
    run->query.awaitFirstTrigger(givingUp(isCancelled, kMillisForFirstBatch));
  return run;
}

void Streams::add(const RunPtr& run) {
  const std::scoped_lock lock(mutex_);
  runs_.push_back(run);
  const auto ended = std::ranges::find_if(runs_, [](const RunPtr& other) { return !other->isActive(); });
  if (runs_.size() > kMostEndedStreams + kMostActiveStreams && ended != runs_.end()) runs_.erase(ended);
}

std::vector<Streams::RunPtr> Streams::runs() {
  const std::scoped_lock lock(mutex_);
  return runs_;
}

Streams::RunPtr Streams::find(const std::string& runId) {
  for (const RunPtr& run : runs()) {
    if (run->query.names().runId == runId) return run;
  }
  fail(ErrorCode::kInvalidArgument, "This session has no stream whose runId is {}", runId);
}

void Streams::manage(const proto::StreamingQueryManagerCommand& command, const IsCancelled& isCancelled,
                     proto::StreamingQueryManagerCommandResult& result) {
  using Command = proto::StreamingQueryManagerCommand;
  const auto describe = [](const Run& run, auto& instance) {
    describeRun(run.query.names(), *instance.mutable_id());
    if (!run.query.names().name.empty()) instance.set_name(run.query.names().name);
  };
  switch (command.command_case()) {
    case Command::kActive:
      for (const RunPtr& run : runs()) {
        if (run->isActive()) describe(*run, *result.mutable_active()->add_active_queries());
      }
      return;
    case Command::kGetQuery:
      for (const RunPtr& run : runs()) {
        if (run->isActive() && run->query.names().id == command.get_query())
          describe(*run, *result.mutable_query());
      }
      return;
    case Command::kAwaitAnyTermination: {
      const auto& wait = command.await_any_termination();
      return result.mutable_await_any_termination()->set_terminated(awaitAnyEnd(
          givingUp(isCancelled, wait.has_timeout_ms() ? std::optional(wait.timeout_ms()) : std::nullopt)));
    }
    case Command::kResetTerminated:
      for (const RunPtr& run : runs()) run->isForgotten = !run->isActive();
      return result.set_reset_terminated(true);
    default: failUnsupported(command, command.command_case());
  }
}

// Throws the failure of a stream that has ended, if one has failed.
bool Streams::awaitAnyEnd(const std::function<bool()>& givesUp) {
  constexpr std::chrono::milliseconds kEndCheck{20};
  for (;; std::this_thread::sleep_for(kEndCheck)) {
    bool ended = closed_;
    for (const RunPtr& run : runs()) {
      const session::streaming::Query::Status status = run->query.status();
      if (run->isForgotten || status.isActive) continue;
      if (status.failure) throw Error(*status.failure);
      ended = true;
    }
    if (ended || givesUp()) return ended;
  }
}

// The answer is the relation of the batch, whose id ends in its number, or nothing once the stream has ended.
void Streams::nextBatch(const std::string& json, const IsCancelled& isCancelled,
                        proto::ExecutePlanResponse& response) {
  const JsonDocument document(json);
  const JsonValue asked = document.root();
  const std::string runId(asked.at("run").asString());
  const RunPtr run = find(runId);
  if (!run->function)
    fail(ErrorCode::kInvalidArgument, "The stream of the run {} has no foreachBatch", runId);
  const auto idOf = [&](int64_t number) { return fmt::format("{}/{}", runId, number); };
  if (const std::optional<int64_t> done = asked.findLong("batch")) {
    run->function->answer(*done, asked["error"].content());
    inTurn_([&](const Planner& planner) { planner.state.held.release(idOf(*done)); });
  }
  const std::optional<BatchFunction::Offer> offer = run->function->next(givingUp(isCancelled));
  inTurn_([&](const Planner& planner) {
    if (!offer) {
      planner.state.batchViews.erase(runId);
      return;
    }
    Frame frame = frameOf(dialect::scan(offer->rows));
    frame.plan = nullptr;
    planner.state.held.keep(idOf(offer->number),
                            Checkpoint{std::move(frame), offer->rows, &planner.context.session});
    response.mutable_sql_command_result()
        ->mutable_relation()
        ->mutable_cached_remote_relation()
        ->set_relation_id(idOf(offer->number));
  });
}

}  // namespace sandur::connect
