#include "serve/connect/service.h"

#include <libdeflate.h>

#include <algorithm>

#include "serve/connect/config.h"
#include "serve/connect/execute.h"
#include "serve/connect/plan/folded_steps.h"

namespace sandur::connect {
namespace {

constexpr size_t kMostArtifactBytes = size_t{1} << 30;

template <typename Request>
Request requestOf(const Call& call) {
  Request request;
  if (!call.read(request)) fail(ErrorCode::kInvalidArgument, "the call has no request");
  unfoldAll(request);
  return request;
}

// A method of one request and one response.
template <typename Request, typename Response, void (*Answer)(Sessions&, const Request&, Response&)>
void unary(Sessions& sessions, const Call& call) {
  const auto request = requestOf<Request>(call);
  Response response;
  response.set_session_id(request.session_id());
  Answer(sessions, request, response);
  call.write(response);
}

void execute(Sessions& sessions, const Call& call) {
  auto request = requestOf<proto::ExecutePlanRequest>(call);
  const bool reattachable = std::ranges::any_of(
      request.request_options(), [](const auto& option) { return option.reattach_options().reattachable(); });
  const auto session = sessions.open(request.session_id());
  const auto operation = session->start(std::move(request), call.ownUrl);
  operation->send("", call.write, call.isGone);
  if (!reattachable) session->release([&](const Operation& other) { return &other == operation.get(); });
}

void reattach(Sessions& sessions, const Call& call) {
  const auto request = requestOf<proto::ReattachExecuteRequest>(call);
  sessions.existing(request.session_id())
      ->find(request.operation_id())
      ->send(request.last_response_id(), call.write, call.isGone);
}

void releaseExecute(Sessions& sessions, const proto::ReleaseExecuteRequest& request,
                    proto::ReleaseExecuteResponse& /*response*/) {
  sessions.existing(request.session_id())->release([&](Operation& operation) {
    if (operation.id != request.operation_id()) return false;
    if (request.has_release_until()) operation.releaseUntil(request.release_until().response_id());
    return request.has_release_all();
  });
}

void interrupt(Sessions& sessions, const proto::InterruptRequest& request,
               proto::InterruptResponse& response) {
  const auto isChosen = [&](const Operation& operation) {
    if (operation.servesListeners) return false;
    if (request.has_operation_id()) return operation.id == request.operation_id();
    return !request.has_operation_tag() || std::ranges::count(operation.tags, request.operation_tag()) > 0;
  };
  for (const std::string& id : sessions.open(request.session_id())->cancel(isChosen))
    response.add_interrupted_ids(id);
}

// This may take long: it reads files for their columns, and runs a query for the values of a pivot.
void analyze(Sessions& sessions, const Call& call) {
  const auto request = requestOf<proto::AnalyzePlanRequest>(call);
  proto::AnalyzePlanResponse response;
  response.set_session_id(request.session_id());
  sessions.open(request.session_id())
      ->runWatched([&](const Planner& planner) { analyzePlan(planner, request, response); }, call.isGone);
  call.write(response);
}

void config(Sessions& sessions, const proto::ConfigRequest& request, proto::ConfigResponse& response) {
  const auto session = sessions.open(request.session_id());
  const auto& operation = request.operation();
  if (!operation.has_set() && !operation.has_unset())
    return readSettings(session->shownSettings(), operation, response);
  session->run([&](const Planner& planner) { changeSettings(planner.context, operation); });
}

void errorDetails(Sessions& sessions, const proto::FetchErrorDetailsRequest& request,
                  proto::FetchErrorDetailsResponse& response) {
  sessions.errors.fetch(request.error_id(), response);
}

void releaseSession(Sessions& sessions, const proto::ReleaseSessionRequest& request,
                    proto::ReleaseSessionResponse& /*response*/) {
  sessions.close(request.session_id());
}

void artifactStatus(Sessions& sessions, const proto::ArtifactStatusesRequest& request,
                    proto::ArtifactStatusesResponse& response) {
  const auto session = sessions.open(request.session_id());
  for (const std::string& name : request.names())
    (*response.mutable_statuses())[name].set_exists(session->hasArtifact(name));
}

void addArtifacts(Sessions& sessions, const Call& call) {
  proto::AddArtifactsResponse response;
  std::string name;
  std::string bytes;
  const auto begin = [&](const std::string& newName) {
    if (!newName.starts_with("cache/") && !Artifacts::takes(newName))
      fail(ErrorCode::kUnsupported, "Adding {} is not supported; add Python modules, files or archives",
           newName);
    name = newName;
    bytes.clear();
  };
  const auto add = [&](const proto::AddArtifactsRequest::ArtifactChunk& chunk, size_t total) {
    if (libdeflate_crc32(0, chunk.data().data(), chunk.data().size()) != chunk.crc())
      fail(ErrorCode::kCorrupt, "the data of {} arrived damaged", name);
    if (total > kMostArtifactBytes || bytes.size() + chunk.data().size() > total)
      fail(ErrorCode::kLimit, "local data may have 1 GiB; import a file instead");
    bytes += chunk.data();
    if (bytes.size() < total) return;
    sessions.open(response.session_id())->addArtifact(name, std::exchange(bytes, {}));
    auto& summary = *response.add_artifacts();
    summary.set_name(name);
    summary.set_is_crc_successful(true);
  };
  size_t total = 0;
  for (proto::AddArtifactsRequest request; call.read(request);) {
    response.set_session_id(request.session_id());
    for (const auto& artifact : request.batch().artifacts()) {
      begin(artifact.name());
      add(artifact.data(), artifact.data().data().size());
    }
    if (request.has_begin_chunk()) {
      begin(request.begin_chunk().name());
      total = request.begin_chunk().total_bytes();
      add(request.begin_chunk().initial_chunk(), total);
    }
    if (request.has_chunk()) add(request.chunk(), total);
  }
  call.write(response);
}

}  // namespace

const std::map<std::string, void (*)(Sessions&, const Call&)>& serviceMethods() {
  using namespace proto;
  static const std::map<std::string, void (*)(Sessions&, const Call&)> kMethods{
      {"ExecutePlan", execute},
      {"ReattachExecute", reattach},
      {"AddArtifacts", addArtifacts},
      {"ReleaseExecute", unary<ReleaseExecuteRequest, ReleaseExecuteResponse, releaseExecute>},
      {"Interrupt", unary<InterruptRequest, InterruptResponse, interrupt>},
      {"AnalyzePlan", analyze},
      {"Config", unary<ConfigRequest, ConfigResponse, config>},
      {"FetchErrorDetails", unary<FetchErrorDetailsRequest, FetchErrorDetailsResponse, errorDetails>},
      {"ReleaseSession", unary<ReleaseSessionRequest, ReleaseSessionResponse, releaseSession>},
      {"ArtifactStatus", unary<ArtifactStatusesRequest, ArtifactStatusesResponse, artifactStatus>},
  };
  return kMethods;
}

}  // namespace sandur::connect
