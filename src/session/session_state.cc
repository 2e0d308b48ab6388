#include "session/session_state.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/values/time_zone.h"
#include "session/cache.h"
#include "session/commands/shortcut_creation.h"
#include "session/names/catalogs.h"
#include "session/settings/session_settings.h"
#include "session/settings/setting_registry.h"
#include "session/views/global_views.h"
#include "session/wiring.h"
#include "shortcut/shortcuts.h"
#include "storage/confined_store.h"

namespace sandur::session {
namespace {

std::shared_ptr<storage::ObjectStore> openStoreFor(const Paths& paths, const SessionOptions& options) {
  auto store = storage::openStore(options.settings, options.lakehouse,
                                  [paths](const std::string& address) { paths.requireReachable(address); });
  if (!options.allowedLocations) return store;
  std::vector<std::string> folders = paths.folders();
  folders.push_back(paths.root());
  for (const std::string& location : *options.allowedLocations) folders.push_back(absoluteLocation(location));
  for (const auto& [key, value] : options.settings) {
    if (key.starts_with("spark.sql.catalog.") && key.ends_with(".warehouse"))
      folders.push_back(paths.translate(value, paths.root()));
  }
  std::vector<std::string> barred;
  for (const std::string& file : options.barredFiles) barred.push_back(absoluteLocation(file));
  return storage::confine(std::move(store), folders, barred);
}

shortcut::Services::LocalToInstant instantsInZone(const std::string& name) {
  return [zone = dialect::TimeZone(name)](int64_t local) { return zone.toInstant(local); };
}

std::shared_ptr<const TableServices> tableServicesOf(SessionState& session) {
  const auto localToInstant = [&session](int64_t wallClock) {
    const auto local = dialect::literal(Value::ofInt(wallClock), Type::of(TypeKind::kTimestampNtz));
    return session.engine
        .evaluate(dialect::castTo(session.functions(), local, Type::of(TypeKind::kTimestampTz)))
        .asInt();
  };
  return std::make_shared<TableServices>(
      TableServices{.store = session.store,
                    .parquet = session.engine.parquet(),
                    .settings = session.settings,
                    .notice = [&session](std::string_view message) { session.notice(message); },
                    .checkInterrupt = [&session] { session.engine.checkInterrupt(); },
                    .localToInstant = localToInstant,
                    .committed =
                        [&session](const Table& table) {
                          session.cache().refresh(table.folder());
                          followCommit(session, table);
                        }});
}

}  // namespace

SessionState::SessionState(SessionOptions options, const SessionState* owner)
    : id(owner != nullptr ? owner->id : randomId()),
      paths(options.lakehouse, options.settings),
      root(paths.root()),
      served(options.allowedLocations.has_value()),
      initialSettings(options.settings),
      settings(startingSettings(*this)),
      store(openStoreFor(paths, options)),
      engine(store, engineOptionsOf(settings), owner != nullptr ? &owner->engine : nullptr),
      globalViews(std::make_shared<GlobalViews>()),
      onNotice_(std::move(options.onNotice)),
      tableServices_(tableServicesOf(*this)),
      formats_(makeFormats(*this)),
      catalogs_(std::make_unique<Catalogs>(paths, tableServices_, tablesFormat(),
                                           std::bind_front(&SessionState::shortcutsIn, this))),
      cache_(std::make_unique<Cache>(*this)) {
  if (owner != nullptr) return;
  for (const auto& [key, value] : initialSettings) admitSetting(*this, key, value);
}

SessionState::~SessionState() = default;

std::string SessionState::locate(std::string_view path) const {
  return paths.locate(path, catalogs_->base());
}

void SessionState::notice(std::string_view message) const {
  if (onNotice_) onNotice_(message);
}

dialect::FunctionContext SessionState::functions() {
  const sql::Name current = catalogs_->current();
  return {.timeZone = timeZoneOf(settings),
          .startMicros = nowMillis() * 1000,
          .currentCatalog = current.front(),
          .currentNamespace = sql::formatName({current.begin() + 1, current.end()}),
          .modes = sql::Modes::of(settings),
          .storeAssignmentPolicy = choiceOf(settings, "spark.sql.storeAssignmentPolicy"),
          .recursionLevelLimit = integerProperty(settings, "spark.sql.cteRecursionLevelLimit", 100),
          .recursionRowLimit = integerProperty(settings, "spark.sql.cteRecursionRowLimit", 1'000'000),
          .evaluate = [this](const dialect::ExprPtr& expr) { return engine.evaluate(expr); },
          .userFunctions = &userFunctions,
          .settings = &settings,
          .checkInterrupt = [this] { engine.checkInterrupt(); }};
}

shortcut::Shortcuts SessionState::shortcuts() { return shortcutsIn(root); }

std::vector<shortcut::Shortcuts> SessionState::shortcutsFor(const Table& table) {
  std::vector<shortcut::Shortcuts> all{shortcuts()};
  if (const std::string& other = paths.lakehouseHolding(table.folder()); other != root)
    all.push_back(shortcutsIn(other));
  return all;
}

shortcut::Shortcuts SessionState::shortcutsIn(const std::string& lakehouse) {
  return {
      {.store = store,
       .parquet = engine.parquet(),
       .notice = tableServices_->notice,
       .checkInterrupt = tableServices_->checkInterrupt,
       .progress = [this](double share) { stepsDone = share; },
       .timeZone = timeZoneOf(settings),
       .instantsIn = instantsInZone},
      {store, lakehouse, [this](const std::string& folder) { return catalogs_->schemaOfTableAt(folder); }}};
}

const TableFormat& SessionState::tablesFormat() const { return *findFormat(kTablesFormat); }

const TableFormat* SessionState::findFormat(std::string_view name) const {
  for (const auto& format : formats_) {
    if (equalsIgnoreCase(format->name(), name)) return format.get();
  }
  return nullptr;
}

}  // namespace sandur::session
