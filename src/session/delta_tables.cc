#include "session/delta_tables.h"

#include "base/did_you_mean.h"
#include "base/error.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/char_padding.h"
#include "formats/delta/delta_scan.h"
#include "session/file_settings.h"
#include "session/shortcut_actions.h"
#include "shortcut/reading.h"
#include "storage/location.h"
#include "table/value_text.h"

namespace sandur::session {
namespace {

using shortcut::Directory;

std::optional<int64_t> versionAskedFor(const delta::Log& log, const dialect::TableRequest& request) {
  if (request.timestampMicros) return log.versionAt(floorDiv(*request.timestampMicros, 1000));
  if (!request.version) return std::nullopt;
  const auto* text = std::get_if<std::string>(&request.version->data);
  const std::optional<int64_t> version =
      text == nullptr ? request.version->asInt() : parseNumber<int64_t>(*text);
  if (!version)
    fail(ErrorCode::kAnalysis, "a Delta version is a number, not '{}'", request.version->asString());
  return version;
}

std::optional<shortcut::Shortcut> asShortcut(Context& context, const shortcut::Services& services,
                                             const std::string& folder) {
  try {
    std::optional<shortcut::Record> record = shortcut::readRecord(*context.store, folder);
    if (!record) return std::nullopt;
    const Directory directory = shortcutDirectory(context);
    const std::optional<shortcut::Place> place = directory.tables().placeOf(folder);
    return shortcut::Shortcut{place ? place->name() : folder, folder, std::move(*record)};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt && error.code() != ErrorCode::kUnsupported) throw;
    services.notice(fmt::format("It is not known whether the shortcut lags its source: {}", error.what()));
    return std::nullopt;
  }
}

std::string currentSchema(Context& context) {
  const sql::Name current = context.catalogs().current();
  return context.catalogs().schemaOf(current.front(), {current.begin() + 1, current.end()});
}

// Then a name without a schema cannot be meant for a table of it, not even for one that was dropped.
bool isCurrentNamespaceUnused(Context& context) {
  const sql::Name current = context.catalogs().current();
  const std::string way = join(sql::Name(current.begin() + 1, current.end()), "/");
  return currentSchema(context) == shortcut::kDefaultSchema &&
         !context.store->folderExists(storage::child(context.catalogs().warehouseOf(current.front()), way));
}

[[noreturn]] void failInOtherSchema(Context& context, const std::string& name,
                                    const Directory::Found& other) {
  fail(ErrorCode::kNotFound,
       "Tables/ has no Delta table {0} in the schema {1}. For {2}, name its schema too, or USE it.", name,
       currentSchema(context), other.name);
}

std::optional<Directory::Found> findBareName(Context& context, const std::string& name,
                                             Directory::Among among) {
  const Directory directory = shortcutDirectory(context);
  if (auto own = directory.find({currentSchema(context), name}, among)) return own;
  if (auto listed = directory.at({.table = name}, among)) return listed;
  if (auto found = directory.findNamed(name, among)) {
    const bool isBare = name.find_first_of("./") == std::string::npos;
    if (isBare) failInOtherSchema(context, name, *found);
    return found;
  }
  std::optional<Directory::Found> other = directory.inAnySchema(name, among);
  if (other && !isCurrentNamespaceUnused(context)) failInOtherSchema(context, name, *other);
  return other;
}

}  // namespace

std::optional<Directory::Found> findDeltaTable(Context& context, const shortcut::Place& name) {
  constexpr Directory::Among kAmong = Directory::Among::kDeltaTables;
  if (name.schema.empty()) return findBareName(context, name.table, kAmong);
  const Directory directory = shortcutDirectory(context);
  if (auto found = directory.find(name, kAmong)) return found;
  const std::string schema = context.catalogs().schemaOf(context.catalogs().current().front(), {name.schema});
  return schema == name.schema ? std::nullopt : directory.find({schema, name.table}, kAmong);
}

Directory::Found requireShortcut(Context& context, const std::string& name) {
  if (auto found = findBareName(context, name, Directory::Among::kShortcuts)) return std::move(*found);
  storage::requireLakehouse(*context.store, context.root);
  std::vector<std::string> known;
  for (const auto& each : shortcutDirectory(context).all()) known.push_back(each.first);
  fail(ErrorCode::kNotFound,
       "There is no shortcut named {} in {}{}. `sandur shortcut list` shows those that exist.", name,
       context.root, didYouMean(name, known));
}

Directory::Found requireShortcutToDrop(Context& context, const std::string& name) {
  Directory::Found found = requireShortcut(context, name);
  if (found.inOtherSchema) failInOtherSchema(context, name, found);
  const std::optional<Directory::Found> listed = shortcutDirectory(context).at({.table = name});
  if (listed && listed->folder != found.folder) {
    fail(ErrorCode::kAnalysis, "{} may stand for {} or {}. Name the schema of its source too", name,
         listed->name, found.name);
  }
  return found;
}

std::optional<Directory::Found> findDeltaTableMeantBy(Context& context, const std::string& location) {
  constexpr Directory::Among kAmong = Directory::Among::kDeltaTables;
  const Directory directory = shortcutDirectory(context);
  const std::optional<shortcut::Place> place = directory.tables().placeOf(location);
  if (!place) return std::nullopt;
  std::optional<Directory::Found> found = directory.at(*place, kAmong);
  if (!found)
    found =
        place->schema.empty() ? findBareName(context, place->table, kAmong) : directory.find(*place, kAmong);
  return found && found->folder != location ? found : std::nullopt;
}

void requireCaughtUp(Context& context, const delta::Log& log) {
  const shortcut::Services services = shortcutServices(context);
  if (const auto shown = asShortcut(context, services, log.table()))
    shortcut::catchUpOrFail(services, shortcutDirectory(context), *shown);
}

dialect::PlanPtr readDeltaTable(Context& context, const delta::Log& log, const dialect::TableRequest& request,
                                bool tellsOfLag) {
  const std::optional<int64_t> version = versionAskedFor(log, request);
  shortcut::Services services = shortcutServices(context);
  if (!tellsOfLag) services.notice = [](std::string_view) {};
  const std::optional<shortcut::Shortcut> shown = asShortcut(context, services, log.table());

  const dialect::FunctionContext functions = context.analysis().functions;
  const auto toInstant = [&](int64_t wallClock) {
    const auto local = dialect::literal(Value::ofInt(wallClock), Type::of(TypeKind::kTimestampNtz));
    return context.engine.evaluate(dialect::castTo(functions, local, Type::of(TypeKind::kTimestampTz)))
        .asInt();
  };
  const auto scan = std::make_shared<delta::DeltaScan>(
      log,
      shown ? shortcut::versionToRead(services, shortcutDirectory(context), *shown, version)
            : log.snapshot(version),
      toInstant);
  return dialect::withCharColumns(
      dialect::scan(engine::tableRelation(withFileSettings(context, scan, fileSettingsOf(context)))),
      scan->charLengths());
}

void checkShortcut(Context& context, const delta::Log& log) {
  const shortcut::Services services = shortcutServices(context);
  if (const auto shown = asShortcut(context, services, log.table()))
    shortcut::versionToRead(services, shortcutDirectory(context), *shown, std::nullopt);
}

}  // namespace sandur::session
