#include <duckdb/common/types/column/column_data_collection.hpp>
#include <duckdb/parser/expression/cast_expression.hpp>
#include <duckdb/parser/tableref/column_data_ref.hpp>

#include "engine/database.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/parquet/duck_parquet_io.h"
#include "engine/parquet/struct_chunk.h"
#include "engine/scan/reshape.h"
#include "engine/statements.h"
#include "engine/write/parquet_file.h"
#include "table/json.h"
#include "table/scan_by_name.h"

namespace sandur::engine {
namespace {

// Only so many records are in memory in Parquet's form.
constexpr duckdb::idx_t kGroupRows = 16'384;

// Of a row in c0: its JSON, and the bulky field if that is text, which the JSON then lacks.
duckdb::vector<DuckExpr> jsonAndBulky(Type row, const ParquetIo::BulkyField& bulky) {
  DuckExpr rest = duckColumn("c0");
  DuckExpr apart = duckConstant(duckdb::Value(""));
  for (Field& column : row.fields) {
    std::vector<Field>& fields = column.type.fields;
    const Field* field = column.name == bulky.column ? findField(fields, bulky.field) : nullptr;
    if (field == nullptr || !field->type.is(TypeKind::kString) || fields.size() == 1) continue;
    apart =
        duckCall("struct_extract", duckCall("struct_extract", duckColumn("c0"), duckConstant(bulky.column)),
                 duckConstant(bulky.field));
    fields.erase(fields.begin() + (field - fields.data()));
    rest = duckdb::make_uniq<duckdb::CastExpression>(toNamedDuckType(row), std::move(rest));
  }
  duckdb::vector<DuckExpr> both;
  both.push_back(duckCall("to_json", std::move(rest)));
  both.push_back(std::move(apart));
  return both;
}

std::string_view textAt(const duckdb::Vector& column, duckdb::idx_t row) {
  if (duckdb::FlatVector::IsNull(column, row)) return {};
  const duckdb::string_t& text = duckdb::FlatVector::GetData<duckdb::string_t>(column)[row];
  return {text.GetData(), text.GetSize()};
}

duckdb::unique_ptr<duckdb::TableRef> linesOf(const std::vector<std::string>& lines) {
  const duckdb::vector<duckdb::LogicalType> types{duckdb::LogicalTypeId::VARCHAR};
  auto rows = duckdb::make_uniq<duckdb::ColumnDataCollection>(duckdb::Allocator::DefaultAllocator(), types);
  duckdb::DataChunk chunk;
  chunk.Initialize(duckdb::Allocator::DefaultAllocator(), types);
  for (size_t begin = 0; begin < lines.size(); begin += STANDARD_VECTOR_SIZE) {
    chunk.SetCardinality(std::min<size_t>(STANDARD_VECTOR_SIZE, lines.size() - begin));
    std::copy_n(lines.begin() + begin, chunk.size(),
                duckdb::FlatVector::GetData<duckdb::string_t>(chunk.data[0]));
    rows->Append(chunk);
  }
  auto table = duckdb::make_uniq<duckdb::ColumnDataRef>(std::move(rows), duckdb::vector<std::string>{"line"});
  table->alias = "lines";
  return table;
}

}  // namespace

void DuckParquetIo::readRecords(const std::string& path, const std::vector<Field>& columns,
                                const BulkyField& bulky, const VisitRecord& visit) {
  const auto scan = scanByName(path, columns, {{.path = path}});
  const auto rows = dialect::scan(tableRelation(scan));
  std::vector<dialect::ExprPtr> parts;
  for (size_t i = 0; i < columns.size(); ++i) parts.push_back(dialect::columnRef(rows->output[i]));
  const Type rowType = asSparkShows(Type::structOf(columns));

  const auto connection = database_->connect();
  auto records =
      lowerFor(*connection, dialect::project(rows, {{"row", dialect::makeStruct(parts, rowType)}}));
  auto named = duckSelect(
      duckCall(kReshapeFunction, duckColumn("c0"), duckConstant(duckdb::Value(toNamedDuckType(rowType)))),
      duckFrom(std::move(records)));
  forEachChunk(*connection, duckSelect(jsonAndBulky(rowType, bulky), duckFrom(std::move(named))),
               [&](duckdb::DataChunk& chunk) {
                 for (duckdb::idx_t i = 0; i < chunk.size(); ++i)
                   visit(textAt(chunk.data[0], i), textAt(chunk.data[1], i));
               });
}

void DuckParquetIo::writeRecords(const std::string& path, const std::vector<Field>& columns,
                                 const std::vector<std::string>& objects, const StructRows& more) {
  const auto connection = database_->connect();
  const std::string structure =
      JsonWriter().string(toNamedDuckType(Type::structOf(columns)).ToString()).take();
  auto parsed =
      duckSelect(duckCall("from_json", duckColumn("line"), duckConstant(structure)), linesOf(objects));
  duckdb::vector<DuckExpr> parts;
  for (const Field& column : columns) {
    parts.push_back(duckCall("struct_extract", duckColumn("c0"), duckConstant(column.name)));
  }
  const auto others = startStatement(*connection, duckSelect(std::move(parts), duckFrom(std::move(parsed))));
  const WriteSpec spec{.columns = columns, .codec = "snappy", .nextPath = [&](const auto&) { return path; }};
  outsideDuck([&] {
    connection->BeginTransaction();
    const ParquetFormat format(*connection->context, database_->store(), spec, false);
    ParquetFile file(format, {});
    auto rows = others->Cast<duckdb::MaterializedQueryResult>().TakeCollection();
    const duckdb::vector<duckdb::LogicalType> types = rows->Types();
    size_t left = more.count;
    do {
      if (!rows)
        rows = duckdb::make_uniq<duckdb::ColumnDataCollection>(duckdb::Allocator::DefaultAllocator(), types);
      while (left > 0 && rows->Count() < kGroupRows) {
        duckdb::DataChunk chunk;
        chunk.Initialize(duckdb::Allocator::DefaultAllocator(), types);
        fillStructChunk(chunk, more, std::min<size_t>(left, chunk.GetCapacity()));
        left -= chunk.size();
        rows->Append(chunk);
      }
      file.add(RowGroup(std::exchange(rows, nullptr), columns));
    } while (left > 0);
    file.close();
  });
}

}  // namespace sandur::engine
