#include <duckdb/common/types/column/column_data_collection.hpp>
#include <duckdb/parser/tableref/column_data_ref.hpp>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/table/scan_by_name.h"
#include "engine/database.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/scan/reshape.h"
#include "engine/services/services.h"
#include "engine/write/file_sink.h"

namespace sandur::engine {
namespace {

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

class DuckCheckpointIo final : public delta::CheckpointIo {
 public:
  explicit DuckCheckpointIo(std::shared_ptr<Database> database) : database_(std::move(database)) {}

  void readActions(const std::string& path, const std::function<void(std::string_view)>& visit) override {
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
    auto named =
        duckCall(kReshapeFunction, duckColumn("c0"), duckConstant(duckdb::Value(toNamedDuckType(rowType))));
    auto json = duckSelect(duckCall("to_json", std::move(named)), duckFrom(std::move(actions)));
    forEachChunk(*connection, std::move(json), [&](duckdb::DataChunk& chunk) {
      const auto* lines = duckdb::FlatVector::GetData<duckdb::string_t>(chunk.data[0]);
      for (duckdb::idx_t i = 0; i < chunk.size(); ++i) visit({lines[i].GetData(), lines[i].GetSize()});
    });
  }

  void writeActions(const std::string& path, const std::vector<Field>& columns,
                    const std::vector<std::string>& actions) override {
    const auto connection = database_->connect();
    const std::string structure = nlohmann::json(toNamedDuckType(Type::structOf(columns)).ToString()).dump();
    auto parsed =
        duckSelect(duckCall("from_json", duckColumn("line"), duckConstant(structure)), linesOf(actions));
    duckdb::vector<DuckExpr> parts;
    for (const Field& column : columns) {
      parts.push_back(duckCall("struct_extract", duckColumn("c0"), duckConstant(column.name)));
    }
    const WriteSpec spec{
        .columns = columns, .ordered = true, .codec = "snappy", .nextPath = [&](const auto&) {
          return path;
        }};
    writeFiles(*connection, database_->store(), duckSelect(std::move(parts), duckFrom(std::move(parsed))),
               spec, true);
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
