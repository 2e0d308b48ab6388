#include "engine/scan/scan_function.h"

#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <mutex>

#include "engine/catalog/statement_catalog.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/lower/error_guards.h"
#include "engine/scan/file_columns.h"
#include "engine/scan/pushdown.h"
#include "engine/scan/source_function.h"
#include "table/file_settings.h"

namespace sandur::engine {
namespace {

using duckdb::ClientContext;
using duckdb::idx_t;
using duckdb::make_uniq;
using duckdb::MultiFileList;
using duckdb::unique_ptr;

// Plans as late as it can, so that it does so once, with every filter known.
class PlannedFiles final : public MultiFileList {
 public:
  PlannedFiles(std::shared_ptr<const ScanRelation> relation, Predicate filter)
      : relation_(std::move(relation)), filter_(std::move(filter)) {}

  const ScanRelation& relation() const { return *relation_; }

  const std::vector<ScanFile>& files() const {
    const std::scoped_lock lock(mutex_);
    if (!files_) files_ = insideDuck([&] { return relation_->scan->files(filter_); });
    return *files_;
  }

  // The number of rows, where the table's metadata tells it for certain.
  std::optional<int64_t> exactRows() const {
    if (filter_.op != Predicate::Op::kTrue) return std::nullopt;
    int64_t rows = 0;
    for (const ScanFile& file : files()) {
      if (!file.rowCount || file.deletedRows || __builtin_add_overflow(rows, *file.rowCount, &rows))
        return std::nullopt;
    }
    return rows;
  }

  unique_ptr<MultiFileList> ComplexFilterPushdown(
      ClientContext& /*context*/, const duckdb::MultiFileOptions& /*options*/,
      duckdb::MultiFilePushdownInfo& info,
      duckdb::vector<unique_ptr<duckdb::Expression>>& filters) const override {
    std::vector<Predicate> parts{filter_};
    for (const auto& filter : filters) parts.push_back(toPredicate(*filter, *relation_, info.column_ids));
    return make_uniq<PlannedFiles>(relation_, Predicate::allOf(std::move(parts)));
  }

  unique_ptr<MultiFileList> DynamicFilterPushdown(ClientContext& /*context*/,
                                                  const duckdb::MultiFileOptions& /*options*/,
                                                  const duckdb::vector<std::string>& /*names*/,
                                                  const duckdb::vector<duckdb::LogicalType>& types,
                                                  const duckdb::vector<duckdb::column_t>& columnIds,
                                                  duckdb::TableFilterSet& filters) const override {
    std::vector<Predicate> parts{filter_};
    for (const auto& [index, filter] : filters.filters) {
      const duckdb::BoundColumnRefExpression column(types.at(columnIds.at(index)),
                                                    duckdb::ColumnBinding(0, index));
      parts.push_back(toPredicate(*filter->ToExpression(column), *relation_, columnIds));
    }
    return make_uniq<PlannedFiles>(relation_, Predicate::allOf(std::move(parts)));
  }

  duckdb::vector<duckdb::OpenFileInfo> GetAllFiles() const override {
    duckdb::vector<duckdb::OpenFileInfo> all;
    for (const ScanFile& file : files()) all.emplace_back(file.path);
    return all;
  }

  duckdb::vector<duckdb::OpenFileInfo> GetDisplayFileList(duckdb::optional_idx /*most*/) const override {
    return {};
  }
  duckdb::FileExpandResult GetExpandResult() const override {
    return duckdb::FileExpandResult::MULTIPLE_FILES;
  }
  idx_t GetTotalFileCount() const override { return files().size(); }
  unique_ptr<MultiFileList> Copy() const override { return make_uniq<PlannedFiles>(relation_, filter_); }

  unique_ptr<duckdb::NodeStatistics> GetCardinality(ClientContext& /*context*/) const override {
    constexpr int64_t kBytesPerRow = 20;  // a guess, for files whose rows nobody counted
    auto rows = insideDuck([&] { return relation_->scan->estimatedRows(); });
    if (!rows) {
      rows = 0;
      for (const ScanFile& file : files()) *rows += file.rowCount.value_or(file.sizeInBytes / kBytesPerRow);
    }
    return make_uniq<duckdb::NodeStatistics>(static_cast<idx_t>(std::max<int64_t>(*rows, 1)));
  }

