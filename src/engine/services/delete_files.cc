#include <algorithm>
#include <duckdb/function/create_sort_key.hpp>

#include "base/error.h"
#include "engine/database.h"
#include "engine/native/memory_account.h"
#include "engine/scan/whole_file.h"
#include "engine/services/services.h"
#include "engine/statements.h"
#include "formats/iceberg/scan/position_deletes.h"

namespace sandur::engine {
namespace {

using duckdb::FlatVector;

void addPositions(duckdb::DataChunk& chunk, const std::string& path,
                  std::map<std::string, Bitmap>& positions) {
  const duckdb::idx_t count = chunk.size();
  chunk.data[1].Flatten(count);
  const auto* rows = FlatVector::GetData<int64_t>(chunk.data[1]);
  if (duckdb::VectorOperations::HasNull(chunk.data[0], count) ||
      duckdb::VectorOperations::HasNull(chunk.data[1], count) ||
      std::any_of(rows, rows + count, [](int64_t row) { return row < 0; })) {
    fail(ErrorCode::kCorrupt, "the delete file {} has a row without a path or a position", path);
  }
  duckdb::UnifiedVectorFormat files;
  chunk.data[0].ToUnifiedFormat(count, files);
  const auto fileAt = [&](duckdb::idx_t row) -> const duckdb::string_t& {
    return duckdb::UnifiedVectorFormat::GetData<duckdb::string_t>(files)[files.sel->get_index(row)];
  };
  for (duckdb::idx_t begin = 0, end = 0; begin < count; begin = end) {
    const duckdb::string_t& file = fileAt(begin);
    while (end < count && (&fileAt(end) == &file || fileAt(end) == file)) ++end;
    positions[file.GetString()].addMany(end - begin, reinterpret_cast<const uint64_t*>(rows + begin));
  }
}

class DuckDeleteReader final : public iceberg::DeleteReader {
 public:
  explicit DuckDeleteReader(std::shared_ptr<Database> database) : database_(std::move(database)) {}

  std::map<std::string, Bitmap> readPositionDeletes(const std::string& path) override {
    const Schema schema{.fields = iceberg::positionDeleteColumns()};
    const ScanFile file{.path = path};
    const auto scan = std::make_shared<FileListScan>(
        path, schema, ColumnMatching{.mapping = mappingOf(schema.fields)}, std::vector{file});
    std::map<std::string, Bitmap> positions;
    readWholeFile(*database_->connect()->context, dynamic_cast<const ScanRelation&>(*tableRelation(scan)),
                  file, [&](duckdb::DataChunk& chunk) { addPositions(chunk, path, positions); });
    return positions;
  }

  void readKeys(std::shared_ptr<const TableScan> scan, const std::vector<int>& fieldIds,
                const std::function<void(int64_t, std::string_view)>& visit) override {
    const Schema& schema = scan->schema();
    const auto rows = dialect::scan(tableRelation(scan, schema.fields));
    std::vector<dialect::NamedExpr> columns;
    for (const int id : fieldIds) columns.push_back({"key", fieldById(schema, *rows, id)});
    columns.push_back({"position", dialect::columnRef(rows->output.back())});

    const duckdb::OrderModifiers order(duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_FIRST);
    const auto connection = database_->connect();
    forEachChunk(
        *connection, lowerFor(*connection, dialect::project(rows, columns)), [&](duckdb::DataChunk& chunk) {
          duckdb::DataChunk positions;
          chunk.Split(positions, fieldIds.size());
          duckdb::Vector keys(duckdb::LogicalTypeId::BLOB);
          duckdb::CreateSortKeyHelpers::CreateSortKey(chunk, {fieldIds.size(), order}, keys);
          keys.Flatten(chunk.size());
          for (duckdb::idx_t i = 0; i < chunk.size(); ++i) {
            const auto& key = FlatVector::GetData<duckdb::string_t>(keys)[i];
            visit(FlatVector::GetData<int64_t>(positions.data[0])[i], {key.GetData(), key.GetSize()});
          }
        });
  }

  std::shared_ptr<std::pmr::memory_resource> memory() override {
    return std::make_shared<dialect::MemoryAccount>(*database_->connect()->context->db);
  }

 private:
  std::shared_ptr<Database> database_;
};

}  // namespace

std::shared_ptr<iceberg::DeleteReader> makeDeleteReader(std::shared_ptr<Database> database) {
  return std::make_shared<DuckDeleteReader>(std::move(database));
}

}  // namespace sandur::engine
