#include "formats/iceberg/model/partition_text.h"

#include <fmt/format.h>

#include <cmath>

#include "base/base64.h"
#include "formats/iceberg/model/single_value.h"
#include "table/value_text.h"

namespace sandur::iceberg {
namespace {

std::string displayValue(const Type& type, const Value& value) {
  if (type.is(TypeKind::kString)) return value.asString();
  if (type.is(TypeKind::kBinary) || type.is(TypeKind::kFixed)) return encodeBase64(value.asString());
  if (value.isNan()) return "NaN";
  if (type.isFloating() && std::isinf(value.asDouble()))
    return value.asDouble() < 0 ? "-Infinity" : "Infinity";
  std::string text = valueToJson(type, value);
  std::erase(text, '"');
  return text;
}

}  // namespace

std::string partitionValueText(const Transform& transform, const Type& source, const Value& result) {
  using Kind = Transform::Kind;
  if (result.isNull()) return "null";
  if (transform.is(Kind::kYear)) return fmt::format("{:04}", 1970 + result.asInt());
  if (transform.is(Kind::kMonth)) {
    const int64_t years = floorDiv(result.asInt(), 12);
    return fmt::format("{:04}-{:02}", 1970 + years, result.asInt() - years * 12 + 1);
  }
  if (transform.is(Kind::kHour)) {
    const int64_t days = floorDiv(result.asInt(), 24);
    return fmt::format("{}-{:02}", formatDate(days), result.asInt() - days * 24);
  }
  return displayValue(transform.resultType(source), result);
}

}  // namespace sandur::iceberg