 protected:
  duckdb::OpenFileInfo GetFile(idx_t index) const override {
    return index < files().size() ? duckdb::OpenFileInfo(files()[index].path) : duckdb::OpenFileInfo();
  }

 private:
  std::shared_ptr<const ScanRelation> relation_;
  Predicate filter_;
  mutable std::mutex mutex_;
  mutable std::optional<std::vector<ScanFile>> files_;
};

class RelationReader final : public duckdb::MultiFileReader {
 public:
  duckdb::shared_ptr<MultiFileList> CreateFileList(ClientContext& context,
                                                   const duckdb::vector<std::string>& paths,
                                                   const duckdb::FileGlobInput& /*glob*/) override {
    return duckdb::make_shared_ptr<PlannedFiles>(StatementCatalog::of(context).scan(paths.at(0)),
                                                 Predicate{});
  }

  bool Bind(duckdb::MultiFileOptions& /*options*/, MultiFileList& files,
            duckdb::vector<duckdb::LogicalType>& types, duckdb::vector<std::string>& names,
            duckdb::MultiFileReaderBindData& /*data*/) override {
    const ScanRelation& relation = files.Cast<PlannedFiles>().relation();
    for (const auto* columns : {&relation.columns, &relation.hiddenColumns}) {
      for (const Field& column : *columns)
        types.push_back(insideDuck([&] { return toDuckType(column.type); }));
    }
    if (relation.hiddenColumns.size() == static_cast<size_t>(ExtraColumn::kFirstRowId))
      types.insert(types.end(), 2, duckdb::LogicalTypeId::BIGINT);
    while (names.size() < types.size()) names.push_back(fmt::format("c{}", names.size()));
    return true;
  }

  duckdb::ReaderInitializeType InitializeReader(
      duckdb::MultiFileReaderData& data, const duckdb::MultiFileBindData& /*bindData*/,
      const duckdb::vector<duckdb::MultiFileColumnDefinition>& /*columns*/,
      const duckdb::vector<duckdb::ColumnIndex>& wanted, duckdb::optional_ptr<duckdb::TableFilterSet> filters,
      ClientContext& context, duckdb::MultiFileGlobalState& state) override {
    const auto& list = state.file_list.Cast<PlannedFiles>();
    const ScanFile& file = list.files().at(data.reader->file_list_idx.GetIndex());
    return insideDuck([&] { return prepareFile(context, list.relation(), file, wanted, filters, data); })
               ? duckdb::ReaderInitializeType::INITIALIZED
               : duckdb::ReaderInitializeType::SKIP_READING_FILE;
  }

