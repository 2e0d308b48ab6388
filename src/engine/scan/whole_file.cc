#include "engine/scan/whole_file.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/parallel/task_scheduler.hpp>
#include <mutex>
#include <parquet_reader.hpp>

#include "base/parallel.h"
#include "engine/errors.h"
#include "engine/scan/file_columns.h"

namespace sandur::engine {
namespace {

void scanFile(duckdb::ClientContext& context, const ScanRelation& relation, const ScanFile& file,
              const std::function<void(duckdb::DataChunk&)>& visit) {
  duckdb::MultiFileReaderData data(duckdb::make_shared_ptr<duckdb::ParquetReader>(
      context, duckdb::OpenFileInfo(file.path), duckdb::ParquetOptions(context)));
  duckdb::vector<duckdb::ColumnIndex> wanted;
  while (wanted.size() < relation.columns.size()) wanted.emplace_back(wanted.size());
  prepareFile(context, relation, file, wanted, nullptr, data);
  auto& reader = data.reader->Cast<duckdb::ParquetReader>();

  duckdb::vector<duckdb::LogicalType> storedTypes;
  for (const auto& column : reader.column_indexes)
    storedTypes.push_back(reader.columns[column.GetPrimaryIndex()].type);
  duckdb::vector<duckdb::LogicalType> types;
  for (const auto& expression : data.expressions) types.push_back(expression->return_type);

  std::mutex visiting;
  const auto scanGroup = [&](size_t group) {
    duckdb::DataChunk stored;
    duckdb::DataChunk rows;
    stored.Initialize(context, storedTypes);
    rows.Initialize(context, types);
    duckdb::ExpressionExecutor executor(context, data.expressions);
    duckdb::ParquetReaderScanState state;
    reader.InitializeScan(context, state, {group});
    while (reader.Scan(context, state, stored).GetResultType() != duckdb::AsyncResultType::FINISHED) {
      if (stored.size() == 0) continue;
      rows.Reset();
      executor.Execute(stored, rows);
      const std::scoped_lock lock(visiting);
      visit(rows);
    }
  };
  parallelFor(reader.NumRowGroups(), scanGroup,
              duckdb::TaskScheduler::GetScheduler(context).NumberOfThreads());
}

}  // namespace

void readWholeFile(duckdb::ClientContext& context, const ScanRelation& relation, const ScanFile& file,
                   const std::function<void(duckdb::DataChunk&)>& visit) {
  try {
    scanFile(context, relation, file, visit);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {  // the reader throws more than DuckDB's own kinds
    throwFromDuck(duckdb::ErrorData(error));
  }
}

}  // namespace sandur::engine
