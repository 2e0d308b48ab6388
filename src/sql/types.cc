#include <array>
#include <limits>

#include "base/error.h"
#include "sql/column_definition.h"
#include "sql/grammar.h"
#include "table/collation.h"

namespace sandur::sql {
namespace {

constexpr std::array<std::pair<std::string_view, TypeKind>, 19> kPlainTypes = {{
    {"BOOLEAN", TypeKind::kBoolean},
    {"TINYINT", TypeKind::kByte},
    {"BYTE", TypeKind::kByte},
    {"SMALLINT", TypeKind::kShort},
    {"SHORT", TypeKind::kShort},
    {"INT", TypeKind::kInt},
    {"INTEGER", TypeKind::kInt},
    {"BIGINT", TypeKind::kLong},
    {"LONG", TypeKind::kLong},
    {"FLOAT", TypeKind::kFloat},
    {"REAL", TypeKind::kFloat},
    {"DOUBLE", TypeKind::kDouble},
    {"DATE", TypeKind::kDate},
    {"TIMESTAMP_LTZ", TypeKind::kTimestampTz},
    {"TIMESTAMP_NTZ", TypeKind::kTimestampNtz},
    {"STRING", TypeKind::kString},
    {"BINARY", TypeKind::kBinary},
    {"UUID", TypeKind::kUuid},
    {"VOID", TypeKind::kNull},
}};

int readTypeParameter(Cursor& in, std::string_view what, int least, int most) {
  const Position position = in.position();
  const int64_t value = in.integer();
  if (value < least || value > most) {
    failAt(ErrorCode::kSyntax, position, fmt::format("The {} must be from {} to {}", what, least, most));
  }
  return static_cast<int>(value);
}

[[noreturn]] void failUnknownType(const Cursor& in) {
  constexpr std::string_view kWanted = "a type, such as int, bigint, double, string or date";
  if (!in.peek().isIdentifier()) in.expected(kWanted);
  if (in.atAny({"ARRAY", "MAP", "STRUCT"})) {
    const ErrorClass ofOthers =
        in.at("MAP") ? "INCOMPLETE_TYPE_DEFINITION.MAP"_class : "INCOMPLETE_TYPE_DEFINITION.STRUCT"_class;
    failAt(in.at("ARRAY") ? "INCOMPLETE_TYPE_DEFINITION.ARRAY"_class : ofOthers, in.position(),
           "This type needs those of its parts, as in array<int>, map<string, int> and struct<a: int>");
  }
  throw errorOfClass(ErrorCode::kSyntax, "UNSUPPORTED_DATATYPE"_class,
                     fmt::format("Syntax error at '{:.40}': expected {}", in.peek().text, kWanted))
      .at(in.position());
}

int readTypeLength(Cursor& in) {
  if (!in.accept("("))
    failAt("DATATYPE_MISSING_SIZE"_class, in.position(), "This type needs a length, as in varchar(10)");
  const int length = readTypeParameter(in, "length", 1, std::numeric_limits<int>::max());
  in.expect(")");
  return length;
}

Type readDecimalType(Cursor& in) {
  if (!in.accept("(")) return Type::decimal(10, 0);
  const int precision = readTypeParameter(in, "precision of a decimal", 1, 38);
  const int scale = in.accept(",") ? readTypeParameter(in, "scale of this decimal", 0, precision) : 0;
  in.expect(")");
  return Type::decimal(precision, scale);
}

Type readTimeType(Cursor& in) {
  int64_t precision = 6;
  if (in.accept("(")) {
    const Position position = in.position();
    precision = in.integer();
    if (precision < 0 || precision > 6)
      failAt("UNSUPPORTED_TIME_PRECISION"_class, position, "The precision of a time must be from 0 to 6");
    in.expect(")");
  }
  in.accept("WITHOUT TIME ZONE");
  return Type::time(static_cast<int>(precision));
}

Type readTimestampType(Cursor& in) {
  const bool isLocal = in.accept("WITHOUT TIME ZONE") || in.modes().timestampType == "timestamp_ntz";
  return Type::of(isLocal ? TypeKind::kTimestampNtz : TypeKind::kTimestampTz);
}

std::optional<IntervalUnit> tryIntervalField(Cursor& in) {
  uint8_t unit = 0;
  for (const auto* name : {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}) {
    if (in.accept(name)) return IntervalUnit{unit};
    ++unit;
  }
  return std::nullopt;
}

Type readIntervalType(Cursor& in) {
  const auto start = tryIntervalField(in);
  if (!start) return Type::of(TypeKind::kCalendarInterval);
  if (!in.accept("TO")) return Type::interval(*start, *start);
  const Position position = in.position();
  const auto end = tryIntervalField(in);
  if (!end || *end <= *start || (*start <= IntervalUnit::kMonth && *end > IntervalUnit::kMonth)) {
    failAt(ErrorCode::kSyntax, position,
           "An interval runs from YEAR TO MONTH, or downward within DAY TO SECOND");
  }
  return Type::interval(*start, *end);
}

Type readSpatialType(Cursor& in, TypeKind kind) {
  const int srid =
      in.accept("ANY") ? kAnySrid : readTypeParameter(in, "SRID", 0, std::numeric_limits<int>::max());
  in.expect(")");
  return Type::spatial(kind, srid);
}

Field readDeclaredColumn(Cursor& in) {
  Field field{.name = in.identifier("a column's name")};
  in.accept(":");
  field.type = readDeclaredType(in);
  while (tryFieldOption(in, field)) {
  }
  return field;
}

Type readNestedType(Cursor& in) {
  if (in.accept("ARRAY")) {
    in.expect("<");
    return Type::listOf(readDeclaredType(in));
  }
  if (in.accept("MAP")) {
    in.expect("<");
    Type key = readDeclaredType(in);
    in.expect(",");
    return Type::mapOf(std::move(key), readDeclaredType(in));
  }
  in.expect("STRUCT <");
  return Type::structOf(in.at(">") ? std::vector<Field>{} : in.list(readDeclaredColumn));
}

}  // namespace

Type readDeclaredType(Cursor& in) {
  const Cursor::Level level(in);
  if (in.accept("STRING COLLATE")) return collatedString(readCollation(in));
  for (const auto& [name, kind] : kPlainTypes) {
    if (in.accept(name)) return Type::of(kind);
  }
  if (in.accept("TIME")) return readTimeType(in);
  if (in.accept("TIMESTAMP")) return readTimestampType(in);
  if (in.acceptAny({"DECIMAL", "DEC", "NUMERIC"})) return readDecimalType(in);
  if (const bool isChar = in.acceptAny({"CHAR", "CHARACTER"}); isChar || in.accept("VARCHAR"))
    return {.kind = TypeKind::kString, .precision = isChar ? 1 : 0, .length = readTypeLength(in)};
  if (in.accept("FIXED")) return Type::fixed(readTypeLength(in));
  if (in.accept("INTERVAL")) return readIntervalType(in);
  if (in.accept("STRUCT <>")) return Type::structOf({});
  if (in.accept("VARIANT")) return Type::of(TypeKind::kVariant);
  if (in.accept("GEOMETRY (")) return readSpatialType(in, TypeKind::kGeometry);
  if (in.accept("GEOGRAPHY (")) return readSpatialType(in, TypeKind::kGeography);
  if (!in.atAny({"ARRAY <", "MAP <", "STRUCT <"})) failUnknownType(in);
  Type type = readNestedType(in);
  in.expect(">");
  return type;
}

Type readType(Cursor& in) { return withoutLengths(readDeclaredType(in)); }

Field readColumn(Cursor& in) {
  Field field = readDeclaredColumn(in);
  field.type = withoutLengths(std::move(field.type));
  return field;
}

}  // namespace sandur::sql