  unique_ptr<MultiFileReader> Copy() const override { return make_uniq<RelationReader>(); }
};

duckdb::InsertionOrderPreservingMap<std::string> describeScan(duckdb::TableFunctionToStringInput& input) {
  const auto& list = input.bind_data->Cast<duckdb::MultiFileBindData>().file_list->Cast<PlannedFiles>();
  const TableScan& scan = *list.relation().scan;
  const auto kept = static_cast<int64_t>(list.files().size());
  const int64_t total = insideDuck([&] {
    const auto known = scan.totalFiles();
    return known ? *known : static_cast<int64_t>(scan.files({}).size());
  });
  duckdb::InsertionOrderPreservingMap<std::string> lines;
  lines["Table"] = scan.name();
  lines["Files kept"] = std::to_string(kept);
  lines["Files skipped"] = std::to_string(total - kept);
  return lines;
}

// With this, DuckDB answers a count(*) that has no filter and no groups.
duckdb::vector<duckdb::PartitionStatistics> countRows(ClientContext& /*context*/,
                                                      duckdb::GetPartitionStatsInput& input) {
  const auto rows =
      input.bind_data->Cast<duckdb::MultiFileBindData>().file_list->Cast<PlannedFiles>().exactRows();
  if (!rows) return {};
  duckdb::PartitionStatistics table;
  table.count = *rows;
  table.count_type = duckdb::CountType::COUNT_EXACT;
  return {table};
}

// A text column of a small table, such as a list of countries, is taken to name its rows. DuckDB would expect
// a fifth of them to equal a constant, and join the table too late. This is only for the order of joins.
unique_ptr<duckdb::BaseStatistics> guessDistinctValues(ClientContext& /*context*/,
                                                       const duckdb::FunctionData* data,
                                                       duckdb::column_t column) {
  constexpr int64_t kSmallTableRows = 1000;
  const auto& bound = data->Cast<duckdb::MultiFileBindData>();
  if (column >= bound.types.size() || bound.types[column].id() != duckdb::LogicalTypeId::VARCHAR)
    return nullptr;
  const TableScan& scan = *bound.file_list->Cast<PlannedFiles>().relation().scan;
  const auto rows = insideDuck([&] { return scan.estimatedRows(); });
  if (!rows || *rows > kSmallTableRows) return nullptr;
  auto statistics = duckdb::BaseStatistics::CreateUnknown(bound.types[column]).ToUnique();
  statistics->SetDistinctCount(*rows);
  return statistics;
}

// The reader may try its filters in any order, and an OR is slow on all rows. So it waits for the others,
// and so does one that they may keep from failing.
bool readerTakes(ClientContext& /*context*/, const duckdb::LogicalGet& scan, duckdb::Expression& filter) {
  if (hidesFailure(filter)) return false;
  return filter.GetExpressionType() != duckdb::ExpressionType::CONJUNCTION_OR ||
         scan.table_filters.filters.empty();
}

// Spark would keep the rows that it had read of a file that turns out damaged, however many those are.
[[noreturn]] void explainDamage(const duckdb::TableFunctionInput& input, const std::exception& failure) {
  const auto& list = input.bind_data->Cast<duckdb::MultiFileBindData>().file_list->Cast<PlannedFiles>();
  const auto* settings = dynamic_cast<const FileSettings*>(list.relation().scan.get());
  if (settings == nullptr || !settings->skipsCorrupt) throw;
  const Error error = errorOf(duckdb::ErrorData(failure));
  if (error.code() != ErrorCode::kCorrupt && error.code() != ErrorCode::kBadValue) throw;
  throwIntoDuck(error.reworded(fmt::format("{}. {}", error.what(), kSkipsOnlyWholeFiles)));
}

}  // namespace

void registerScanFunction(duckdb::ExtensionLoader& loader) {
  duckdb::TableFunction scan = loader.GetTableFunction("parquet_scan").functions.GetFunctionByOffset(0);
  scan.name = kScanFunction;
  scan.get_multi_file_reader = [](const duckdb::TableFunction&) -> unique_ptr<duckdb::MultiFileReader> {
    return make_uniq<RelationReader>();
  };
  scan.get_virtual_columns = [](ClientContext&, duckdb::optional_ptr<duckdb::FunctionData> data) {
    auto& columns = data->Cast<duckdb::MultiFileBindData>().virtual_columns;
    columns.emplace(duckdb::COLUMN_IDENTIFIER_EMPTY, duckdb::TableColumn("", duckdb::LogicalTypeId::BOOLEAN));
    return columns;
  };
  static const duckdb::table_function_t kRead = scan.function;
  scan.function = [](ClientContext& context, duckdb::TableFunctionInput& input, duckdb::DataChunk& rows) {
    try {
      kRead(context, input, rows);
    } catch (const std::exception& failure) {
      explainDamage(input, failure);
    }
  };
  scan.to_string = describeScan;
  scan.get_partition_stats = countRows;
  scan.statistics = guessDistinctValues;
  scan.pushdown_expression = readerTakes;
  // The optimizer merges scans that serialize alike, which two of the same files with other deletes would.
  scan.verify_serialization = false;
  scan.serialize = nullptr;
  scan.deserialize = nullptr;
  // These go by the files' footers and numbers, which know nothing of deletes and pruning.
  scan.get_row_id_columns = nullptr;
  scan.late_materialization = false;
  loader.RegisterFunction(std::move(scan));
  loader.RegisterFunction(sourceFunction());
}

}  // namespace sandur::engine
