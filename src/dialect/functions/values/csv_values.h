#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "dialect/functions/values/csv_cells.h"
#include "dialect/functions/values/text_options.h"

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

  // Makes the type of a column, which is void at first, hold one more cell or the cells of another type.
  void widen(Type& type, const CsvCell& cell) const;
  void widen(Type& type, const Type& other) const;

 private:
  Value readReal(std::string_view text, const Type& type) const;
  Type firstFit(std::string_view text, TypeKind from) const;

  const TextOptions& options_;
  std::string null_, empty_, nan_, infinity_, negativeInfinity_;
  DatetimePattern date_;
  bool prefersDates_;
  bool datesPassForTimestamps_;
};

}  // namespace sandur::dialect
