#include "engine/services/checkpoint_adds.h"

namespace sandur::engine {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::Vector;

Vector& memberOf(Vector& record, const std::string& name) {
  return *duckdb::StructVector::GetEntries(
      record)[duckdb::StructType::GetChildIndexUnsafe(record.GetType(), name)];
}

void setText(Vector& column, idx_t row, const std::string& text) {
  FlatVector::GetData<duckdb::string_t>(column)[row] = duckdb::string_t(text);
}

void setMap(Vector& column, idx_t row, const Properties& map) {
  FlatVector::GetData<duckdb::list_entry_t>(column)[row] = {duckdb::ListVector::GetListSize(column),
                                                            map.size()};
  for (const auto& [key, value] : map) {
    duckdb::ListVector::PushBack(
        column, duckdb::Value::STRUCT({{"key", duckdb::Value(key)}, {"value", duckdb::Value(value)}}));
  }
}

void setVector(Vector& column, idx_t row, const delta::DeletionVector& vector) {
  memberOf(column, "storageType").SetValue(row, std::string(1, vector.storageType));
  setText(memberOf(column, "pathOrInlineDv"), row, vector.pathOrInlineDv);
  memberOf(column, "offset")
      .SetValue(row, vector.offset ? duckdb::Value::BIGINT(*vector.offset) : duckdb::Value());
  memberOf(column, "sizeInBytes").SetValue(row, duckdb::Value::BIGINT(vector.sizeInBytes));
  memberOf(column, "cardinality").SetValue(row, duckdb::Value::BIGINT(vector.cardinality));
}

}  // namespace

AddIterator fillWithAdds(duckdb::DataChunk& chunk, size_t addColumn, AddIterator next, AddIterator end) {
  Vector& add = chunk.data[addColumn];
  Vector& path = memberOf(add, "path");
  Vector& partitionValues = memberOf(add, "partitionValues");
  Vector& stats = memberOf(add, "stats");
  Vector& tags = memberOf(add, "tags");
  Vector& vector = memberOf(add, "deletionVector");
  auto* sizes = FlatVector::GetData<int64_t>(memberOf(add, "size"));
  auto* times = FlatVector::GetData<int64_t>(memberOf(add, "modificationTime"));
  auto* changes = FlatVector::GetData<bool>(memberOf(add, "dataChange"));

  idx_t row = 0;
  for (; next != end && row < chunk.GetCapacity(); ++next, ++row) {
    setText(path, row, next->path);
    setMap(partitionValues, row, next->partitionValues);
    sizes[row] = next->size;
    times[row] = next->modificationTime;
    changes[row] = false;
    next->stats.empty() ? FlatVector::SetNull(stats, row, true) : setText(stats, row, next->stats);
    next->tags.empty() ? FlatVector::SetNull(tags, row, true) : setMap(tags, row, next->tags);
    next->deletionVector ? setVector(vector, row, *next->deletionVector)
                         : FlatVector::SetNull(vector, row, true);
  }
  chunk.SetCardinality(row);
  for (size_t column = 0; column < chunk.ColumnCount(); ++column) {
    if (column != addColumn) chunk.data[column].Reference(duckdb::Value(chunk.data[column].GetType()));
  }
  return next;
}

}  // namespace sandur::engine
