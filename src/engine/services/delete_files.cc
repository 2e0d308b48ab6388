#include <duckdb/function/create_sort_key.hpp>

#include "base/error.h"
#include "engine/database.h"
#include "engine/services/services.h"
#include "engine/statements.h"
#include "iceberg/scan/position_deletes.h"

namespace sandur::engine {
namespace {

using duckdb::FlatVector;

class DuckDeleteReader final : public iceberg::DeleteReader {
 public:
  explicit DuckDeleteReader(std::shared_ptr<Database> database) : database_(std::move(database)) {}

  std::map<std::string, Bitmap> readPositionDeletes(const std::string& path) override {
    const Schema schema{.fields = iceberg::positionDeleteColumns()};
    const auto scan = std::make_shared<FileListScan>(path, schema, ColumnMatching{.mapping = mappingOf(schema.fields)},
                                                     std::vector<ScanFile>{{.path = path}});
    std::map<std::string, Bitmap> positions;
    auto current = positions.end();
    const auto connection = database_->connect();
    forEachChunk(*connection, lowerFor(*connection, dialect::scan(tableRelation(scan))), [&](duckdb::DataChunk& chunk) {
      const auto* files = FlatVector::GetData<duckdb::string_t>(chunk.data[0]);
      const auto* rows = FlatVector::GetData<int64_t>(chunk.data[1]);
      for (duckdb::idx_t i = 0; i < chunk.size(); ++i) {
        if (FlatVector::IsNull(chunk.data[0], i) || FlatVector::IsNull(chunk.data[1], i) || rows[i] < 0) {
          fail(ErrorCode::kCorrupt, "the delete file {} has a row without a path or a position", path);
        }
        const std::string_view file(files[i].GetData(), files[i].GetSize());
        if (current == positions.end() || current->first != file) current = positions.try_emplace(std::string(file)).first;
        current->second.add(static_cast<uint64_t>(rows[i]));
      }
    });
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
    forEachChunk(*connection, lowerFor(*connection, dialect::project(rows, columns)), [&](duckdb::DataChunk& chunk) {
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

 private:
  std::shared_ptr<Database> database_;
};

}  // namespace

std::shared_ptr<iceberg::DeleteReader> makeDeleteReader(std::shared_ptr<Database> database) {
  return std::make_shared<DuckDeleteReader>(std::move(database));
}

}  // namespace sandur::engine
