#include "formats/files/folder_columns.h"

#include <algorithm>

#include "base/error.h"
#include "dialect/functions/casts.h"
#include "dialect/functions/values/value_cast.h"
#include "table/value_text.h"

namespace sandur::files {
namespace {

std::string_view withoutPlus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

// The digits of a number whose exponent, if it has one, leaves it no fraction: 3 for 120 and for 1.2e2.
std::optional<int64_t> wholeDigits(std::string_view number) {
  const size_t mark = std::min(number.find_first_of("eE"), number.size());
  const auto exponent =
      mark == number.size() ? 0 : parseNumber<int32_t>(withoutPlus(number.substr(mark + 1)));
  std::string digits(number.substr(0, mark));
  const size_t point = digits.find('.');
  const int64_t fraction = point == std::string::npos ? 0 : static_cast<int64_t>(digits.size() - point - 1);
  if (!exponent || *exponent < fraction) return std::nullopt;
  std::erase(digits, '.');
  const size_t first = std::min(digits.find_first_not_of("-0"), digits.size() - 1);
  return static_cast<int64_t>(digits.size() - first) + *exponent - fraction;
}

// Spark tries Java's parsers of int, long, BigDecimal and double, in this order.
std::optional<Type> numberType(std::string_view text) {
  constexpr int kMaxPrecision = 38;
  const std::string_view number = withoutPlus(text);
  if (parseNumber<int32_t>(number)) return Type::of(TypeKind::kInt);
  if (parseNumber<int64_t>(number)) return Type::of(TypeKind::kLong);
  if (number == "NaN" || number == "Infinity" || number == "-Infinity") return Type::of(TypeKind::kDouble);
  if (number.find_first_of("0123456789") == std::string_view::npos) return std::nullopt;
  if (parseNumber<double>(number)) {
    const int64_t digits = wholeDigits(number).value_or(kMaxPrecision + 1);
    return digits <= kMaxPrecision ? Type::decimal(static_cast<int>(digits), 0) : Type::of(TypeKind::kDouble);
  }
  const bool suffixed = std::string_view("dDfF").find(number.back()) != std::string_view::npos &&
                        parseNumber<double>(number.substr(0, number.size() - 1));
  return suffixed ? std::optional(Type::of(TypeKind::kDouble)) : std::nullopt;
}

Type inferredType(const std::string& text, const sql::Modes& modes) {
  if (const auto number = numberType(text)) return *number;
  if (parseDate(text)) return Type::of(TypeKind::kDate);
  const bool timestamp = text.find(' ') != std::string::npos && parseTimestamp(text, 6);
  return timestamp ? dialect::usualTimestamp(modes) : Type::of(TypeKind::kString);
}

// Text, where a double would round the other's values.
Type commonType(const Type& a, const Type& b) {
  const auto rounds = [](const Type& real, const Type& exact) {
    return real.isFloating() && (exact.is(TypeKind::kLong) || exact.is(TypeKind::kDecimal));
  };
  const Type text = Type::of(TypeKind::kString);
  return rounds(a, b) || rounds(b, a) ? text : dialect::widerType({}, {a, b}).value_or(text);
}

std::vector<Field> folderColumns(const Services& services, const std::vector<ListedFile>& files,
                                 const GivenType& given) {
  if (files.empty()) return {};
  const bool infers = services.settings.infersPartitionTypes;
  std::vector<Field> columns;
  for (const auto& [name, value] : files.front().values) {
    if (findField(columns, name) != nullptr)
      fail(ErrorCode::kAnalysis, "{} lies in two folders of the key {}", files.front().path, name);
    columns.push_back({.name = name, .type = Type::of(TypeKind::kNull)});
  }
  for (const ListedFile& file : files) {
    const FolderValues& values = file.values;
    if (!std::ranges::equal(values, columns, equalsIgnoreCase, &FolderValues::value_type::first,
                            &Field::name))
      fail(ErrorCode::kAnalysis, "{} and {} lie in different key=value folders", files.front().path,
           file.path);
    for (size_t level = 0; level < values.size(); ++level) {
      const auto& [name, value] = values[level];
      std::optional<Type> own = given(name, value);
      if (!own && value.isNull()) continue;
      if (!own)
        own = infers ? inferredType(value.asString(), services.settings.modes) : Type::of(TypeKind::kString);
      Type& type = columns[level].type;
      if (type != *own) type = commonType(type, *own);
    }
  }
  return columns;
}

}  // namespace

std::vector<Constants> addFolderColumns(const Services& services, const std::vector<ListedFile>& files,
                                        std::vector<Field>& columns, const GivenType& given) {
  const std::vector<Field> levels = folderColumns(services, files, given);
  const dialect::TimeZone zone(services.settings.timeZone);
  const bool validates = services.settings.validatesPartitionColumns;
  std::vector<Constants> constants(files.size());
  for (size_t level = 0; level < levels.size(); ++level) {
    const Field& column = levels[level];
    const Field* stored = findField(columns, column.name);
    const size_t place = stored == nullptr ? columns.size() : stored - columns.data();
    columns.resize(std::max(columns.size(), place + 1));
    columns[place] = column;
    for (size_t i = 0; i < files.size(); ++i) {
      const Value& text = files[i].values[level].second;
      Value& value = constants[i][place];
      if (text.isNull()) continue;
      if (!column.type.isNested())
        value = dialect::castText(text.asString(), column.type, zone, dialect::CastMode::kChecked);
      if (!value.isNull() || !validates) continue;
      fail(ErrorCode::kBadValue, "The folder {}={} of {} does not fit the type {} of that column",
           column.name, text.asString(), files[i].path, sqlTypeName(column.type));
    }
  }
  return constants;
}

}  // namespace sandur::files
