#pragma once

#include <duckdb/common/types/vector.hpp>
#include <string_view>
#include <vector>

#include "engine/duck_types.h"

namespace sandur::engine {

// Reads the rows of a vector of toDuckType(held). Both must outlive it.
class VectorReader {
 public:
  VectorReader(duckdb::Vector& vector, duckdb::idx_t count, const Type& held)
      : vector_(vector), type_(layoutOf(held)), physical_(vector.GetType().InternalType()) {
    const Type& type = type_;
    if (type.is(TypeKind::kStruct)) vector.Flatten(count);
    vector.ToUnifiedFormat(count, format_);
    if (!type.isNested()) return;
    if (!type.is(TypeKind::kStruct)) count = duckdb::ListVector::GetListSize(vector);
    duckdb::Vector& items = type.is(TypeKind::kStruct) ? vector : duckdb::ListVector::GetEntry(vector);
    if (type.is(TypeKind::kMap)) items.Flatten(count);
    children_.reserve(type.fields.size());
    for (size_t i = 0; i < type.fields.size(); ++i) {
      children_.emplace_back(type.is(TypeKind::kList) ? items : *duckdb::StructVector::GetEntries(items)[i],
                             count, type.fields[i].type);
    }
  }

  const Type& type() const { return type_; }
  // A struct's field, a list's element, or a map's key or value.
  const VectorReader& child(size_t index) const { return children_[index]; }
  // The rows of the children that a nested value has.
  duckdb::list_entry_t range(duckdb::idx_t row) const {
    return type_.is(TypeKind::kStruct) ? duckdb::list_entry_t(row, 1) : at<duckdb::list_entry_t>(row);
  }

  bool isNull(duckdb::idx_t row) const { return !format_.validity.RowIsValid(format_.sel->get_index(row)); }

  int64_t integer(duckdb::idx_t row) const {
    switch (physical_) {
      case duckdb::PhysicalType::INT8: return at<int8_t>(row);
      case duckdb::PhysicalType::INT16: return at<int16_t>(row);
      case duckdb::PhysicalType::INT32: return at<int32_t>(row);
      default: return at<int64_t>(row);
    }
  }

  double real(duckdb::idx_t row) const {
    return physical_ == duckdb::PhysicalType::FLOAT ? at<float>(row) : at<double>(row);
  }

  Int128 unscaled(duckdb::idx_t row) const {
    if (physical_ != duckdb::PhysicalType::INT128) return integer(row);
    const auto& number = at<duckdb::hugeint_t>(row);
    return Int128{number.upper} << 64 | number.lower;
  }

  std::string_view text(duckdb::idx_t row) const {
    const auto& string = at<duckdb::string_t>(row);
    return {string.GetData(), string.GetSize()};
  }

  Value value(duckdb::idx_t row) const {
    if (isNull(row)) return {};
    if (type_.isNested()) return Value::ofItems(items(row));
    if (physical_ == duckdb::PhysicalType::VARCHAR) return Value::ofString(std::string(text(row)));
    switch (type_.kind) {
      case TypeKind::kBoolean: return Value::ofBool(at<bool>(row));
      case TypeKind::kFloat:
      case TypeKind::kDouble: return Value::ofDouble(real(row));
      case TypeKind::kDecimal: return Value::ofDecimal(unscaled(row));
      case TypeKind::kUuid:
      case TypeKind::kCalendarInterval: return fromDuckValue(vector_.GetValue(row), type_);
      default: return Value::ofInt(integer(row));
    }
  }

 private:
  template <typename T>
  const T& at(duckdb::idx_t row) const {
    return reinterpret_cast<const T*>(format_.data)[format_.sel->get_index(row)];
  }

  Value::Items items(duckdb::idx_t row) const {
    const duckdb::list_entry_t rows = range(row);
    Value::Items result;
    result.reserve(rows.length * children_.size());
    for (duckdb::idx_t i = rows.offset; i < rows.offset + rows.length; ++i) {
      for (const VectorReader& child : children_) result.push_back(child.value(i));
    }
    return result;
  }

  duckdb::Vector& vector_;
  const Type& type_;
  duckdb::PhysicalType physical_;
  duckdb::UnifiedVectorFormat format_;
  std::vector<VectorReader> children_;
};

}  // namespace sandur::engine
