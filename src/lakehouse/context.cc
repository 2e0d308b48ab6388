#include "lakehouse/context.h"

#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "engine/dialect/functions/casts.h"
#include "lakehouse/resolver.h"
#include "lakehouse/session_settings.h"
#include "lakehouse/shortcuts.h"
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

}  // namespace

Context::Context(SessionOptions options)
    : root(absoluteRoot(options.lakehouse)),
      initialSettings(std::move(options.settings)),
      settings(initialSettings),
      store(storage::openStore(settings)),
      engine(store, engineOptionsOf(settings)),
      onNotice_(std::move(options.onNotice)),
      catalogs_(std::make_unique<Catalogs>(store, root, settings)) {
  checkSettings(settings);
  beginStatement();
}

Context::~Context() = default;

std::string Context::locate(std::string_view path) const { return storage::resolve(root, path); }

void Context::notice(std::string_view message) const {
  if (onNotice_) onNotice_(message);
}

void Context::beginStatement() {
  engine.resume();
  resolver_ = std::make_unique<Resolver>(*this);
  statementMicros_ = nowMillis() * 1000;
}

dialect::AnalysisContext Context::analysis() {
  const sql::Name current = catalogs_->current();
  return {.functions = {.timeZone = timeZoneOf(settings),
                        .startMicros = statementMicros_,
                        .currentCatalog = current.front(),
                        .currentNamespace = sql::formatName({current.begin() + 1, current.end()}),
                        .evaluate = [this](const dialect::ExprPtr& expr) { return engine.evaluate(expr); }},
          .tables = resolver_.get()};
}

dialect::ExprPtr Context::constant(const sql::Expr& expr) { return dialect::analyzeConstant(expr, analysis()); }

Value Context::constantAs(const sql::Expr& expr, const Type& type) {
  return engine.evaluate(dialect::castTo(analysis().functions, constant(expr), type));
}

void Context::committed(const iceberg::Table& table) { syncShortcuts(*this, table); }

}  // namespace sandur::lakehouse
