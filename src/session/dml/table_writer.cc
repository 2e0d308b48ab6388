#include "session/dml/table_writer.h"

#include "dialect/functions/casts.h"
#include "dialect/operations.h"

namespace sandur::session {
namespace {

bool endsInSort(const dialect::Plan& plan) {
  using Kind = dialect::Plan::Kind;
  if (plan.kind == Kind::kProject || plan.kind == Kind::kFilter || plan.kind == Kind::kLimit ||
      plan.kind == Kind::kWith) {
    return endsInSort(*plan.inputs.back());
  }
  return plan.kind == Kind::kSort;
}

std::vector<Field> lineageColumns() {
  const Type type = Type::of(TypeKind::kLong);
  return {{.id = engine::kRowIdFieldId, .name = std::string(engine::kRowIdColumn), .type = type},
          {.id = engine::kLastUpdateFieldId, .name = std::string(engine::kLastUpdateColumn), .type = type}};
}

dialect::PlanPtr assignToColumns(StatementContext& context, const dialect::PlanPtr& rows,
                                 const std::vector<Field>& fields) {
  const dialect::FunctionContext functions = context.analysis().functions;
  std::vector<dialect::NamedExpr> columns;
  for (const Field& field : fields) {
    columns.push_back(
        {field.name,
         dialect::storeAssign(functions, dialect::columnRef(rows->output.at(columns.size())), field)});
  }
  return dialect::project(rows, std::move(columns));
}

dialect::ExprPtr transformedField(const Schema& schema, const dialect::Plan& rows, int sourceId,
                                  const Transform& transform) {
  return engine::applyTransform(transform, engine::fieldById(schema, rows, sourceId));
}

// Adds the partition values, whose types go to `partitionTypes`. Sorting by them brings each partition's rows
// together, in as little memory as there is.
dialect::PlanPtr inFileOrder(dialect::PlanPtr rows, const WriteLayout& layout,
                             std::vector<Type>& partitionTypes) {
  std::vector<dialect::Column> columns;
  std::vector<dialect::ExprPtr> values;
  std::vector<dialect::SortKey> keys;
  const auto add = [&](const std::string& name, dialect::ExprPtr value, bool sorts) {
    partitionTypes.push_back(value->type);
    columns.push_back({dialect::newColumnId(), name, value->type});
    values.push_back(std::move(value));
    if (sorts) keys.push_back({dialect::columnRef(columns.back())});
  };
  for (const PartitionTerm& term : layout.partitioning) {
    const bool isVoid = term.transform.is(Transform::Kind::kVoid);
    add(term.name,
        isVoid ? dialect::literal({}, {})
               : transformedField(layout.schema, *rows, term.sourceId, term.transform),
        !isVoid);
  }
  // -0.0 and 0.0 sort as one value, but are two partitions.
  for (size_t i = 0; i < layout.partitioning.size(); ++i) {
    if (partitionTypes[i].isFloating())
      add("negative", dialect::testOf(dialect::Op::kIsNegativeZero, {values[i]}), true);
  }
  for (const SortTerm& term : layout.order)
    keys.push_back({transformedField(layout.schema, *rows, term.sourceId, term.transform), term.descending,
                    term.nullsFirst});
  if (!columns.empty()) rows = dialect::extend(rows, columns, values);
  return keys.empty() ? rows : dialect::sort(rows, std::move(keys));
}

}  // namespace

WrittenRows writeRows(StatementContext& context, Write& write, dialect::PlanPtr rows, bool rowLineage) {
  WriteLayout layout = write.layout();
  for (const Field& column : rowLineage ? lineageColumns() : std::vector<Field>{}) {
    layout.schema.fields.push_back(column);
    layout.storedColumns.push_back(column);
  }
  engine::WriteSpec spec{.columns = layout.storedColumns,
                         .ordered = endsInSort(*rows) || !layout.order.empty(),
                         .codec = layout.codec,
                         .compressionLevel = layout.compressionLevel,
                         .targetFileBytes = layout.targetFileBytes,
                         .rowGroupBytes = layout.rowGroupBytes,
                         .nextPath = layout.nextPath};
  rows = inFileOrder(assignToColumns(context, rows, layout.schema.fields), layout, spec.partitionTypes);

  std::vector<WrittenFile> files = context.session.engine.write(rows, spec);
  WrittenRows written{.files = std::ssize(files)};
  for (WrittenFile& file : files) {
    file.partition.resize(layout.partitioning.size());
    written.rows += file.rowCount;
  }
  write.add(files);
  return written;
}

dialect::PlanPtr rowsToRewrite(const TableRead& read, std::vector<ScanFile> files) {
  const TableScan& all = *read.scan;
  const auto some =
      std::make_shared<FileListScan>(all.name(), all.schema(), all.matching(), std::move(files));
  const auto rows = dialect::scan(engine::tableRelation(some, read.rowLineage));
  const size_t count = all.schema().fields.size();
  std::vector<dialect::NamedExpr> columns;
  for (size_t i = 0; i < rows->output.size(); ++i) {
    const bool isFileOrPosition = i == count || i == count + 1;
    if (!isFileOrPosition) columns.push_back({rows->output[i].name, dialect::columnRef(rows->output[i])});
  }
  return dialect::project(rows, std::move(columns));
}

}  // namespace sandur::session
