#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dialect/functions/values/text_options.h"
#include "formats/files/text_table.h"

// CSV, JSON and plain text by Spark's rules.
namespace sandur::files {

using SharedOptions = std::shared_ptr<const dialect::TextOptions>;

// These give a table of files its cutter, its columns and its decoder. Without a schema, they infer one.
void readCsvAsSpark(const Services& services, TextTable& table, const SharedOptions& options,
                    const std::optional<std::vector<Field>>& schema);
void readJsonAsSpark(const Services& services, TextTable& table, const SharedOptions& options,
                     const std::optional<std::vector<Field>>& schema);
// It also sets how the table's line ends are decoded.
void readLinesAsSpark(TextTable& table, const Properties& options,
                      const std::optional<std::vector<Field>>& schema);

// The columns with the option singleVariantColumn, which must be set.
std::vector<Field> singleVariantColumns(const dialect::TextOptions& options,
                                        const std::optional<std::vector<Field>>& schema);

// The columns that one scan reads, and what the option mode makes of a malformed record. As in Spark, a
// record is judged only by the columns that are read; if that is just the one for corrupt records, by all.
class ReadColumns {
 public:
  ReadColumns(const dialect::TextOptions& options, const std::vector<Field>& all,
              const std::vector<size_t>& wanted);

  // The fields to read, and where each stands among the stored ones: all but that for corrupt records.
  const Type& type() const { return type_; }
  const std::vector<size_t>& places() const { return places_; }
  size_t storedCount() const { return storedCount_; }

  // Adds a row with a value for each of those fields, which it takes. `fault` is empty unless the record is
  // malformed.
  void add(std::span<Value> values, std::string_view record, std::string_view fault, RowBuffer& rows) const;

 private:
  Type type_ = Type::structOf({});
  std::vector<size_t> places_;
  size_t storedCount_ = 0;
  size_t width_;
  std::optional<size_t> corrupt_;  // its place in a row
  bool drops_;
  bool fails_;
};

}  // namespace sandur::files
