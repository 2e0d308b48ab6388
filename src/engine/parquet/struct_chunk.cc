#include "engine/parquet/struct_chunk.h"

namespace sandur::engine {
namespace {

using duckdb::FlatVector;

class VectorStructWriter final : public StructWriter {
 public:
  // It writes to whichever row `row` is at the time.
  VectorStructWriter(duckdb::Vector& column, const duckdb::idx_t& row) : row_(row) {
    for (const auto& field : duckdb::StructVector::GetEntries(column)) {
      FlatVector::Validity(*field).SetAllInvalid(STANDARD_VECTOR_SIZE);
      const bool nested = field->GetType().id() == duckdb::LogicalTypeId::STRUCT;
      fields_.push_back(field.get());
      nested_.push_back(nested ? std::make_unique<VectorStructWriter>(*field, row) : nullptr);
    }
  }

  void setText(size_t field, std::string_view text) override {
    cell<duckdb::string_t>(field) = duckdb::string_t(text.data(), text.size());
  }

  void setInteger(size_t field, int64_t number) override {
    if (fields_[field]->GetType().id() == duckdb::LogicalTypeId::BIGINT) {
      cell<int64_t>(field) = number;
    } else {
      fields_[field]->SetValue(row_, duckdb::Value::BIGINT(number));
    }
  }

  void setBoolean(size_t field, bool value) override { cell<bool>(field) = value; }

  void setMap(size_t field) override {
    cell<duckdb::list_entry_t>(field) = {duckdb::ListVector::GetListSize(*fields_[field]), 0};
  }

  void addEntry(size_t field, std::string_view key, std::optional<std::string_view> value) override {
    const duckdb::Value text = value ? duckdb::Value(std::string(*value))
                                     : duckdb::Value(duckdb::LogicalType(duckdb::LogicalTypeId::VARCHAR));
    duckdb::ListVector::PushBack(
        *fields_[field], duckdb::Value::STRUCT({{"key", duckdb::Value(std::string(key))}, {"value", text}}));
    ++cell<duckdb::list_entry_t>(field).length;
  }

  StructWriter& setStruct(size_t field) override {
    FlatVector::Validity(*fields_[field]).SetValid(row_);
    return *nested_[field];
  }

 private:
  template <typename T>
  T& cell(size_t field) {
    FlatVector::Validity(*fields_[field]).SetValid(row_);
    return FlatVector::GetData<T>(*fields_[field])[row_];
  }

  const duckdb::idx_t& row_;
  std::vector<duckdb::Vector*> fields_;
  std::vector<std::unique_ptr<VectorStructWriter>> nested_;  // null for a field that is no struct
};

}  // namespace

void fillStructChunk(duckdb::DataChunk& chunk, const StructRows& rows, size_t count) {
  duckdb::idx_t row = 0;
  VectorStructWriter writer(chunk.data[rows.column], row);
  for (; row < count; ++row) rows.writeNext(writer);
  chunk.SetCardinality(count);
  for (size_t column = 0; column < chunk.ColumnCount(); ++column) {
    if (column != rows.column) chunk.data[column].Reference(duckdb::Value(chunk.data[column].GetType()));
  }
}

}  // namespace sandur::engine
