#include "lakehouse/text_spellings.h"

#include "base/error.h"
#include "base/table/type.h"
#include "engine/dialect/functions/casts.h"
#include "engine/dialect/functions/functions.h"

namespace sandur::lakehouse {
namespace {

using dialect::ExprPtr;
using dialect::FunctionContext;
using dialect::native;

constexpr std::string_view kExponentPattern = R"(([eE][-+]?\d+)?)";
constexpr std::string_view kYearFirstPattern = R"(\d{4}[-/]\d\d?[-/]\d\d?)";
constexpr std::string_view kTimeOfDayPattern = R"(([ T]\d\d?:\d\d(:\d\d(\.\d{1,6}0*)?)?)?)";

ExprPtr textLiteral(std::string text) {
  return dialect::literal(Value::ofString(std::move(text)), Type::of(TypeKind::kString));
}

ExprPtr reworded(const char* code, const ExprPtr& text) { return native(code, {text}, text->type); }

Spelling where(ExprPtr condition, ExprPtr value) {
  return {native("$1 AND $2 IS NOT NULL", {std::move(condition), value}, Type::of(TypeKind::kBoolean)), value};
}

// With a point before the fraction, and no marks between thousands. Other text becomes no number.
ExprPtr plainNumber(const ExprPtr& text, const Properties& options) {
  const std::string separator = propertyOr(options, "decimalseparator", "");
  if (separator.empty()) return text;
  const std::string mark = separator == "," ? "." : ",";
  const ExprPtr grouped = matchesWhole(text, fmt::format(R"([-+]?[1-9]\d?\d?([{}]\d{{3}})+([{}]\d*)?)", mark, separator));
  return native("replace(replace($1, $2, CASE WHEN $3 THEN '' ELSE '?' END), $4, '.')",
                {text, textLiteral(mark), grouped, textLiteral(separator)}, text->type);
}

Spelling numberSpelling(const FunctionContext& functions, const ExprPtr& number, const Type& type) {
  const ExprPtr value = dialect::tryCastTo(functions, reworded("trim($1)", number), type);
  if (type.isFloating()) {
    return where(matchesWhole(number, fmt::format(R"([-+]?((\d+\.?\d*|\.\d+){}|(?i:nan|inf|infinity)))", kExponentPattern)),
                 value);
  }
  if (type.isIntegral()) {
    const ExprPtr whole = reworded(R"(regexp_replace(trim($1), '\.0*$', ''))", number);
    return where(matchesWhole(whole, R"([-+]?\d+)"), dialect::tryCastTo(functions, whole, type));
  }
  return where(matchesWhole(number, fmt::format(R"([-+]?\d*(\.\d{{0,{}}}0*)?)", type.scale)), value);
}

void addDateSpellings(std::vector<Spelling>& spellings, const FunctionContext& functions, const ExprPtr& text,
                      const Type& type, const Properties& options) {
  const ExprPtr dashed = reworded("replace(trim($1), '/', '-')", text);
  const bool date = type.is(TypeKind::kDate);
  const std::string pattern = fmt::format("{}{}{}", kYearFirstPattern, date ? "" : kTimeOfDayPattern,
                                          type.is(TypeKind::kTimestampTz) ? R"( ?(Z|UTC|[-+]\d\d(:?\d\d)?)?)" : "");
  spellings.push_back(where(matchesWhole(text, pattern), dialect::tryCastTo(functions, dashed, type)));
  if (!date || options.contains("dateformat")) return;
  for (const char* code : {"try_strptime(translate(trim($1), '/.', '--'), '%d-%m-%Y')::DATE",
                           "try_strptime(translate(trim($1), '/.', '--'), '%m-%d-%Y')::DATE"}) {
    spellings.push_back(where(matchesWhole(text, R"(\d\d?[-/.]\d\d?[-/.]\d{4})"), native(code, {text}, type)));
    spellings.back().dayOrMonthFirst = true;
  }
}

void addFormatSpelling(std::vector<Spelling>& spellings, const FunctionContext& functions, const ExprPtr& text,
                       const Type& type, const Properties& options) {
  const bool date = type.is(TypeKind::kDate);
  const std::string format = propertyOr(options, date ? "dateformat" : "timestampformat", "");
  if (format.empty()) return;
  const char* function = date ? "to_date" : (type.is(TypeKind::kTimestampTz) ? "to_timestamp" : "to_timestamp_ntz");
  const ExprPtr value = dialect::callFunction(functions, function, {text, textLiteral(format)});
  spellings.push_back({native("$1 IS NOT NULL", {value}, Type::of(TypeKind::kBoolean)), value});
}

bool isDateOrTimestamp(const Type& type) {
  return type.is(TypeKind::kDate) || type.is(TypeKind::kTimestampTz) || type.is(TypeKind::kTimestampNtz);
}

}  // namespace

ExprPtr matchesWhole(const ExprPtr& text, std::string pattern) {
  return native("regexp_full_match($1, $2)", {text, textLiteral(" *(" + std::move(pattern) + ") *")},
                Type::of(TypeKind::kBoolean));
}

std::vector<Spelling> declaredSpellings(const FunctionContext& functions, const ExprPtr& text, const Type& type,
                                        const Properties& options) {
  if (type.isNumeric()) return {numberSpelling(functions, plainNumber(text, options), type)};
  std::vector<Spelling> spellings;
  if (isDateOrTimestamp(type)) {
    addFormatSpelling(spellings, functions, text, type, options);
    addDateSpellings(spellings, functions, text, type, options);
  } else {
    const ExprPtr always = dialect::literal(Value::ofBool(true), Type::of(TypeKind::kBoolean));
    spellings.push_back(where(always, dialect::tryCastTo(functions, text, type)));
  }
  return spellings;
}

std::vector<Spelling> guessedSpellings(const FunctionContext& functions, const ExprPtr& text, const Type& guess,
                                       const Properties& options) {
  std::vector<Spelling> spellings;
  const Type date = Type::of(TypeKind::kDate);
  const Type timestamp = Type::of(TypeKind::kTimestampTz);
  addFormatSpelling(spellings, functions, text, date, options);
  addFormatSpelling(spellings, functions, text, timestamp, options);
  if (isDateOrTimestamp(guess)) {
    addDateSpellings(spellings, functions, text, date, options);
    addDateSpellings(spellings, functions, text, timestamp, options);
  } else if (guess.is(TypeKind::kBoolean)) {
    spellings.push_back({matchesWhole(text, "(?i:true|false)"), native("trim($1)::BOOLEAN", {text}, guess)});
  } else if (guess.isNumeric() || options.contains("decimalseparator")) {
    const ExprPtr number = plainNumber(text, options);
    const ExprPtr whole = native("TRY_CAST($1 AS BIGINT)::VARCHAR = trim($1)", {number}, Type::of(TypeKind::kBoolean));
    spellings.push_back({whole, dialect::duckCast(number, Type::of(TypeKind::kLong))});
    // A double holds every whole number of 15 digits. The pattern is slow, so short whole numbers pass it by.
    const ExprPtr real = matchesWhole(
        number, R"(-?((0|[1-9]\d{0,14})(\.\d*)?|[1-9]\d*\.\d+|\.\d+|\d(\.\d*)?[eE][-+]\d{1,3}|\d\.\d+[eE]\d{1,3}|(?i:nan|inf|infinity)))");
    spellings.push_back({native("CASE WHEN strlen($1) < 16 AND $2 THEN true ELSE $3 END", {number, whole, real}, whole->type),
                         dialect::duckCast(number, Type::of(TypeKind::kDouble))});
  }
  return spellings;
}

}  // namespace sandur::lakehouse
