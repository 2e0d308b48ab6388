#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/common/multi_file/multi_file_states.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/parser/expression/star_expression.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>

#include "base/error.h"
#include "engine/database.h"
#include "engine/duck_types.h"
#include "engine/errors.h"
#include "engine/parquet/duck_parquet_io.h"
#include "engine/parquet/footer_traits.h"
#include "engine/scan/field_matcher.h"
#include "engine/scan/footer.h"
#include "engine/write/column_stats.h"
#include "engine/write/file_sink.h"

namespace sandur::engine {
namespace {

// A type that no table has becomes void, which fits no column.
Field fieldOf(const StoredColumn& column) {
  Field field{.id = column.identifier.IsNull() ? 0 : column.GetIdentifierFieldId(), .name = column.name};
  switch (column.type.id()) {
    case duckdb::LogicalTypeId::STRUCT:
      field.type = Type::of(TypeKind::kStruct);
      for (const StoredColumn& child : column.children) field.type.fields.push_back(fieldOf(child));
      return field;
    case duckdb::LogicalTypeId::LIST: field.type = Type::listOf({}); break;
    case duckdb::LogicalTypeId::MAP: field.type = Type::mapOf({}, {}); break;
    default: try { field.type = fromDuckType(column.type);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kUnsupported) throw;
      }
  }
  for (size_t i = 0; i < field.type.fields.size(); ++i) {
    Field stored = fieldOf(storedFields(column).at(i));
    field.type.fields[i].id = stored.id;
    field.type.fields[i].type = std::move(stored.type);
  }
  return field;
}

void collectTimestamps(std::vector<Field>& fields, std::vector<Type*>& found) {
  for (Field& field : fields) {
    if (field.type.kind >= TypeKind::kTimestampNtz && field.type.kind <= TypeKind::kTimestampTzNs)
      found.push_back(&field.type);
    collectTimestamps(field.type.fields, found);
  }
}

duckdb::shared_ptr<duckdb::BaseFileReader> openParquet(duckdb::ClientContext& context,
                                                       const std::string& path) {
  duckdb::TableFunction scan = duckdb::ExtensionLoader(*context.db, "sandur")
                                   .GetTableFunction("parquet_scan")
                                   .functions.GetFunctionByOffset(0);
  duckdb::vector<duckdb::Value> arguments{duckdb::Value(path)};
  duckdb::named_parameter_map_t options{{"hive_partitioning", duckdb::Value::BOOLEAN(false)}};
  duckdb::vector<duckdb::LogicalType> types;
  duckdb::vector<std::string> names;
  const duckdb::TableFunctionRef ref;
  duckdb::TableFunctionBindInput input(arguments, options, types, names, nullptr, nullptr, scan, ref);
  return scan.bind(context, input, types, names)->Cast<duckdb::MultiFileBindData>().initial_reader;
}

std::vector<Field> columnsOf(const duckdb::BaseFileReader& reader) {
  std::vector<Field> columns;
  for (const StoredColumn& column : reader.GetColumns()) columns.push_back(fieldOf(column));
  return columns;
}

void correctTimestamps(const std::vector<TypeKind>& kinds, std::vector<Field>& columns) {
  std::vector<Type*> timestamps;
  collectTimestamps(columns, timestamps);
  for (size_t i = 0; i < timestamps.size(); ++i) {
    *timestamps[i] = Type::of(kinds.size() == timestamps.size() ? kinds[i] : TypeKind::kNull);
  }
}

// The rows of the scan in the types of `columns`, each followed by how often it counts on either side.
dialect::PlanPtr weighted(std::shared_ptr<const TableScan> scan, const std::vector<Field>& columns,
                          bool left) {
  const auto rows = dialect::scan(tableRelation(std::move(scan), columns));
  std::vector<dialect::ExprPtr> parts;
  for (size_t i = 0; i < columns.size(); ++i) parts.push_back(dialect::columnRef(rows->output[i]));
  const auto weight = [](bool counts) {
    return dialect::literal(Value::ofInt(counts ? 1 : 0), Type::of(TypeKind::kLong));
  };
  return dialect::project(rows, {{"row", dialect::makeStruct(parts, Type::structOf(columns))},
                                 {"left", weight(left)},
                                 {"right", weight(!left)}});
}

ParquetFooter footerOfFile(Database& database, const std::string& path, bool unannotatedVariants) {
  return outsideDuck([&] {
    const auto connection = database.connect();
    const auto reader = openParquet(*connection->context, path);
    ParquetFooter footer = footerTraitsOf(*reader);
    footer.columns = columnsOf(*reader);
    correctTimestamps(timestampKindsOf(*reader), footer.columns);
    restoreIntervals(*reader, footer.columns, unannotatedVariants);
    return footer;
  });
}

}  // namespace

std::vector<Field> DuckParquetIo::readColumns(const std::string& path) {
  return footerOfFile(*database_, path, true).columns;
}

// Its callers ask what other engines find in the file, and those go by a variant's annotation.
ParquetFooter DuckParquetIo::readFooter(const std::string& path) {
  return footerOfFile(*database_, path, false);
}

WrittenFile DuckParquetIo::copyRows(std::shared_ptr<const TableScan> scan, const std::vector<Field>& columns,
                                    const std::string& path) {
  const auto connection = database_->connect();
  auto rows = lowerFor(*connection, dialect::scan(tableRelation(std::move(scan), columns)));
  const WriteSpec spec{
      .columns = columns, .ordered = true, .evenIfEmpty = true, .nextPath = [&](const auto&) {
        return path;
      }};
  return writeFiles(*connection, database_->store(), std::move(rows), spec).at(0);
}

WrittenFile DuckParquetIo::measure(std::shared_ptr<const TableScan> scan) {
  const std::vector<Field>& columns = scan->schema().fields;
  WrittenFile measured;
  const auto connection = database_->connect();
  forEachChunk(*connection, lowerFor(*connection, dialect::scan(tableRelation(scan, columns))),
               [&](duckdb::DataChunk& chunk) {
                 measured.rowCount += static_cast<int64_t>(chunk.size());
                 addChunk(measured.stats, columns, chunk);
               });
  return measured;
}

RowDifference DuckParquetIo::compareRows(std::shared_ptr<const TableScan> left,
                                         std::shared_ptr<const TableScan> right) {
  const std::vector<Field> columns = right->schema().fields;
  const auto both = dialect::unionAll(
      {weighted(std::move(left), columns, true), weighted(std::move(right), columns, false)});
  duckdb::Parser parser;
  parser.ParseQuery(
      "SELECT coalesce(sum(l), 0), coalesce(sum(r), 0), coalesce(sum(greatest(l - r, 0)), 0), "
      "coalesce(sum(greatest(r - l, 0)), 0) FROM (SELECT sum(c1) AS l, sum(c2) AS r FROM weighted GROUP BY "
      "c0)");
  auto totals =
      duckdb::unique_ptr_cast<duckdb::SQLStatement, duckdb::SelectStatement>(std::move(parser.statements[0]));
  auto& groups = totals->node->Cast<duckdb::SelectNode>().from_table->Cast<duckdb::SubqueryRef>();
  const auto connection = database_->connect();
  groups.subquery->node->Cast<duckdb::SelectNode>().from_table = duckFrom(lowerFor(*connection, both));
  const auto row = fetchChunk(*startStatement(*connection, std::move(totals)));
  const auto count = [&](size_t column) { return row->GetValue(column, 0).GetValue<int64_t>(); };
  return {.leftRows = count(0), .rightRows = count(1), .onlyLeft = count(2), .onlyRight = count(3)};
}

}  // namespace sandur::engine
