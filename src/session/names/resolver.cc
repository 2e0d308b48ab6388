#include "session/names/resolver.h"

#include "base/did_you_mean.h"
#include "base/error.h"
#include "session/files/reader.h"
#include "session/names/reader_options.h"
#include "session/names/table_reading.h"
#include "session/names/tables_folder.h"
#include "shortcut/shortcuts.h"
#include "storage/location.h"
#include "table/plain_table.h"

namespace sandur::session {
namespace {

void refuseTimeTravel(const dialect::TableRequest& request, std::string_view what) {
  if (request.version || request.timestampMicros)
    fail(ErrorCode::kAnalysis, "UNSUPPORTED_FEATURE.TIME_TRAVEL"_class, "{} has no earlier versions", what);
}

}  // namespace

TablePtr Resolver::load(const TableName& name, std::string_view side) {
  const std::string key = fmt::format("{} {}", side, name.toString());
  if (byName_.contains(key)) return byName_.at(key);
  TablePtr table = name.find();
  // Two tables of plain files may read one folder in different ways.
  if (table && asPlain(*table) != nullptr) return byName_[key] = std::move(table);
  // The statement may have named it in another way already.
  for (const auto& [other, known] : byName_) {
    if (table && known && known->folder() == table->folder() && known->format() == table->format())
      table = known;
  }
  // By its path, a Delta table is all that it is by its name.
  if (const TableFormat& format = session_.tablesFormat(); table && table->format() == format.name())
    table = byPath_.try_emplace({&format, table->folder()}, table).first->second;
  return byName_[key] = std::move(table);
}

TablePtr Resolver::loadAt(const TableFormat& format, const std::string& location,
                          const std::string& shownName) {
  TablePtr& table = byPath_[{&format, location}];
  if (!table) table = format.open(location, shownName);
  return table;
}

dialect::PlanPtr Resolver::read(const Table& table, const std::string& selector,
                                const dialect::TableRequest& request) {
  const Version version = versionOf(request);
  if (selector.empty() && version.isCurrent()) readFolders_.insert(table.folder());
  return readTable(session_, table, selector, {version, onLag});
}

std::optional<Resolver::Found> Resolver::find(const sql::Name& name) {
  if (isSurelyPath(session_, name)) return std::nullopt;
  TableName whole = session_.catalogs().resolveTable(name, home());
  if (auto table = load(whole)) return Found{std::move(whole), std::move(table), ""};
  if (name.size() < 2 || !isTableSelector(session_, name.back())) return std::nullopt;
  TableName owner = session_.catalogs().resolveTable({name.begin(), name.end() - 1}, home());
  if (auto table = load(owner)) return Found{std::move(owner), std::move(table), name.back()};
  return std::nullopt;
}

void Resolver::failNoTable(const sql::Name& name) {
  requireSomewhereToLook();
  const bool selects = name.size() > 2 && isTableSelector(session_, name.back());
  const TableName missing =
      session_.catalogs().resolveTable({name.begin(), name.end() - (selects ? 1 : 0)}, home());
  std::vector<std::string> views;
  for (const auto& [key, view] : session_.views) views.push_back(view.name);
  const std::string view = name.size() == 1 ? didYouMean(name[0], views) : "";
  throw errorOfClass("TABLE_OR_VIEW_NOT_FOUND"_class,
                     fmt::format("table or view not found: {}{}; SHOW TABLES lists those of a namespace",
                                 missing.toString(), view.empty() ? missing.suggestion() : view))
      .withParameters({{"relationName", "`" + join(name, "`.`") + "`"}});
}

std::optional<NamedTable> Resolver::findInCatalog(const sql::Name& name) {
  const std::optional<Found> found = find(name);
  if (!found) return findOnIcebergSide(name);
  sql::Name qualifier = found->name.parts();
  if (!found->selector.empty()) qualifier.push_back(found->selector);
  return NamedTable{found->table, std::move(qualifier), found->selector};
}

// iceberg.NAME, which also reads the reverse shortcut of the Delta table NAME.
std::optional<NamedTable> Resolver::findOnIcebergSide(const sql::Name& name) {
  const TableFormat* format = session_.findFormat(name.front());
  Catalogs& catalogs = session_.catalogs();
  if (format == nullptr || format == &session_.tablesFormat() || name.size() < 2 ||
      isSurelyPath(session_, name) || catalogs.isCatalog(name.front()) ||
      format->existsAt(session_.locate(name[1])) ||
      catalogs.exists(catalogs.resolveNamespace({name.front()}))) {
    return std::nullopt;
  }
  const auto loadUpTo = [&](auto end) {
    return load(catalogs.icebergSideOf(catalogs.resolveTable({name.begin() + 1, end}, home())),
                format->name());
  };
  if (TablePtr whole = loadUpTo(name.end())) return NamedTable{std::move(whole), name, ""};
  TablePtr owner =
      name.size() > 2 && isTableSelector(session_, name.back()) ? loadUpTo(name.end() - 1) : nullptr;
  return owner ? std::optional(NamedTable{std::move(owner), name, name.back()}) : std::nullopt;
}

std::optional<NamedTable> Resolver::findByFormat(const sql::Name& name) {
  if (beginsWithDelta(session_, name)) return NamedTable{deltaTable(name), name, ""};
  const TableFormat* format = session_.findFormat(name[0]);
  if (format == nullptr) return std::nullopt;
  std::string path = name[1];
  std::string selector = name.size() == 3 ? name[2] : "";
  if (const size_t mark = path.rfind('#');
      mark != std::string::npos && isTableSelector(session_, path.substr(mark + 1))) {
    selector = path.substr(mark + 1);
    path.resize(mark);
  }
  return NamedTable{loadAt(*format, session_.locate(path), sql::formatName({name[0], path})), name, selector};
}

std::optional<NamedTable> Resolver::findTable(const sql::Name& name) {
  if (findTemporaryView(name) != nullptr) return std::nullopt;
  if (std::optional<NamedTable> found = findInCatalog(name)) return found;
  if (findStored(name) != nullptr) return std::nullopt;
  if (!beginsWithFormat(session_, name)) failNoTable(name);
  return findByFormat(name);
}

TablePtr Resolver::table(const sql::Name& name) {
  const std::optional<NamedTable> found = findTable(name);
  if (found && found->selector.empty()) return found->table;
  fail(ErrorCode::kAnalysis, "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE"_class,
       "{} is {}, and this statement needs a table", sql::formatName(name),
       found                       ? "only a part of one"
       : findView(name) != nullptr ? "a view"
                                   : "plain files");
}

dialect::ResolvedTable Resolver::resolve(const dialect::TableRequest& request) {
  if (hasReaderOptions(session_, request.ref)) return resolveWithOptions(context_, request);
  const sql::Name& name = request.ref.name;
  if (const View* view = findTemporaryView(name)) {
    refuseTimeTravel(request, "a view");
    return {expand(*view), name, view->columns};
  }
  if (const auto found = findInCatalog(name))
    return {read(*found->table, found->selector, request), found->qualifier};
  if (const View* view = findStored(name)) {
    refuseTimeTravel(request, "a view");
    return resolveStored(*view, name);
  }
  if (name.size() == 2 && name[1].find('/') != std::string::npos &&
      (equalsIgnoreCase(name[0], "orc") || equalsIgnoreCase(name[0], "avro")))
    fail(ErrorCode::kUnsupported, "Reading {} files is not supported; have them written as Parquet",
         toLower(name[0]));
  if (!beginsWithFormat(session_, name)) failNoTable(name);
  return resolveByFormat(request);
}

dialect::ResolvedTable Resolver::resolveByFormat(const dialect::TableRequest& request) {
  const sql::Name& name = request.ref.name;
  const std::string format = toLower(name[0]);
  if (beginsWithDelta(session_, name)) return {readDelta(request), name};
  if (const auto found = findByFormat(name)) return {read(*found->table, found->selector, request), name};
  refuseTimeTravel(request, "a plain file");
  if (name[1].empty()) fail("INVALID_EMPTY_LOCATION"_class, "{}.`` needs a path", format);
  const std::string location = session_.locate(name[1]);
  return {readFilesAt(session_, format, location), name};
}

// A catalog may lie elsewhere, and then the lakehouse need not exist.
void Resolver::requireSomewhereToLook() {
  const std::string warehouse = session_.catalogs().warehouseOf(session_.catalogs().current().front());
  if (storage::isWithin(session_.root, warehouse)) storage::requireLakehouse(*session_.store, session_.root);
}

TablePtr Resolver::deltaAt(const std::string& folder) {
  return loadAt(session_.tablesFormat(), folder, folder);
}

dialect::PlanPtr Resolver::readDelta(const dialect::TableRequest& request) {
  const sql::Name& name = request.ref.name;
  if (!isDeltaPath(name)) return read(*deltaTable(name), "", request);
  // A path is nearly always exact, and then nothing has to be looked for.
  const TablePtr exact = deltaAt(session_.locate(name.back()));
  try {
    return read(*exact, "", request);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    const TablePtr meant = deltaTable(name);
    if (meant->folder() == exact->folder()) throw;
    return read(*meant, "", request);
  }
}

TablePtr Resolver::deltaTable(const sql::Name& name) {
  if (name.size() > 3 || (name.size() > 1 && !beginsWithDelta(session_, name))) {
    fail(ErrorCode::kAnalysis,
         "{0} is no Delta table; write delta.NAME or delta.`path`, or query {0}.history",
         sql::formatName(name));
  }
  const std::string location = session_.locate(name.back());
  const shortcut::Place place{name.size() == 3 ? name[1] : "", name.back()};
  if (const auto found =
          isDeltaPath(name) ? findDeltaTableMeantBy(session_, location) : findDeltaTable(session_, place)) {
    if (found->inOtherSchema)
      session_.notice(fmt::format("{} is taken for delta.{}.", sql::formatName(name), found->name));
    return deltaAt(found->folder);
  }
  if (isDeltaPath(name)) return deltaAt(location);
  if (name.size() == 1 && find(name)) {
    fail(ErrorCode::kAnalysis, "{0} is an Iceberg table, and no Delta table; query {0}.history",
         sql::formatName(name));
  }
  if (place.schema.empty() && session_.store->folderExists(location)) return deltaAt(location);
  storage::requireLakehouse(*session_.store, session_.root);
  std::vector<std::string> known;
  for (const auto& table : session_.shortcuts().directory.all(shortcut::Directory::Among::kDeltaTables))
    known.push_back(table.first.starts_with("dbo.") && place.schema.empty() ? table.first.substr(4)
                                                                            : table.first);
  fail(ErrorCode::kNotFound, "TABLE_OR_VIEW_NOT_FOUND"_class, "Tables/ has no Delta table {}{}", place.name(),
       didYouMean(place.name(), known));
}

}  // namespace sandur::session
