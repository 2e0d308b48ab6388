#include "report/html/report.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "report/html/protocol.h"
#include "report/html/tables.h"
#include "report/html/template.h"
#include "session/statement_context.h"
#include "storage/location.h"

namespace sandur::report {
namespace {

// Object stores charge for each request.
constexpr int kLocalPollMillis = 1000;
constexpr int kRemotePollMillis = 10000;
constexpr int kSaveAttempts = 5;

std::string pageOf(const Json& report) {
  return fmt::format("{}{}{}", kPageStart, serialize(report), kPageEnd);
}

Json failure(const std::string& message) { return {{"error", message}}; }

// A query that fails leaves the others their answers.
Json answerAll(semantic::QueryRunner& runner, const semantic::Model& model, const Json& request) {
  const Json asOf = request.value("asOf", Json());
  Json answers = Json::array();
  for (const Json& asked : request.at("queries").get_ref<const Json::array_t&>()) {
    try {
      semantic::ModelQuery query = parseQuery(asked);
      if (!asOf.is_null()) query.asOfMillis = asOf.get<int64_t>();
      answers.push_back(answer(runner, model, std::move(query)));
    } catch (const Error& error) {
      answers.push_back(failure(error.what()));
    }
  }
  return answers;
}

Json withAnswers(semantic::QueryRunner& runner, const semantic::Model& model,
                 const semantic::OnStep& onStep) {
  Json report = describeModel(model);
  size_t done = 0;
  size_t visuals = 0;
  for (const semantic::Page& page : model.pages) visuals += page.visuals.size();
  for (size_t p = 0; p < model.pages.size(); ++p) {
    const semantic::Page& page = model.pages[p];
    for (size_t v = 0; v < page.visuals.size(); ++v) {
      onStep(done++, visuals);
      try {
        report["pages"][p]["visuals"][v]["answer"] = answer(runner, model, page.visuals[v].query);
      } catch (const Error& error) {
        failReworded(error, "visual '{}' of page '{}': {}", page.visuals[v].title, page.title, error.what());
      }
    }
  }
  return report;
}

}  // namespace

Report::Report(Session& session, semantic::Model model)
    : session_(session.state()), model_(std::move(model)), runner_(session_) {}

std::string Report::savedPage(const semantic::OnStep& onStep) {
  const std::scoped_lock lock(turn_);
  // The page names the versions that it shows, so all its visuals must have read those.
  for (int attempt = 0; attempt < kSaveAttempts; ++attempt) {
    const Json versions = latestVersions(session_, model_);
    Json report = withAnswers(runner_, model_, onStep);
    if (latestVersions(session_, model_) != versions) continue;
    report["saved"] = {{"millis", nowMillis()}, {"versions", versions}};
    return pageOf(report);
  }
  fail(ErrorCode::kConflict,
       "the tables changed during each of {} attempts to save the report; try again between commits",
       kSaveAttempts);
}

std::string Report::livePage() const {
  const bool local = std::ranges::all_of(model_.datasets, [&](const semantic::Dataset& dataset) {
    return storage::isLocal(session_.locate(dataset.source));
  });
  Json report = describeModel(model_);
  report["pollMillis"] = local ? kLocalPollMillis : kRemotePollMillis;
  return pageOf(report);
}

std::string Report::call(const std::string& name, const std::string& request) {
  const auto reply = [&](const Json& asked) -> Json {
    if (name == "query") return answerAll(runner_, model_, asked);
    if (name == "stamp") return serialize(latestVersions(session_, model_));
    if (name == "versions") return recentVersions(session_, model_);
    if (name == "tables") return tableNames(session_);
    if (name == "table") return tableDetails(session_, asked.at("name"));
    return failure("the report has no call named " + name);
  };
  const auto shallow = [](int depth, Json::parse_event_t, const Json&) {
    constexpr int kDeepest = 16;
    if (depth > kDeepest) fail(ErrorCode::kLimit, "the request is nested too deeply");
    return true;
  };
  try {
    const Json asked = Json::parse(request, shallow);
    const std::scoped_lock lock(turn_);
    const session::StatementContext statement(session_);
    return serialize(reply(asked));
  } catch (const Json::exception& error) {
    return serialize(failure(fmt::format("the request is not one that the page sends: {}", error.what())));
  } catch (const std::exception& error) {
    return serialize(failure(error.what()));
  }
}

}  // namespace sandur::report
