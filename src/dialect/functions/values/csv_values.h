#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "dialect/functions/values/csv_cells.h"
#include "dialect/functions/values/text_options.h"
#include "dialect/functions/values/variant_builder.h"

namespace sandur::dialect {

// Spark's reading of CSV cells, in files and in from_csv.
class CsvValues {
 public:
  // The options must outlive it.
  explicit CsvValues(const TextOptions& options);

  // Empty where the cell stands for NULL.
  std::optional<std::string_view> textOf(const CsvCell& cell) const;
  // NULL where the text does not fit the type.
  Value read(std::string_view text, const Type& type) const;

  // A cell as a variant. As in Spark, a column does not go back to a type that comes before that of its last
  // cell, which `last` keeps: bigint, decimal, date, timestamp, boolean, string.
  Value readVariant(const CsvCell& cell, TypeKind& last) const;
  // A record as an object. Without `keys` they are _c0, _c1...; with them, other cells are left out.
  Value readObject(const std::vector<CsvCell>& cells, const std::vector<std::string>* keys,
                   std::vector<TypeKind>& last) const;
  // False if the text is no bigint and no decimal.
  bool addNumber(VariantBuilder& builder, std::string_view text) const;

  // Makes the type of a column, which is void at first, hold one more cell or the cells of another type.
  void widen(Type& type, const CsvCell& cell) const;
  void widen(Type& type, const Type& other) const;

 private:
  Value readReal(std::string_view text, const Type& type) const;
  TypeKind addCell(VariantBuilder& builder, const CsvCell& cell, TypeKind last) const;
  Type firstFit(std::string_view text, TypeKind from) const;

  const TextOptions& options_;
  std::string null_, empty_, nan_, infinity_, negativeInfinity_;
  bool prefersDates_;
  bool datesPassForTimestamps_;
};

}  // namespace sandur::dialect
