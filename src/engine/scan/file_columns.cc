#include "engine/scan/file_columns.h"

#include <algorithm>

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/filter/expression_filter.hpp>

#include "engine/duck_types.h"
#include "engine/scan/delete_filter.h"
#include "engine/scan/field_matcher.h"

namespace sandur::engine {
namespace {

using duckdb::ColumnIndex;
using duckdb::idx_t;
using duckdb::LogicalTypeId;

Shape constantOf(duckdb::Value value) { return {.type = value.type(), .constant = std::move(value)}; }

Shape extraColumn(ExtraColumn column, const ColumnMatching& matching, const ScanFile& file,
                  duckdb::BaseFileReader& reader) {
  const auto storedLong = [&](int fieldId) {
    const auto named = matching.lineageNames.find(fieldId);
    for (size_t i = 0; i < reader.columns.size(); ++i) {
      const duckdb::Value& id = reader.columns[i].identifier;
      if (named != matching.lineageNames.end() ? reader.columns[i].name == named->second
                                               : !id.IsNull() && id.GetValue<int32_t>() == fieldId)
        return Shape{.type = LogicalTypeId::BIGINT, .source = i};
    }
    return constantOf(duckdb::Value(duckdb::LogicalType(LogicalTypeId::BIGINT)));
  };
  const auto inherited = [&](int64_t value) {
    return constantOf(file.firstRowId ? duckdb::Value::BIGINT(value)
                                      : duckdb::Value(duckdb::LogicalType(LogicalTypeId::BIGINT)));
  };
  switch (column) {
    case ExtraColumn::kFile: return constantOf(duckdb::Value(file.path));
    case ExtraColumn::kStoredRowId: return storedLong(kRowIdFieldId);
    case ExtraColumn::kStoredSequence: return storedLong(kLastUpdateFieldId);
    case ExtraColumn::kFirstRowId: return inherited(file.firstRowId.value_or(0));
    case ExtraColumn::kFileSequence: return inherited(file.sequenceNumber);
    case ExtraColumn::kPosition: break;
    default: {
      const size_t place = static_cast<size_t>(column) - static_cast<size_t>(ExtraColumn::kInputFile);
      const Type type = inputFileFields().at(place).type;
      const Value value = inputFileValues({file.path, file.sizeInBytes, file.modifiedMillis}).at(place);
      return constantOf(toDuckValue(value, type, toDuckType(type)));
    }
  }
  reader.columns.emplace_back("", LogicalTypeId::BIGINT);
  reader.AddVirtualColumn(duckdb::MultiFileReader::COLUMN_IDENTIFIER_FILE_ROW_NUMBER);
  return {.type = LogicalTypeId::BIGINT, .source = reader.columns.size() - 1};
}

// Narrows a struct's shape to the fields that the query uses, and tells the reader to leave out the rest.
ColumnIndex narrow(Shape& shape, const ColumnIndex& wanted) {
  duckdb::vector<ColumnIndex> read;
  if (shape.type.id() != LogicalTypeId::STRUCT || !wanted.HasChildren()) return ColumnIndex(*shape.source);
  const auto& used = wanted.GetChildIndexes();
  for (size_t i = 0; i < shape.children.size(); ++i) {
    Shape& field = shape.children[i];
    const auto use = std::ranges::find(used, i, &ColumnIndex::GetPrimaryIndex);
    if (use == used.end()) {
      field = constantOf(duckdb::Value(field.type));
    } else if (field.source) {
      read.push_back(narrow(field, *use));
    }
  }
  return {*shape.source, std::move(read)};
}

bool passes(duckdb::ClientContext& context, const duckdb::TableFilter& filter, const duckdb::Value& value) {
  const auto condition = filter.ToExpression(duckdb::BoundConstantExpression(value));
  const duckdb::Value result = duckdb::ExpressionExecutor::EvaluateScalar(context, *condition, true);
  return !result.IsNull() && duckdb::BooleanValue::Get(result);
}

// Adds a stored column to what the reader reads, and gives the expression of its value.
duckdb::unique_ptr<duckdb::Expression> readColumn(duckdb::BaseFileReader& reader, Shape shape,
                                                  const ColumnIndex& wanted,
                                                  const duckdb::TableFilter* filter) {
  const size_t source = *shape.source;
  const idx_t slot = reader.column_ids.size();
  const duckdb::LogicalType stored = reader.columns[source].type;
  const duckdb::LogicalType type = shape.type;
  const bool direct =
      shape.children.empty() && !shape.via && !shape.julian && !shape.variant && stored == type;
  reader.column_ids.emplace_back(source);
  reader.column_indexes.push_back(narrow(shape, wanted));

  const auto reference = [](const duckdb::LogicalType& of, idx_t index) {
    return duckdb::make_uniq<duckdb::BoundReferenceExpression>(of, index);
  };
  if (!direct && filter != nullptr && filter->filter_type == duckdb::TableFilterType::OPTIONAL_FILTER)
    filter = nullptr;
  if (filter == nullptr)
    return direct ? reference(type, slot) : reshaped(reference(stored, slot), std::move(shape));

  if (!reader.filters) reader.filters = duckdb::make_uniq<duckdb::TableFilterSet>();
  if (direct) {
    reader.filters->filters[slot] = filter->Copy();
  } else {
    // The filter speaks of the table's type, so the reader converts the column before it filters.
    reader.expression_map[source] = reshaped(reference(stored, 0), std::move(shape));
    reader.filters->filters[slot] =
        duckdb::make_uniq<duckdb::ExpressionFilter>(filter->ToExpression(*reference(type, 0)));
  }
  return reference(type, slot);
}

}  // namespace

bool prepareFile(duckdb::ClientContext& context, const ScanRelation& relation, const ScanFile& file,
                 const duckdb::vector<ColumnIndex>& wanted,
                 duckdb::optional_ptr<duckdb::TableFilterSet> filters, duckdb::MultiFileReaderData& data) {
  correctFooter(context, *relation.scan, data);
  duckdb::BaseFileReader& reader = *data.reader;
  const std::vector<Field>& fields = relation.scan->schema().fields;
  const FieldMatcher matcher(relation.scan->matching(), file, reader, julianValuesOf(reader, *relation.scan));
  for (size_t i = 0; i < wanted.size(); ++i) {
    const idx_t column = wanted[i].GetPrimaryIndex();
    // The one virtual column stands in when the query needs none, as for count(*).
    Shape shape = wanted[i].IsVirtualColumn() ? constantOf(duckdb::Value::BOOLEAN(true))
                  : column < fields.size()
                      ? matcher.match(fields[column], relation.columns[column].type, reader.columns)
                      : extraColumn(static_cast<ExtraColumn>(column - fields.size()),
                                    relation.scan->matching(), file, reader);
    const duckdb::TableFilter* filter =
        filters && filters->filters.contains(i) ? filters->filters.at(i).get() : nullptr;
    if (shape.source) {
      data.expressions.push_back(readColumn(reader, std::move(shape), wanted[i], filter));
    } else {
      if (filter != nullptr && !passes(context, *filter, shape.constant)) return false;
      data.expressions.push_back(duckdb::make_uniq<duckdb::BoundConstantExpression>(shape.constant));
    }
  }
  if (file.deletedRows) reader.deletion_filter = makeDeleteFilter(file.deletedRows());
  return true;
}

}  // namespace sandur::engine
