#include "report/html/tables.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "formats/delta/log.h"
#include "semantic/tables.h"
#include "session/delta_tables.h"

namespace sandur::report {
namespace {

constexpr int64_t kRecentCommits = 100;
constexpr int kPreviewRows = 20;

delta::Log logAt(session::Context& context, const std::string& location) {
  const std::string folder = context.locate(location);
  const auto meant = session::findDeltaTableMeantBy(context, folder);
  return {context.store, context.engine.checkpointIo(), meant ? meant->folder : folder};
}

Json describeVersion(const semantic::Dataset& dataset, const delta::HistoryEntry& entry) {
  return {{"dataset", dataset.name}, {"version", entry.version}, {"millis", entry.timestampMillis}};
}

bool isCounted(const semantic::Model& model, const semantic::Dataset& dataset) {
  return std::ranges::any_of(model.metrics, [&](const semantic::Metric& metric) {
    return std::ranges::count(metric.aggregates, dataset.name, &semantic::Aggregate::dataset) > 0;
  });
}

// No SQL text is involved, in which a name such as ${x} would be a variable.
Json preview(Session::State& session, const delta::Log& log) {
  const sql::TableRef latest;
  const dialect::PlanPtr all = session::readDeltaTable(session.context, log, {latest});
  Result result = session::resultOf(session.shared_from_this(), dialect::limit(all, kPreviewRows));
  Json rows = Json::array();
  for (std::vector<std::optional<std::string>> row; result.next(row);) {
    Json& cells = rows.emplace_back(Json::array());
    for (const auto& cell : row) cells.push_back(cell ? Json(*cell) : Json());
  }
  return rows;
}

}  // namespace

Json latestVersions(session::Context& context, const semantic::Model& model) {
  Json versions = Json::array();
  for (const semantic::Dataset& dataset : model.datasets) {
    try {
      for (const auto& entry : logAt(context, dataset.source).history(1))
        versions.push_back(describeVersion(dataset, entry));
    } catch (const Error& error) {
      versions.push_back({{"dataset", dataset.name}, {"error", error.what()}});
    }
  }
  return versions;
}

Json recentVersions(session::Context& context, const semantic::Model& model) {
  Json::array_t versions;
  int64_t firstCounted = std::numeric_limits<int64_t>::max();
  for (const semantic::Dataset& dataset : model.datasets) {
    const delta::Log log = logAt(context, dataset.source);
    if (!log.latestVersion()) continue;
    for (const delta::HistoryEntry& entry : log.history(kRecentCommits)) {
      versions.push_back(describeVersion(dataset, entry));
      if (model.metrics.empty() || isCounted(model, dataset))
        firstCounted = std::min(firstCounted, entry.timestampMillis);
    }
  }
  std::erase_if(versions,
                [&](const Json& version) { return version.at("millis").get<int64_t>() < firstCounted; });
  return versions;
}

Json tableNames(session::Context& context) {
  Json names = Json::array();
  for (const auto& [name, source] : semantic::listSources(context)) names.push_back(name);
  return names;
}

Json tableDetails(Session& session, const std::string& name) {
  session::Context& context = session.state().context;
  const Properties sources = semantic::listSources(context);
  if (!sources.contains(name)) fail(ErrorCode::kNotFound, "the lakehouse has no table {} in Tables/", name);
  const delta::Log log = logAt(context, sources.at(name));

  Json columns = Json::array();
  const delta::TableSchema schema = log.snapshot().readSchema(name);
  for (const Field& field : schema.schema.fields) {
    columns.push_back({{"name", field.name},
                       {"type", sqlTypeName(field.type)},
                       {"numeric", field.type.isNumeric()},
                       {"comment", field.doc}});
  }
  Json history = Json::array();
  for (const delta::HistoryEntry& entry : log.history(kRecentCommits)) {
    history.push_back({{"version", entry.version},
                       {"millis", entry.timestampMillis},
                       {"operation", entry.info.operation},
                       {"snapshot", propertyOr(entry.info.extra, "icebergSnapshotId", "")}});
  }
  return {{"columns", columns}, {"preview", preview(session.state(), log)}, {"history", history}};
}

}  // namespace sandur::report
