#include <duckdb/common/types/column/column_data_collection.hpp>
#include <duckdb/parser/expression/cast_expression.hpp>
#include <duckdb/parser/tableref/column_data_ref.hpp>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "engine/database.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/scan/reshape.h"
#include "engine/services/checkpoint_adds.h"
#include "engine/services/services.h"
#include "engine/statements.h"
#include "engine/write/parquet_file.h"
#include "table/scan_by_name.h"

namespace sandur::engine {
namespace {

// Only so many rows of a checkpoint are in memory in Parquet's form.
constexpr duckdb::idx_t kGroupRows = 16'384;

// Keeps the typed statistics whose JSON can be read back: it has no NaN, and a timestamp needs no zone.
void keepPlainStatistics(std::vector<Field>& fields) {
  for (Field& field : fields) {
    if (field.type.is(TypeKind::kStruct)) keepPlainStatistics(field.type.fields);
    if (field.type.is(TypeKind::kTimestampTz)) field.type.kind = TypeKind::kTimestampNtz;
  }
  std::erase_if(fields, [](const Field& field) {
    const Type& type = field.type;
    if (type.is(TypeKind::kStruct)) return type.fields.empty();
    return !type.isIntegral() && !type.is(TypeKind::kDecimal) && !type.is(TypeKind::kString) &&
           !type.is(TypeKind::kDate) && !type.is(TypeKind::kTimestampNtz);
  });
}

// Leaves the actions that make a snapshot, without the typed copies of what they also hold as text.
void keepNeededColumns(std::vector<Field>& actions) {
  std::erase_if(actions, [](const Field& action) {
    const std::string& name = action.name;
    return name != "add" && name != "remove" && name != "metaData" && name != "protocol" && name != "sidecar";
  });
  for (Field& action : actions) {
    std::vector<Field>& fields = action.type.fields;
    const bool needsTyped = action.name == "add" && findField(fields, "stats") == nullptr;
    for (Field& field : fields) {
      if (!field.name.ends_with("_parsed")) continue;
      if (!needsTyped || field.name != "stats_parsed") field.type.fields.clear();
      keepPlainStatistics(field.type.fields);
    }
    std::erase_if(fields, [](const Field& field) {
      return field.name.ends_with("_parsed") && field.type.fields.empty();
    });
  }
}

// Of a row in c0: its JSON, and the statistics of its add if they are text, which the JSON then lacks.
duckdb::vector<DuckExpr> jsonAndStats(Type row) {
  DuckExpr rest = duckColumn("c0");
  DuckExpr stats = duckConstant(duckdb::Value(""));
  for (Field& action : row.fields) {
    const Field* field = action.name == "add" ? findField(action.type.fields, "stats") : nullptr;
    if (field == nullptr || !field->type.is(TypeKind::kString) || action.type.fields.size() == 1) continue;
    stats = duckCall("struct_extract", duckCall("struct_extract", duckColumn("c0"), duckConstant("add")),
                     duckConstant("stats"));
    action.type.fields.erase(action.type.fields.begin() + (field - action.type.fields.data()));
    rest = duckdb::make_uniq<duckdb::CastExpression>(toNamedDuckType(row), std::move(rest));
  }
  duckdb::vector<DuckExpr> both;
  both.push_back(duckCall("to_json", std::move(rest)));
  both.push_back(std::move(stats));
  return both;
}

std::string_view textAt(const duckdb::Vector& column, duckdb::idx_t row) {
  if (duckdb::FlatVector::IsNull(column, row)) return {};
  const duckdb::string_t& text = duckdb::FlatVector::GetData<duckdb::string_t>(column)[row];
  return {text.GetData(), text.GetSize()};
}

class DuckCheckpointIo final : public delta::CheckpointIo {
 public:
  explicit DuckCheckpointIo(std::shared_ptr<Database> database) : database_(std::move(database)) {}

