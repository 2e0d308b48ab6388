#include "session/context.h"

#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "dialect/functions/casts.h"
#include "session/cache.h"
#include "session/resolver.h"
#include "session/session_settings.h"
#include "session/setting_registry.h"
#include "session/shortcuts.h"
#include "storage/confined_store.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

std::string absoluteRoot(const std::string& lakehouse) {
  if (storage::isAbsolute(lakehouse)) return storage::normalize(lakehouse);
  std::error_code error;
  const std::string here = std::filesystem::current_path(error);
  if (error) fail(ErrorCode::kIo, "cannot find the current folder: {}", error.message());
  return storage::resolve(here, lakehouse);
}

// A lakehouse that is reached through a link is still the one whose place its tables record.
std::string realRoot(const std::string& lakehouse) {
  std::string root = absoluteRoot(lakehouse);
  if (!storage::isLocal(root)) return root;
  std::error_code error;
  const std::string real = std::filesystem::weakly_canonical(root, error);
  return error ? root : storage::normalize(real);
}

std::shared_ptr<storage::ObjectStore> openStoreFor(const std::string& root, const SessionOptions& options) {
  auto store = storage::openStore(options.settings, options.lakehouse);
  if (!options.allowedLocations) return store;
  std::vector<std::string> folders{root};
  for (const std::string& location : *options.allowedLocations) folders.push_back(absoluteRoot(location));
  for (const auto& [key, value] : options.settings) {
    if (key.starts_with("spark.sql.catalog.") && key.ends_with(".warehouse"))
      folders.push_back(storage::resolve(root, value));
  }
  std::vector<std::string> barred;
  for (const std::string& file : options.barredFiles) barred.push_back(absoluteRoot(file));
  return storage::confine(std::move(store), folders, barred);
}

}  // namespace

Context::Context(SessionOptions options)
    : root(realRoot(options.lakehouse)),
      served(options.allowedLocations.has_value()),
      initialSettings(options.settings),
      settings(startingSettings(*this)),
      store(openStoreFor(root, options)),
      engine(store, engineOptionsOf(settings)),
      onNotice_(std::move(options.onNotice)),
      catalogs_(std::make_unique<Catalogs>(store, root, settings)),
      cache_(std::make_shared<Cache>(*this)) {
  for (const auto& [key, value] : initialSettings) admitSetting(*this, key, value);
  beginStatement();
}

Context::~Context() = default;

std::string Context::locate(std::string_view path) const { return storage::resolve(root, path); }

void Context::notice(std::string_view message) const {
  if (onNotice_) onNotice_(message);
}

void Context::beginStatement() {
  engine.resume();
  stepsDone = -1;
  namedParameters.clear();
  positionalParameters.clear();
  resolver_ = std::make_unique<Resolver>(*this);
  statementMicros_ = nowMillis() * 1000;
}

dialect::AnalysisContext Context::analysis() {
  const sql::Name current = catalogs_->current();
  return {.functions = {.timeZone = timeZoneOf(settings),
                        .startMicros = statementMicros_,
                        .currentCatalog = current.front(),
                        .currentNamespace = sql::formatName({current.begin() + 1, current.end()}),
                        .timeParserPolicy = choiceOf(settings, "spark.sql.legacy.timeParserPolicy"),
                        .storeAssignmentPolicy = choiceOf(settings, "spark.sql.storeAssignmentPolicy"),
                        .lastKeyWins = choiceOf(settings, "spark.sql.mapKeyDedupPolicy") == "last_win",
                        .hashesMaps = booleanProperty(settings, "spark.sql.legacy.allowHashOnMapType", false),
                        .evaluate = [this](const dialect::ExprPtr& expr) { return engine.evaluate(expr); }},
          .tables = cache_.get(),
          .namedParameters = namedParameters,
          .positionalParameters = positionalParameters};
}

dialect::ExprPtr Context::constant(const sql::Expr& expr) {
  return dialect::analyzeConstant(expr, analysis());
}

Value Context::constantAs(const sql::Expr& expr, const Type& type) {
  return engine.evaluate(dialect::castTo(analysis().functions, constant(expr), type));
}

void Context::committed(const iceberg::Table& table) {
  cache_->refresh(table.folder);
  syncShortcuts(*this, table);
}

}  // namespace sandur::session
