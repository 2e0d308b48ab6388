#include <algorithm>
#include <duckdb/function/create_sort_key.hpp>

#include "base/error.h"
#include "engine/catalog/row_source.h"
#include "engine/database.h"
#include "engine/native/memory_account.h"
#include "engine/parquet/duck_parquet_io.h"
#include "engine/scan/whole_file.h"
#include "engine/statements.h"
#include "engine/write/file_sink.h"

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

// One piece of all the positions, ascending.
PieceReader piecesOf(const Bitmap& positions) {
  RowPiece piece{.read = [next = positions.begin(), end = positions.end()](RowBuffer& buffer) mutable {
    if (next == end) return false;
    for (size_t i = 0; i < STANDARD_VECTOR_SIZE && next != end; ++i, ++next, ++buffer.rows)
      buffer.values.push_back(Value::ofInt(static_cast<int64_t>(*next)));
    return true;
  }};
  return [left = std::optional(std::move(piece))]() mutable { return std::exchange(left, std::nullopt); };
}

}  // namespace

std::map<std::string, Bitmap> DuckParquetIo::readPositions(const std::string& path,
                                                           const std::vector<Field>& columns) {
  const Schema schema{.fields = columns};
  const ScanFile file{.path = path};
  const auto scan = std::make_shared<FileListScan>(
      path, schema, ColumnMatching{.mapping = mappingOf(schema.fields)}, std::vector{file});
  std::map<std::string, Bitmap> positions;
  readWholeFile(*database_->connect()->context, dynamic_cast<const ScanRelation&>(*tableRelation(scan)), file,
                [&](duckdb::DataChunk& chunk) { addPositions(chunk, path, positions); });
  return positions;
}

std::vector<WrittenFile> DuckParquetIo::writePositions(const std::vector<Field>& columns,
                                                       const std::vector<PositionFile>& files) {
  if (files.empty()) return {};
  // The parts are in the order to write, which a partitioned write keeps, so nothing needs sorting.
  const Type number = Type::of(TypeKind::kLong);
  PieceSource source{.name = "positions",
                     .columns = {columns.at(0), columns.at(1), {.name = "file", .type = number}}};
  std::vector<const Bitmap*> parts;
  for (int64_t file = 0; file < std::ssize(files); ++file) {
    for (const auto& [text, positions] : files[file].positions) {
      source.parts.push_back({.constants = {{0, Value::ofString(text)}, {2, Value::ofInt(file)}}});
      parts.push_back(&positions);
    }
  }
  source.open = [&parts](size_t part, const std::vector<size_t>& /*columns*/) {
    return piecesOf(*parts[part]);
  };

  const WriteSpec spec{
      .columns = columns, .partitionTypes = {number}, .nextPath = [&](const std::vector<Value>& key) {
        return files.at(key[0].asInt()).path;
      }};
  duckdb::Connection& connection = database_->main();
  std::vector<WrittenFile> written(files.size());
  for (WrittenFile& file :
       writeFiles(connection, database_->store(),
                  lowerFor(connection, dialect::scan(sourceRelation(std::move(source)))), spec)) {
    const int64_t place = std::exchange(file.partition, {})[0].asInt();
    written[place] = std::move(file);
  }
  return written;
}

void DuckParquetIo::readKeys(std::shared_ptr<const TableScan> scan, const std::vector<int>& fieldIds,
                             const std::function<void(int64_t, std::string_view)>& visit) {
  const Schema& schema = scan->schema();
  const auto rows = dialect::scan(tableRelation(scan, schema.fields));
  std::vector<dialect::NamedExpr> columns;
  for (const int id : fieldIds) columns.push_back({"key", fieldById(schema, *rows, id)});
  columns.push_back({"position", dialect::columnRef(rows->output.back())});

  const duckdb::OrderModifiers order(duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_FIRST);
  const auto connection = database_->connect();
  forEachChunk(*connection, lowerFor(*connection, dialect::project(rows, columns)),
               [&](duckdb::DataChunk& chunk) {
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

std::shared_ptr<std::pmr::memory_resource> DuckParquetIo::memory() {
  return std::make_shared<MemoryAccount>(*database_->connect()->context->db);
}

}  // namespace sandur::engine
