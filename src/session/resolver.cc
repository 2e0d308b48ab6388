#include "session/resolver.h"

#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "formats/iceberg/catalog/table_folder.h"
#include "session/delta_tables.h"
#include "session/files/reader.h"
#include "session/shortcut_actions.h"
#include "session/time_travel.h"
#include "session/writable_table.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

constexpr size_t kMaxViewDepth = 100;

bool beginsWithFormat(const sql::Name& name) {
  const std::string format = toLower(name.front());
  if (format == "iceberg") return name.size() == 2 || (name.size() == 3 && isTableSelector(name[2]));
  if (format == "delta") return name.size() == 2 || name.size() == 3;
  return name.size() == 2 && (format == "parquet" || format == "csv" || format == "json");
}

bool isDeltaPath(const sql::Name& name) {
  return name.size() < 3 && name.back().find('/') != std::string::npos;
}

// Such a name cannot be a catalog's.
bool isSurelyPath(const sql::Name& name) {
  return beginsWithFormat(name) && name[1].find_first_of("/.:*") != std::string::npos;
}

void refuseTimeTravel(const dialect::TableRequest& request, std::string_view what) {
  if (request.version || request.timestampMicros)
    fail(ErrorCode::kAnalysis, "{} has no earlier versions", what);
}

// The columns that the view had when it was made, although `*` may stand for others by now.
dialect::PlanPtr keepViewColumns(const View& view, dialect::PlanPtr rows) {
  if (view.sourceColumns.empty()) return rows;
  std::vector<dialect::Column> unused = rows->output;
  std::vector<dialect::NamedExpr> columns;
  for (const std::string& name : view.sourceColumns) {
    const auto found =
        std::ranges::find_if(unused, [&](const auto& c) { return equalsIgnoreCase(c.name, name); });
    if (found == unused.end()) {
      fail(ErrorCode::kAnalysis, "the view {} has lost its column {}; create the view again", view.name,
           name);
    }
    columns.push_back({name, dialect::columnRef(*found)});
    unused.erase(found);
  }
  return dialect::project(std::move(rows), std::move(columns));
}

}  // namespace

sql::Name partsOf(const TableName& name) {
  sql::Name parts = NamespaceName{name.catalogName, name.catalog, name.id.space}.parts();
  parts.push_back(name.id.name);
  return parts;
}

std::optional<iceberg::Table> Resolver::load(const TableName& name) {
  const std::string key = name.toString();
  if (loaded_.contains(key)) return loaded_.at(key);
  std::optional<iceberg::Table> table = name.catalog->findTable(name.id);
  // The statement may have named it in another way already.
  for (const auto& [other, known] : loaded_) {
    if (table && known && !storage::isAbsolute(other) && known->folder == table->folder) table = known;
  }
  return loaded_[key] = std::move(table);
}

std::optional<Resolver::Found> Resolver::find(const sql::Name& name) {
  const sql::Name home = expanding_.empty() ? sql::Name{} : expanding_.back()->home;
  TableName whole = context_.catalogs().resolveTable(name, home);
  if (auto table = load(whole)) return Found{std::move(whole), std::move(*table), ""};
  if (name.size() < 2 || !isTableSelector(name.back())) return std::nullopt;
  TableName owner = context_.catalogs().resolveTable({name.begin(), name.end() - 1}, home);
  if (auto table = load(owner)) return Found{std::move(owner), std::move(*table), name.back()};
  return std::nullopt;
}

void Resolver::failNoTable(const sql::Name& name) {
  requireSomewhereToLook();
  const sql::Name home = expanding_.empty() ? sql::Name{} : expanding_.back()->home;
  const bool selects = name.size() > 2 && isTableSelector(name.back());
  const TableName missing =
      context_.catalogs().resolveTable({name.begin(), name.end() - (selects ? 1 : 0)}, home);
  std::vector<std::string> views;
  for (const auto& [key, view] : context_.views) views.push_back(view.name);
  const std::string view = name.size() == 1 ? didYouMean(name[0], views) : "";
  fail(ErrorCode::kNotFound, "table or view not found: {}{}; SHOW TABLES lists those of a namespace",
       missing.toString(), view.empty() ? missing.suggestion() : view);
}

