#include "lakehouse/context.h"

#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "engine/dialect/functions/casts.h"
#include "lakehouse/resolver.h"
#include "lakehouse/session_settings.h"
#include "lakehouse/shortcuts.h"
#include "storage/confined_store.h"
#include "storage/location.h"

namespace sandur::lakehouse {
namespace {

std::string absoluteRoot(const std::string& lakehouse) {
  if (storage::isAbsolute(lakehouse)) return storage::normalize(lakehouse);
  std::error_code error;
  const std::string here = std::filesystem::current_path(error);
  if (error) fail(ErrorCode::kIo, "cannot find the current folder: {}", error.message());
  return storage::resolve(here, lakehouse);
}

std::shared_ptr<storage::ObjectStore> openStoreFor(const std::string& root, const Properties& settings,
                                                   const std::optional<std::vector<std::string>>& allowed) {
  auto store = storage::openStore(settings);
  if (!allowed) return store;
  std::vector<std::string> folders{root};
  for (const std::string& location : *allowed) folders.push_back(absoluteRoot(location));
  for (const auto& [key, value] : settings) {
    if (key.starts_with("spark.sql.catalog.") && key.ends_with(".warehouse"))
      folders.push_back(storage::resolve(root, value));
  }
  return storage::confine(std::move(store), folders);
}

}  // namespace

Context::Context(SessionOptions options)
    : root(absoluteRoot(options.lakehouse)),
      initialSettings(std::move(options.settings)),
      settings(initialSettings),
      store(openStoreFor(root, settings, options.allowedLocations)),
      engine(store, engineOptionsOf(settings)),
      onNotice_(std::move(options.onNotice)),
      catalogs_(std::make_unique<Catalogs>(store, root, settings)) {
  checkSettings(settings);
  for (const auto& [key, value] : settings) noticeUnknownSetting(*this, key);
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
                        .timeParserPolicy = toLower(
                            trim(propertyOr(settings, "spark.sql.legacy.timeParserPolicy", "exception"))),
                        .evaluate = [this](const dialect::ExprPtr& expr) { return engine.evaluate(expr); }},
          .tables = resolver_.get(),
          .namedParameters = namedParameters,
          .positionalParameters = positionalParameters};
}

dialect::ExprPtr Context::constant(const sql::Expr& expr) {
  return dialect::analyzeConstant(expr, analysis());
}

Value Context::constantAs(const sql::Expr& expr, const Type& type) {
  return engine.evaluate(dialect::castTo(analysis().functions, constant(expr), type));
}

void Context::committed(const iceberg::Table& table) { syncShortcuts(*this, table); }

}  // namespace sandur::lakehouse
