#include "report/html/tables.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "semantic/tables.h"
#include "session/names/table_reading.h"
#include "session/names/tables_folder.h"

namespace sandur::report {
namespace {

constexpr int64_t kRecentCommits = 100;
constexpr int kPreviewRows = 20;

TablePtr tableAt(session::SessionState& session, const std::string& location) {
  const std::string folder = session.locate(location);
  const auto meant = session::findDeltaTableMeantBy(session, folder);
  return semantic::deltaTableAt(session, meant ? meant->folder : folder);
}

Json describeVersion(const semantic::Dataset& dataset, const CommitRecord& entry) {
  return {{"dataset", dataset.name}, {"version", entry.version}, {"millis", entry.timestampMillis}};
}

bool isCounted(const semantic::Model& model, const semantic::Dataset& dataset) {
  return std::ranges::any_of(model.metrics, [&](const semantic::Metric& metric) {
    return std::ranges::count(metric.aggregates, dataset.name, &semantic::Aggregate::dataset) > 0;
  });
}

// No SQL text is involved, in which a name such as ${x} would be a variable.
Json preview(Session::State& session, const TableRead& read) {
  const dialect::PlanPtr all = session::planOf(session, read);
  Result result = session::resultOf(session.shared_from_this(), dialect::limit(all, kPreviewRows));
  Json rows = Json::array();
  for (std::vector<std::optional<std::string>> row; result.next(row);) {
    Json& cells = rows.emplace_back(Json::array());
    for (const auto& cell : row) cells.push_back(cell ? Json(*cell) : Json());
  }
  return rows;
}

}  // namespace

Json latestVersions(session::SessionState& session, const semantic::Model& model) {
  Json versions = Json::array();
  for (const semantic::Dataset& dataset : model.datasets) {
    try {
      for (const auto& entry : tableAt(session, dataset.source)->history(1))
        versions.push_back(describeVersion(dataset, entry));
    } catch (const Error& error) {
      versions.push_back({{"dataset", dataset.name}, {"error", error.what()}});
    }
  }
  return versions;
}

Json recentVersions(session::SessionState& session, const semantic::Model& model) {
  Json::array_t versions;
  int64_t firstCounted = std::numeric_limits<int64_t>::max();
  for (const semantic::Dataset& dataset : model.datasets) {
    const TablePtr table = tableAt(session, dataset.source);
    if (!table->idOf({})) continue;
    for (const CommitRecord& entry : table->history(kRecentCommits)) {
      versions.push_back(describeVersion(dataset, entry));
      if (model.metrics.empty() || isCounted(model, dataset))
        firstCounted = std::min(firstCounted, entry.timestampMillis);
    }
  }
  std::erase_if(versions,
                [&](const Json& version) { return version.at("millis").get<int64_t>() < firstCounted; });
  return versions;
}

Json tableNames(session::SessionState& session) {
  Json names = Json::array();
  for (const auto& [name, source] : semantic::listSources(session)) names.push_back(name);
  return names;
}

Json tableDetails(Session::State& session, const std::string& name) {
  const Properties sources = semantic::listSources(session);
  if (!sources.contains(name)) fail(ErrorCode::kNotFound, "the lakehouse has no table {} in Tables/", name);
  const TablePtr table = tableAt(session, sources.at(name));

  Json columns = Json::array();
  const TableRead read = table->read({});
  for (const Field& field : table->schema().fields) {
    columns.push_back({{"name", field.name},
                       {"type", sqlTypeName(field.type)},
                       {"numeric", field.type.isNumeric()},
                       {"comment", field.doc}});
  }
  Json history = Json::array();
  for (const CommitRecord& entry : table->history(kRecentCommits)) {
    history.push_back({{"version", entry.version},
                       {"millis", entry.timestampMillis},
                       {"operation", entry.operation},
                       {"snapshot", entry.sourceVersion ? std::to_string(*entry.sourceVersion) : ""}});
  }
  return {{"columns", columns}, {"preview", preview(session, read)}, {"history", history}};
}

}  // namespace sandur::report