  void readActions(const std::string& path, const Visit& visit) override {
    std::vector<Field> columns = readFooterColumns(*database_, path);
    keepNeededColumns(columns);
    if (columns.empty()) fail(ErrorCode::kCorrupt, "The Delta checkpoint file {} holds no action.", path);
    const auto scan = scanByName(path, columns, {{.path = path}});
    const auto rows = dialect::scan(tableRelation(scan));
    std::vector<dialect::ExprPtr> parts;
    for (size_t i = 0; i < columns.size(); ++i) parts.push_back(dialect::columnRef(rows->output[i]));
    const Type rowType = asSparkShows(Type::structOf(columns));

    const auto connection = database_->connect();
    auto actions =
        lowerFor(*connection, dialect::project(rows, {{"row", dialect::makeStruct(parts, rowType)}}));
    auto named = duckSelect(
        duckCall(kReshapeFunction, duckColumn("c0"), duckConstant(duckdb::Value(toNamedDuckType(rowType)))),
        duckFrom(std::move(actions)));
    forEachChunk(*connection, duckSelect(jsonAndStats(rowType), duckFrom(std::move(named))),
                 [&](duckdb::DataChunk& chunk) {
                   for (duckdb::idx_t i = 0; i < chunk.size(); ++i)
                     visit(textAt(chunk.data[0], i), textAt(chunk.data[1], i));
                 });
  }

  void writeActions(const std::string& path, const std::vector<Field>& columns,
                    const std::vector<std::string>& actions,
                    const std::list<delta::AddFile>& files) override {
    const auto connection = database_->connect();
    const std::string structure = nlohmann::json(toNamedDuckType(Type::structOf(columns)).ToString()).dump();
    auto parsed =
        duckSelect(duckCall("from_json", duckColumn("line"), duckConstant(structure)), linesOf(actions));
    duckdb::vector<DuckExpr> parts;
    for (const Field& column : columns) {
      parts.push_back(duckCall("struct_extract", duckColumn("c0"), duckConstant(column.name)));
    }
    const auto others =
        startStatement(*connection, duckSelect(std::move(parts), duckFrom(std::move(parsed))));
    const WriteSpec spec{
        .columns = columns, .codec = "snappy", .nextPath = [&](const auto&) { return path; }};
    outsideDuck([&] {
      connection->BeginTransaction();
      const ParquetFormat format(*connection->context, database_->store(), spec, false);
      ParquetFile file(format, {});
      auto rows = others->Cast<duckdb::MaterializedQueryResult>().TakeCollection();
      const duckdb::vector<duckdb::LogicalType> types = rows->Types();
      const size_t addColumn = findField(columns, "add") - columns.data();
      auto next = files.begin();
      do {
        if (!rows)
          rows =
              duckdb::make_uniq<duckdb::ColumnDataCollection>(duckdb::Allocator::DefaultAllocator(), types);
        while (next != files.end() && rows->Count() < kGroupRows) {
          duckdb::DataChunk chunk;
          chunk.Initialize(duckdb::Allocator::DefaultAllocator(), types);
          next = fillWithAdds(chunk, addColumn, next, files.end());
          rows->Append(chunk);
        }
        file.add(RowGroup(std::exchange(rows, nullptr), columns));
      } while (next != files.end());
      file.close();
    });
  }

 private:
  static duckdb::unique_ptr<duckdb::TableRef> linesOf(const std::vector<std::string>& lines) {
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
    auto table =
        duckdb::make_uniq<duckdb::ColumnDataRef>(std::move(rows), duckdb::vector<std::string>{"line"});
    table->alias = "lines";
    return table;
  }

  std::shared_ptr<Database> database_;
};

}  // namespace

std::shared_ptr<delta::CheckpointIo> makeCheckpointIo(std::shared_ptr<Database> database) {
  return std::make_shared<DuckCheckpointIo>(std::move(database));
}

}  // namespace sandur::engine