dialect::PlanPtr Resolver::expand(const View& view) {
  if (const auto* plan = std::get_if<dialect::PlanPtr>(&view.rows)) return *plan;
  if (std::ranges::any_of(expanding_, [&](const View* outer) {
        return equalsIgnoreCase(outer->name, view.name) && outer->pinned == view.pinned;
      })) {
    fail(ErrorCode::kAnalysis, "the view {} refers to itself", view.name);
  }
  if (expanding_.size() >= kMaxViewDepth)
    fail(ErrorCode::kLimit, "views nest more than {} deep", kMaxViewDepth);
  // An error ends the statement, and this resolver with it.
  expanding_.push_back(&view);
  const auto* query = std::get_if<sql::QueryPtr>(&view.rows);
  dialect::PlanPtr rows =
      query != nullptr ? dialect::analyze(**query, context_.analysis()) : std::get<1>(view.rows)();
  expanding_.pop_back();
  return keepViewColumns(view, std::move(rows));
}

dialect::ResolvedTable Resolver::resolve(const dialect::TableRequest& request) {
  const sql::Name& name = request.ref.name;
  const auto pinning = std::find_if(expanding_.rbegin(), expanding_.rend(),
                                    [](const View* outer) { return outer->pinned != nullptr; });
  const Views& views = pinning == expanding_.rend() ? context_.views : *(*pinning)->pinned;
  if (const auto view = views.find(toLower(name[0])); name.size() == 1 && view != views.end()) {
    if (&views == &context_.views) usedViews_.insert(*view);
    refuseTimeTravel(request, "a view");
    return {expand(view->second), name, view->second.columns};
  }
  if (const auto found = isSurelyPath(name) ? std::nullopt : find(name)) {
    sql::Name qualifier = partsOf(found->name);
    if (!found->selector.empty()) qualifier.push_back(found->selector);
    return {readIceberg(context_, found->table, found->name.toString(), found->selector, request), qualifier};
  }
  if (!beginsWithFormat(name)) failNoTable(name);
  return resolveByFormat(request);
}

dialect::ResolvedTable Resolver::resolveByFormat(const dialect::TableRequest& request) {
  const sql::Name& name = request.ref.name;
  const std::string format = toLower(name[0]);
  if (!request.ref.options.empty()) {
    fail(ErrorCode::kUnsupported, "the option {} is not supported for {}", request.ref.options.begin()->first,
         format);
  }
  if (format == "delta") return {readDelta(request), name};
  if (format == "iceberg") {
    std::string path = name[1];
    std::string selector = name.size() == 3 ? name[2] : "";
    if (const size_t mark = path.rfind('#');
        mark != std::string::npos && isTableSelector(path.substr(mark + 1))) {
      selector = path.substr(mark + 1);
      path.resize(mark);
    }
    const std::string location = context_.locate(path);
    if (!loaded_.contains(location))
      loaded_.emplace(location, iceberg::loadTableAt(context_.store, location));
    return {readIceberg(context_, *loaded_.at(location), sql::formatName({name[0], path}), selector, request),
            name};
  }
  refuseTimeTravel(request, "a plain file");
  const std::string location = context_.locate(name[1]);
  return {readFilesAt(context_, format, location), name};
}

// A catalog may lie elsewhere, and then the lakehouse need not exist.
void Resolver::requireSomewhereToLook() {
  const std::string warehouse = context_.catalogs().warehouseOf(context_.catalogs().current().front());
  if (storage::isWithin(context_.root, warehouse)) storage::requireLakehouse(*context_.store, context_.root);
}

delta::Log Resolver::logAt(const std::string& folder) const {
  return {context_.store, context_.engine.checkpointIo(), folder};
}

dialect::PlanPtr Resolver::readDelta(const dialect::TableRequest& request) {
  const auto read = [&](const delta::Log& log) {
    const bool isNews = tellsOfLag && !request.version && !request.timestampMicros;
    if (isNews && !noticesAreSeen) requireCaughtUp(context_, log);
    return readDeltaTable(context_, log, request, isNews && toldOf_.insert(log.table()).second);
  };
  const sql::Name& name = request.ref.name;
  if (!isDeltaPath(name)) return read(deltaTable(name));
  // A path is nearly always exact, and then nothing has to be looked for.
  const delta::Log log = logAt(context_.locate(name.back()));
  try {
    return read(log);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    const delta::Log meant = deltaTable(name);
    if (meant.table() == log.table()) throw;
    return read(meant);
  }
}

