#include "engine/catalog/statement_catalog.h"

#include <duckdb/main/client_context.hpp>
#include <duckdb/parser/expression/operator_expression.hpp>
#include <duckdb/parser/expression/positional_reference_expression.hpp>
#include <duckdb/parser/tableref/basetableref.hpp>

#include "base/error.h"
#include "engine/duck_types.h"
#include "engine/scan/file_columns.h"
#include "engine/scan/reshape.h"
#include "engine/scan/scan_function.h"
#include "engine/statements.h"

namespace sandur::engine {
namespace {

DuckExpr columnAt(size_t index) {
  return duckdb::make_uniq<duckdb::PositionalReferenceExpression>(index + 1);
}

DuckExpr firstNotNull(DuckExpr first, DuckExpr second) {
  return duckdb::make_uniq<duckdb::OperatorExpression>(duckdb::ExpressionType::OPERATOR_COALESCE,
                                                       std::move(first), std::move(second));
}

duckdb::unique_ptr<duckdb::TableRef> referenceText(const TextRelation& relation) {
  duckdb::vector<DuckExpr> columns;
  for (const Field& column : relation.columns) {
    columns.push_back(duckCall(kReshapeFunction, columnAt(columns.size()),
                               duckConstant(duckdb::Value(toDuckType(column.type)))));
  }
  return duckFrom(duckSelect(std::move(columns), textReader(relation.files)));
}

}  // namespace

StatementCatalog& StatementCatalog::of(duckdb::ClientContext& context) {
  return *context.registered_state->GetOrCreate<StatementCatalog>("sandur_catalog");
}

duckdb::unique_ptr<duckdb::TableRef> StatementCatalog::reference(const dialect::RelationPtr& relation) {
  if (auto scan = std::dynamic_pointer_cast<const ScanRelation>(relation))
    return referenceScan(std::move(scan));
  if (const auto* text = dynamic_cast<const TextRelation*>(relation.get())) return referenceText(*text);
  auto table = duckdb::make_uniq<duckdb::BaseTableRef>();
  table->table_name = dynamic_cast<const StoredRelation&>(*relation).table;
  return table;
}

duckdb::unique_ptr<duckdb::TableRef> StatementCatalog::referenceScan(
    std::shared_ptr<const ScanRelation> relation) {
  const size_t count = relation->columns.size();
  const bool lineage = relation->hiddenColumns.size() > 2;
  // Some writers leave NaN out of a file's bounds without saying so.
  auto scan = duckFrom(duckCall(kScanFunction, duckConstant(std::to_string(scans_.size())),
                                duckAlias(duckConstant(duckdb::Value::BOOLEAN(true)), "can_have_nan")));
  scans_.push_back(std::move(relation));
  if (!lineage) return scan;

  const auto extra = [count](ExtraColumn column) { return columnAt(count + static_cast<size_t>(column)); };
  duckdb::vector<DuckExpr> columns;
  while (columns.size() < count + 2) columns.push_back(columnAt(columns.size()));
  columns.push_back(
      firstNotNull(extra(ExtraColumn::kStoredRowId),
                   duckCall("+", extra(ExtraColumn::kFirstRowId), extra(ExtraColumn::kPosition))));
  columns.push_back(firstNotNull(extra(ExtraColumn::kStoredSequence), extra(ExtraColumn::kFileSequence)));
  return duckFrom(duckSelect(std::move(columns), std::move(scan)));
}

std::shared_ptr<const ScanRelation> StatementCatalog::scan(const std::string& number) const {
  return scans_.at(std::stoul(number));
}

duckdb::unique_ptr<duckdb::TableRef> textReader(const TextFiles& files) {
  duckdb::vector<DuckExpr> arguments;
  const bool sniffs = files.format == TextFiles::Format::kCsvDialect;
  arguments.push_back(duckConstant(sniffs ? duckdb::Value(files.paths[0])
                                          : duckdb::Value::LIST(duckdb::LogicalTypeId::VARCHAR,
                                                                {files.paths.begin(), files.paths.end()})));
  bool hivePartitioning = false;
  for (const ReaderOption& option : files.options) {
    hivePartitioning |= option.name == "hive_partitioning";
    arguments.push_back(duckAlias(
        duckConstant(toDuckValue(option.value, option.type, toNamedDuckType(option.type))), option.name));
  }
  // Left to itself, DuckDB makes a column of every key=value folder up to the root.
  if (!hivePartitioning)
    arguments.push_back(duckAlias(duckConstant(duckdb::Value::BOOLEAN(false)), "hive_partitioning"));
  const char* reader = files.format == TextFiles::Format::kCsv ? "read_csv" : "read_json";
  return duckFrom(duckCall(sniffs ? "sniff_csv" : reader, std::move(arguments)));
}

}  // namespace sandur::engine
