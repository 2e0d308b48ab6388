#include "formats/files/spark_text.h"

#include <algorithm>

#include "base/error.h"

namespace sandur::files {

std::vector<Field> singleVariantColumns(const dialect::TextOptions& options,
                                        const std::optional<std::vector<Field>>& schema) {
  if (!schema)
    return {{.name = std::string(*options.singleVariantColumn()), .type = Type::of(TypeKind::kVariant)}};
  options.checkSingleVariantColumn(*schema);
  return *schema;
}

ReadColumns::ReadColumns(const dialect::TextOptions& options, const std::vector<Field>& all,
                         const std::vector<size_t>& wanted)
    : width_(wanted.size()),
      drops_(equalsIgnoreCase(options.find("mode").value_or(""), "dropmalformed")),
      fails_(options.failsFast()) {
  const auto isCorrupt = [&](const Field& field) { return options.isCorruptRecordField(field); };
  const size_t corrupt = std::ranges::find_if(all, isCorrupt) - all.begin();
  if (corrupt < all.size() && !all[corrupt].type.is(TypeKind::kString))
    fail(ErrorCode::kAnalysis, "The column {} for corrupt records must be a string", all[corrupt].name);
  storedCount_ = all.size() - (corrupt < all.size() ? 1 : 0);
  const auto read = [&](size_t column) {
    if (column == corrupt) return;
    type_.fields.push_back(all[column]);
    places_.push_back(column > corrupt ? column - 1 : column);
  };
  std::ranges::for_each(wanted, read);
  if (places_.size() == width_) return;
  corrupt_ = std::ranges::find(wanted, corrupt) - wanted.begin();
  for (size_t column = 0; width_ == 1 && column < all.size(); ++column) read(column);
}

void ReadColumns::add(std::span<Value> values, std::string_view record, std::string_view fault,
                      RowBuffer& rows) const {
  if (!fault.empty() && fails_) {
    fail(ErrorCode::kBadValue,
         "Malformed record in the mode FAILFAST: {}: {:.200}\nWith the option mode PERMISSIVE, what does not "
         "fit is NULL",
         fault, record);
  }
  if (!fault.empty() && drops_) return;
  auto value = values.begin();
  for (size_t i = 0; i < width_; ++i) {
    if (i != corrupt_) {
      rows.values.push_back(std::move(*value++));
    } else {
      rows.values.push_back(fault.empty() ? Value{} : Value::ofString(std::string(record)));
    }
  }
  ++rows.rows;
}

}  // namespace sandur::files
