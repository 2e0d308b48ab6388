#include "serve/connect/plan/literals.h"

#include "dialect/functions/values/calendar.h"
#include "serve/connect/plan/types.h"
#include "sql/parser.h"

namespace sandur::connect {
namespace {

using Literal = proto::Expression::Literal;

sql::ExprPtr whole(int64_t number, TypeKind kind) {
  return sql::makeLiteral(Value::ofInt(number), Type::of(kind));
}

// Clients send a precision of 10 for any Decimal. The type is that which its digits need.
sql::ExprPtr decimalOf(const Literal::Decimal& decimal) {
  if (decimal.value().find_first_not_of("0123456789+-.Ee") != std::string::npos) {
    fail(ErrorCode::kBadValue, "'{}' is no decimal number", decimal.value());
  }
  const sql::ExprPtr number = sql::parseExpression(decimal.value() + "BD");
  if (number->kind != sql::Expr::Kind::kLiteral)
    fail(ErrorCode::kBadValue, "'{}' is no decimal number", decimal.value());
  return number;
}

sql::ExprPtr timeOfDay(const Literal::Time& time) {
  if (time.nano() < 0 || time.nano() >= 86'400'000'000'000)
    fail(ErrorCode::kBadValue, "{} nanoseconds are no time of day", time.nano());
  const Type type = sql::parseType(fmt::format("time({})", time.has_precision() ? time.precision() : 6));
  return sql::makeLiteral(Value::ofInt(dialect::truncatedTime(time.nano() / 1000, type.precision)), type);
}

sql::ExprPtr arrayOf(const Literal& literal) {
  std::vector<sql::ExprPtr> elements;
  for (const Literal& element : literal.array().elements()) elements.push_back(literalOf(element));
  if (!elements.empty() || !literal.has_data_type()) return sql::makeCall("array", std::move(elements));
  return sql::makeLiteral(Value::ofItems({}), typeOf(literal.data_type()));
}

}  // namespace

sql::ExprPtr textLiteral(std::string text) {
  return sql::makeLiteral(Value::ofString(std::move(text)), Type::of(TypeKind::kString));
}
sql::ExprPtr intLiteral(int64_t number) {
  return whole(number, std::in_range<int32_t>(number) ? TypeKind::kInt : TypeKind::kLong);
}
sql::ExprPtr doubleLiteral(double number) {
  return sql::makeLiteral(Value::ofDouble(number), Type::of(TypeKind::kDouble));
}
sql::ExprPtr nullLiteral(Type type) { return sql::makeLiteral({}, std::move(type)); }

sql::ExprPtr literalOf(const Literal& literal) {
  using enum TypeKind;
  switch (literal.literal_type_case()) {
    case Literal::kNull: return nullLiteral(typeOf(literal.null()));
    case Literal::kBinary: return sql::makeLiteral(Value::ofString(literal.binary()), Type::of(kBinary));
    case Literal::kBoolean: return sql::makeLiteral(Value::ofBool(literal.boolean()), Type::of(kBoolean));
    case Literal::kByte: return whole(static_cast<int8_t>(literal.byte()), kByte);
    case Literal::kShort: return whole(static_cast<int16_t>(literal.short_()), kShort);
    case Literal::kInteger: return whole(literal.integer(), kInt);
    case Literal::kLong: return whole(literal.long_(), kLong);
    case Literal::kFloat: return sql::makeLiteral(Value::ofDouble(literal.float_()), Type::of(kFloat));
    case Literal::kDouble: return doubleLiteral(literal.double_());
    case Literal::kDecimal: return decimalOf(literal.decimal());
    case Literal::kString: return textLiteral(literal.string());
    case Literal::kDate: return whole(literal.date(), kDate);
    case Literal::kTime: return timeOfDay(literal.time());
    case Literal::kTimestamp: return whole(literal.timestamp(), kTimestampTz);
    case Literal::kTimestampNtz: return whole(literal.timestamp_ntz(), kTimestampNtz);
    case Literal::kYearMonthInterval:
      return sql::makeLiteral(Value::ofInt(literal.year_month_interval()),
                              Type::interval(IntervalUnit::kYear, IntervalUnit::kMonth));
    case Literal::kDayTimeInterval:
      return sql::makeLiteral(Value::ofInt(literal.day_time_interval()),
                              Type::interval(IntervalUnit::kDay, IntervalUnit::kSecond));
    case Literal::kArray: return arrayOf(literal);
    default: failUnsupported(literal, literal.literal_type_case());
  }
}

}  // namespace sandur::connect