delta::Log Resolver::deltaTable(const sql::Name& name) {
  if (name.size() > 3 || (name.size() > 1 && !equalsIgnoreCase(name[0], "delta"))) {
    fail(ErrorCode::kAnalysis,
         "{0} is no Delta table; write delta.NAME or delta.`path`, or query {0}.history",
         sql::formatName(name));
  }
  const std::string location = context_.locate(name.back());
  const shortcut::Place place{name.size() == 3 ? name[1] : "", name.back()};
  if (const auto found =
          isDeltaPath(name) ? findDeltaTableMeantBy(context_, location) : findDeltaTable(context_, place)) {
    if (found->inOtherSchema)
      context_.notice(fmt::format("{} is taken for delta.{}.", sql::formatName(name), found->name));
    return logAt(found->folder);
  }
  if (isDeltaPath(name)) return logAt(location);
  if (name.size() == 1 && find(name)) {
    fail(ErrorCode::kAnalysis, "{0} is an Iceberg table, and no Delta table; query {0}.history",
         sql::formatName(name));
  }
  if (place.schema.empty() && context_.store->folderExists(location)) return logAt(location);
  storage::requireLakehouse(*context_.store, context_.root);
  std::vector<std::string> known;
  for (const auto& table : shortcutDirectory(context_).all(shortcut::Directory::Among::kDeltaTables))
    known.push_back(table.first.starts_with("dbo.") && place.schema.empty() ? table.first.substr(4)
                                                                            : table.first);
  fail(ErrorCode::kNotFound, "Tables/ has no Delta table {}{}", place.name(),
       didYouMean(place.name(), known));
}

WriteTarget Resolver::target(const sql::Name& name) {
  if (name.size() == 1 && context_.views.contains(toLower(name[0]))) {
    fail(ErrorCode::kAnalysis, "{} is a view, which cannot be written to", name[0]);
  }
  auto found = isSurelyPath(name) ? std::nullopt : find(name);
  if (!found && beginsWithFormat(name)) {
    fail(ErrorCode::kUnsupported, "{} can only be read; write to an Iceberg table by its name in a catalog",
         sql::formatName(name));
  }
  if (!found) failNoTable(name);

  const iceberg::TableMetadata& metadata = *found->table.metadata;
  if (context_.settings.contains("spark.wap.id") &&
      booleanProperty(metadata.properties, "write.wap.enabled", false)) {
    fail(ErrorCode::kUnsupported, "staging a write by spark.wap.id is not supported; use spark.wap.branch");
  }
  constexpr std::string_view kBranch = "branch_";
  if (!found->selector.empty() && !found->selector.starts_with(kBranch)) {
    fail(ErrorCode::kAnalysis, "{} can only be read; write to the table or to a branch",
         sql::formatName(name));
  }
  std::string branch =
      found->selector.empty() ? sessionBranch(context_, metadata) : found->selector.substr(kBranch.size());
  const auto ref = metadata.refs.find(branch);
  // Only spark.wap.branch makes its branch, so a misspelled name does not swallow the write.
  if (ref == metadata.refs.end() && !found->selector.empty() && branch != iceberg::kMainBranch) {
    fail(ErrorCode::kNotFound, "{} has no branch '{}'; ALTER TABLE ... CREATE BRANCH makes one",
         found->name.toString(), branch);
  }
  if (ref != metadata.refs.end() && !ref->second.isBranch) {
    fail(ErrorCode::kAnalysis, "'{}' is a tag, and only a branch can be written to", branch);
  }
  iceberg::Table table = writableTable(context_, found->name, found->table);
  for (auto& [key, known] : loaded_) {
    if (known && known->metadataLocation == found->table.metadataLocation) known = table;
  }
  return {std::move(found->name), std::move(table), std::move(branch)};
}

}  // namespace sandur::session
