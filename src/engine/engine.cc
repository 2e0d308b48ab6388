#include "engine/engine.h"

#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/main/prepared_statement_data.hpp>
#include <duckdb/main/stream_query_result.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/parser/statement/create_statement.hpp>
#include <duckdb/parser/statement/drop_statement.hpp>

#include "base/ids.h"
#include "dialect/recursion.h"
#include "engine/arrow.h"
#include "engine/database.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/parquet/duck_parquet_io.h"
#include "engine/statements.h"
#include "engine/write/file_sink.h"

namespace sandur::engine {
namespace {

class DuckRowStream final : public RowStream {
 public:
  DuckRowStream(std::shared_ptr<Database> database, dialect::PlanPtr plan, bool stream)
      : database_(std::move(database)), plan_(std::move(plan)), columns_(dialect::outputFields(*plan_)) {
    duckdb::Connection& connection = database_->main();
    result_ = startStatement(connection, lowerFor(connection, plan_), stream);
  }

  bool next(Value::Items& row) override {
    if (!result_) return false;
    if (!chunk_ || position_ == chunk_->size()) {
      database_->checkInterrupt();
      chunk_ = fetchChunk(*result_);
      position_ = 0;
      if (!chunk_) result_.reset();
      if (!chunk_) return false;
    }
    row.resize(columns_.size());
    for (size_t i = 0; i < row.size(); ++i) row[i] = cell(chunk_->data[i], columns_[i].type);
    ++position_;
    return true;
  }

  void exportArrow(ArrowArrayStream* stream, std::optional<Error>* failure) override {
    exportResult(std::move(result_), plan_, database_, stream, failure);
  }

 private:
  Value cell(duckdb::Vector& column, const Type& type) const {
    if (duckdb::FlatVector::IsNull(column, position_)) return {};
    if (column.GetType().id() != duckdb::LogicalTypeId::VARCHAR)
      return fromDuckValue(column.GetValue(position_), type);
    return Value::ofString(duckdb::FlatVector::GetData<duckdb::string_t>(column)[position_].GetString());
  }

  std::shared_ptr<Database> database_;
  dialect::PlanPtr plan_;
  std::vector<Field> columns_;
  duckdb::unique_ptr<duckdb::QueryResult> result_;
  duckdb::unique_ptr<duckdb::DataChunk> chunk_;
  size_t position_ = 0;
};

// Drops the table when it goes.
struct TableLease {
  std::unique_ptr<duckdb::Connection> connection;
  std::string table;

  ~TableLease() {
    auto drop = duckdb::make_uniq<duckdb::DropStatement>();
    drop->info->type = duckdb::CatalogType::TABLE_ENTRY;
    drop->info->name = table;
    connection->Query(std::move(drop));  // a failure only leaves the rows until the session ends
  }
};

dialect::StoredRows storeRows(Database& database, DuckSelect rows, std::vector<Field> columns) {
  auto relation = std::make_shared<StoredRelation>();
  relation->columns = std::move(columns);
  relation->table = fmt::format("rows{}", randomId());
  auto info = duckdb::make_uniq<duckdb::CreateTableInfo>(INVALID_CATALOG, DEFAULT_SCHEMA, relation->table);
  info->query = std::move(rows);
  auto create = duckdb::make_uniq<duckdb::CreateStatement>();
  create->info = std::move(info);
  const auto result = startStatement(database.main(), std::move(create));
  relation->lease = std::make_shared<TableLease>(database.connect(), relation->table);
  return {relation, fetchChunk(*result)->GetValue(0, 0).GetValue<int64_t>()};
}

dialect::StoredRows storePlan(Database& database, const dialect::PlanPtr& plan) {
  return storeRows(database, lowerFor(database.main(), plan), dialect::outputFields(*plan));
}

dialect::PlanPtr runnable(Database& database, const dialect::PlanPtr& plan) {
  return dialect::withRecursionsRun(plan,
                                    [&](const dialect::PlanPtr& rows) { return storePlan(database, rows); });
}

}  // namespace

Engine::Engine(std::shared_ptr<storage::ObjectStore> store, const EngineOptions& options,
               const Engine* beside)
    : database_(std::make_shared<Database>(std::move(store), options,
                                           beside != nullptr ? beside->database_ : nullptr)),
      parquet_(std::make_shared<DuckParquetIo>(database_)) {}

std::unique_ptr<RowStream> Engine::run(const dialect::PlanPtr& plan) {
  return std::make_unique<DuckRowStream>(database_, runnable(*database_, plan), true);
}

std::unique_ptr<RowStream> Engine::runWhole(const dialect::PlanPtr& plan) {
  return std::make_unique<DuckRowStream>(database_, runnable(*database_, plan), false);
}

std::vector<Value::Items> Engine::collect(const dialect::PlanPtr& plan) {
  std::vector<Value::Items> rows;
  const auto stream = run(plan);
  for (Value::Items row; stream->next(row);) rows.push_back(row);
  return rows;
}

Value Engine::evaluate(const dialect::ExprPtr& constant) {
  if (constant->kind == dialect::Expr::Kind::kLiteral) return constant->value;
  return collect(dialect::project(dialect::oneRow(), {{"value", constant}})).at(0).at(0);
}

// DuckDB's EXPLAIN also describes the plan before its filters are pushed down, which would list every file.
std::string Engine::explain(const dialect::PlanPtr& plan) {
  const dialect::PlanPtr rows = runnable(*database_, plan);
  duckdb::Connection& connection = database_->main();
  return outsideDuck([&] {
    const auto prepared = connection.Prepare(lowerFor(connection, rows));
    if (prepared->HasError()) throwFromDuck(prepared->GetErrorObject());
    return prepared->data->physical_plan->Root().ToString();
  });
}

dialect::RelationPtr Engine::materialize(const dialect::PlanPtr& plan) {
  return storePlan(*database_, runnable(*database_, plan)).relation;
}

dialect::RelationPtr Engine::importArrow(ArrowArrayStream* stream) {
  ArrowInput input(stream);
  const std::vector<Field> columns = input.columns(database_->main());
  return storeRows(*database_, input.select(columns), columns).relation;
}

std::vector<WrittenFile> Engine::write(const dialect::PlanPtr& plan, const WriteSpec& spec) {
  const dialect::PlanPtr rows = runnable(*database_, plan);
  duckdb::Connection& connection = database_->main();
  return writeFiles(connection, database_->store(), lowerFor(connection, rows), spec);
}

void Engine::interrupt() noexcept { database_->interrupt(); }
void Engine::resume() noexcept { database_->resume(); }
void Engine::checkInterrupt() const { database_->checkInterrupt(); }
double Engine::progress() const { return database_->progress(); }

}  // namespace sandur::engine
