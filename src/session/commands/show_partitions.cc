#include "session/commands/show_partitions.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "dialect/functions/casts.h"
#include "formats/files/write/partition_folders.h"
#include "session/commands/procedures.h"
#include "session/commands/table_text.h"
#include "session/files/plain_partitions.h"
#include "session/names/resolver.h"
#include "session/names/table_reading.h"

namespace sandur::session {
namespace {

std::vector<Field> partitionColumnsOf(const Table& table) {
  std::vector<Field> columns;
  for (const PartitionTerm& term : shownPartitioning(table)) {
    const std::vector<const Field*> path = table.schema().pathTo(term.sourceId);
    if (!term.transform.is(Transform::Kind::kIdentity) || path.size() != 1) {
      fail(ErrorCode::kUnsupported,
           "{0} is partitioned by {1}, which is no column. Select from {0}.partitions", table.name(),
           partitionText(table.schema(), term));
    }
    columns.push_back(*path.front());
  }
  if (columns.empty())
    fail(ErrorCode::kAnalysis, "INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY"_class,
         "{} is not partitioned", table.name());
  return columns;
}

}  // namespace

Rows showPartitions(StatementContext& context, const sql::Show& statement) {
  const TablePtr table = context.resolver().table(statement.name);
  const std::vector<Field> columns = partitionColumnsOf(*table);
  Rows rows{{requiredField("partition", "string")}};
  if (const PlainTable* plain = asPlain(*table)) {
    for (std::string& folder : plainPartitions(context, *plain, statement.partition))
      rows.rows.push_back({Value::ofString(std::move(folder))});
    return rows;
  }
  const dialect::PlanPtr all = readTable(context.session, *table, "", {});
  const dialect::FunctionContext functions = context.analysis().functions;
  const Type text = Type::of(TypeKind::kString);

  std::vector<dialect::NamedExpr> texts;
  for (const Field& column : columns) {
    const auto found = std::ranges::find(all->output, column.name, &dialect::Column::name);
    texts.push_back({column.name, dialect::castTo(functions, dialect::columnRef(*found), text)});
  }
  std::vector<Value::Items> partitions =
      context.session.engine.collect(dialect::distinct(dialect::project(all, std::move(texts))));
  for (const sql::PartitionValue& given : statement.partition) {
    const Field* column = findField(columns, given.column);
    if (column == nullptr)
      fail(ErrorCode::kAnalysis, "PARTITION names {}, which the table is not partitioned by", given.column);
    if (!given.value) continue;
    const dialect::ExprPtr typed =
        dialect::castTo(functions, context.constant(*given.value), engine::asSparkShows(column->type));
    const Value wanted = context.session.engine.evaluate(dialect::castTo(functions, typed, text));
    std::erase_if(partitions,
                  [&](const Value::Items& row) { return row[column - columns.data()] != wanted; });
  }

  std::set<std::string> lines;
  for (const Value::Items& row : partitions) {
    std::vector<std::string> parts;
    for (size_t i = 0; i < columns.size(); ++i)
      parts.push_back(files::partitionFolderName(columns[i].name, row[i]));
    lines.insert(join(parts, "/"));
  }
  for (const std::string& line : lines) rows.rows.push_back({Value::ofString(line)});
  return rows;
}

}  // namespace sandur::session
