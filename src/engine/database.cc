#include "engine/database.h"

#include <duckdb/main/client_config.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/main/valid_checker.hpp>
#include <filesystem>

#include "base/ids.h"
#include "engine/errors.h"
#include "engine/filesystem/spill_file_system.h"
#include "engine/filesystem/store_file_system.h"
#include "engine/lower/error_guards.h"
#include "engine/lower/optimizer_aids.h"
#include "engine/lower/optimizer_guards.h"
#include "engine/native/register.h"
#include "engine/scan/reshape.h"
#include "engine/scan/scan_function.h"
#include "engine/write/file_sink.h"
#include "engine/write/transform_function.h"

namespace sandur::engine {
namespace {

void configure(duckdb::DBConfig& config, const EngineOptions& options) {
  for (const char* name : {"autoinstall_known_extensions", "autoload_known_extensions",
                           "allow_community_extensions", "enable_external_file_cache"}) {
    config.SetOptionByName(name, duckdb::Value::BOOLEAN(false));
  }
  config.SetOptionByName("max_expression_depth", duckdb::Value::UBIGINT(10'000));
  if (options.threads > 0) config.SetOptionByName("threads", duckdb::Value::BIGINT(options.threads));
  try {
    if (!options.memoryLimit.empty()) config.SetOptionByName("memory_limit", options.memoryLimit);
  } catch (const duckdb::Exception&) {
    fail(ErrorCode::kInvalidArgument, "spark.sandur.memoryLimit must be a size such as 2GB, not '{}'",
         options.memoryLimit);
  }
  const std::filesystem::path spill = options.spillFolder.empty()
                                          ? std::filesystem::temp_directory_path()
                                          : std::filesystem::path(options.spillFolder);
  config.options.temporary_directory = std::filesystem::absolute(spill) / ("sandur-spill-" + randomUuid());
}

// DuckDB clears its flag before each query, which would lose an interrupt that came just before.
class InterruptKeeper : public duckdb::ClientContextState {
 public:
  explicit InterruptKeeper(const std::atomic<bool>& interrupted) : interrupted_(interrupted) {}

  void QueryBegin(duckdb::ClientContext& context) override {
    if (interrupted_) context.Interrupt();
  }

 private:
  const std::atomic<bool>& interrupted_;
};

}  // namespace

Database::Database(std::shared_ptr<storage::ObjectStore> store, EngineOptions options,
                   std::shared_ptr<Database> owner)
    : store_(std::move(store)), options_(std::move(options)), owner_(std::move(owner)) {}

Database::Instance& Database::start() {
  duckdb::DBConfig config;
  configure(config, options_);
  const std::string spillFolder = config.options.temporary_directory;
  Instance& started = instances_.emplace_back(config);
  duckdb::DatabaseInstance& database = *started.database.instance;
  database.GetFileSystem().RegisterSubSystem(makeSpillFileSystem(spillFolder));
  database.GetFileSystem().RegisterSubSystem(makeStoreFileSystem(store_, spillFolder));
  duckdb::ExtensionLoader loader(database, "sandur");
  registerScanFunction(loader);
  registerReshapeFunction(loader);
  registerFileSink(loader);
  registerTransformFunction(loader);
  registerNativeFunctions(database);
  guardOptimizer(database.config);
  aidOptimizer(database.config);
  guardErrors(database);
  return started;
}

Database::Instance& Database::instance() {
  const std::scoped_lock lock(mutex_);
  if (!instances_.empty() && !duckdb::ValidChecker::IsInvalidated(*instances_.back().database.instance)) {
    return instances_.back();
  }
  outsideDuck([&] {
    Instance& started = owner_ ? instances_.emplace_back(*owner_->instance().database.instance) : start();
    guardMainConnection(*started.main.context);
    auto& client = duckdb::ClientConfig::GetConfig(*started.main.context);
    client.enable_progress_bar = true;
    client.print_progress_bar = false;
    client.wait_time = 0;
    started.main.context->registered_state->GetOrCreate<InterruptKeeper>("sandur_interrupt", interrupted_);
    mainContext_ = started.main.context.get();
  });
  return instances_.back();
}

duckdb::Connection& Database::main() {
  duckdb::Connection& connection = instance().main;
  checkInterrupt();
  return connection;
}

std::unique_ptr<duckdb::Connection> Database::connect() {
  return std::make_unique<duckdb::Connection>(instance().database);
}

void Database::interrupt() noexcept {
  interrupted_ = true;
  if (duckdb::ClientContext* context = mainContext_) context->Interrupt();
}

void Database::checkInterrupt() const {
  if (interrupted_) fail(ErrorCode::kCancelled, "the statement was cancelled");
}

double Database::progress() const {
  duckdb::ClientContext* context = mainContext_;
  return context == nullptr ? -1 : context->GetQueryProgress().GetPercentage() / 100;
}

}  // namespace sandur::engine
