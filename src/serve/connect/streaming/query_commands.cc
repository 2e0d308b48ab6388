#include "serve/connect/streaming/query_commands.h"

#include "base/utf8.h"
#include "serve/connect/operation.h"

namespace sandur::connect {
namespace {

constexpr std::string_view kStreamException = "org.apache.spark.sql.streaming.StreamingQueryException";

void throwIfFailed(const session::streaming::Query& query) {
  if (const std::optional<Error> failure = query.status().failure) throw Error(*failure);
}

}  // namespace

session::streaming::Query::GivesUp givingUp(std::function<bool()> isCancelled,
                                            std::optional<int64_t> millis) {
  return [isCancelled = std::move(isCancelled), millis, start = Clock::now()] {
    if (isCancelled()) fail(ErrorCode::kCancelled, "the wait for the stream was cancelled");
    return millis && (Clock::now() - start) / std::chrono::milliseconds(1) >= *millis;
  };
}

void describeRun(const session::streaming::QueryNames& names, proto::StreamingQueryInstanceId& id) {
  id.set_id(names.id);
  id.set_run_id(names.runId);
}

void runQueryCommand(session::streaming::Query& query, const proto::StreamingQueryCommand& command,
                     bool isOwn, const std::function<bool()>& isCancelled,
                     proto::StreamingQueryCommandResult& result) {
  using Command = proto::StreamingQueryCommand;
  describeRun(query.names(), *result.mutable_query_id());
  const session::streaming::Query::Status status = query.status();
  switch (command.command_case()) {
    case Command::kStatus:
      result.mutable_status()->set_status_message(replaceInvalidUtf8(status.message));
      result.mutable_status()->set_is_data_available(status.isDataAvailable);
      result.mutable_status()->set_is_trigger_active(status.isTriggerActive);
      return result.mutable_status()->set_is_active(status.isActive);
    case Command::kLastProgress:
    case Command::kRecentProgress: {
      std::vector<std::string> reports = query.recentProgress();
      if (command.has_last_progress() && !reports.empty()) reports.erase(reports.begin(), reports.end() - 1);
      result.mutable_recent_progress()->mutable_recent_progress_json()->Add(reports.begin(), reports.end());
      return;
    }
    case Command::kStop:
      query.stop();
      if (!isOwn) query.awaitEnd(givingUp(isCancelled));
      return;
    case Command::kProcessAllAvailable:
      if (isOwn) fail(ErrorCode::kInvalidArgument, "A foreachBatch cannot wait for its own stream");
      query.awaitAllAvailable(givingUp(isCancelled));
      return throwIfFailed(query);
    case Command::kAwaitTermination: {
      if (isOwn) fail(ErrorCode::kInvalidArgument, "A foreachBatch cannot wait for its own stream");
      const auto& wait = command.await_termination();
      result.mutable_await_termination()->set_terminated(query.awaitEnd(
          givingUp(isCancelled, wait.has_timeout_ms() ? std::optional(wait.timeout_ms()) : std::nullopt)));
      return throwIfFailed(query);
    }
    case Command::kException:
      if (!status.failure) return;
      result.mutable_exception()->set_exception_message(
          fmt::format("{}: {}", kStreamException, replaceInvalidUtf8(status.failure->what())));
      return result.mutable_exception()->set_error_class(std::string(status.failure->errorClass()));
    case Command::kExplain:
      return result.mutable_explain()->set_result("A stream, which is planned anew for each batch");
    default: failUnsupported(command, command.command_case());
  }
}

}  // namespace sandur::connect
