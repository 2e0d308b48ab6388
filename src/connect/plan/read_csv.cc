#include "connect/plan/read_csv.h"

#include "connect/plan/calls.h"
#include "connect/plan/literals.h"
#include "lakehouse/text_files.h"

namespace sandur::connect {
namespace {

struct Formats {
  std::string date;
  std::string timestamp;
};

// NULL for a cell that is not of the type, as in Spark's PERMISSIVE mode.
sql::ExprPtr cellAs(const sql::ExprPtr& cell, const Type& type, const Formats& formats) {
  const std::string& format = type.is(TypeKind::kDate) ? formats.date : formats.timestamp;
  const bool dated =
      type.is(TypeKind::kDate) || type.is(TypeKind::kTimestampTz) || type.is(TypeKind::kTimestampNtz);
  auto cast = sql::newExpr(sql::Expr::Kind::kTryCast, {}, {cell});
  cast->type = type;
  if (dated && !format.empty()) {
    cast->args[0] = sql::makeCall("to_timestamp", {cell, textLiteral(format)});
    return cast;
  }
  // The reader is stricter than a cast.
  const char* pattern = type.isIntegral()             ? R"(^[+-]?\d+$)"
                        : type.is(TypeKind::kBoolean) ? "(?i)^(true|false)$"
                        : dated                       ? R"(^\d{4}-\d)"
                                                      : nullptr;
  return pattern == nullptr ? cast
                            : callOf("when", {sql::makeCall("rlike", {cell, textLiteral(pattern)}), cast});
}

// Each column gets the first type that all of its values have.
std::vector<Field> inferColumns(lakehouse::Context& context, const Frame& cells, const Formats& formats) {
  using enum TypeKind;
  constexpr std::array kTried{kInt, kLong, kDouble, kDate, kTimestampTz, kBoolean};
  std::vector<sql::ExprPtr> counts;
  for (const auto& column : cells.columns) {
    const sql::ExprPtr cell = reference(column);
    counts.push_back(sql::makeCall("count", {cell}));
    for (const TypeKind kind : kTried) {
      sql::ExprPtr value = cellAs(cell, Type::of(kind), formats);
      if (kind == kDate && formats.date.empty()) {
        value = callOf("when", {sql::makeCall("rlike", {cell, textLiteral(R"(^\d{4}-\d\d-\d\d$)")}), value});
      }
      counts.push_back(sql::makeAlias(sql::makeCall("count", {value}), "count"));
    }
    counts.push_back(sql::makeCall(
        "max",
        {callOf("when", {sql::makeCall("rlike", {cell, textLiteral(R"(^[+-]?\d{1,38}$)")}),
                         sql::makeCall("length", {sql::makeCall("ltrim", {textLiteral("+-0"), cell})})})}));
    counts.push_back(
        sql::makeCall("count_if", {sql::makeCall("rlike", {cell, textLiteral(R"(^[+-]?\d{1,38}$)")})}));
  }
  const Value::Items totals = collect(context, select(context, cells, std::move(counts))).at(0);
  std::vector<Field> fields;
  for (auto count = totals.begin(); count != totals.end(); count += kTried.size() + 3) {
    const auto fit = std::find(count + 1, count + 1 + kTried.size(), *count) - (count + 1);
    Type type = Type::of(count->asInt() == 0 || fit == kTried.size() ? kString : kTried[fit]);
    // Whole numbers that are too long for a bigint keep their digits.
    if (type.is(kDouble) && count[kTried.size() + 2] == *count)
      type = Type::decimal(static_cast<int>(count[kTried.size() + 1].asInt()), 0);
    fields.push_back({.name = cells.columns[fields.size()].name, .type = type});
  }
  return fields;
}

}  // namespace

Frame readCsv(lakehouse::Context& context, std::vector<std::string> locations, Properties options,
              const std::optional<Type>& schema) {
  const bool infer = booleanProperty(options, "inferschema", false);
  const Formats formats{propertyOr(options, "dateformat", ""), propertyOr(options, "timestampformat", "")};
  options.erase("dateformat");
  options.erase("timestampformat");
  options["inferschema"] = "false";
  options.insert({{"header", "false"}, {"delimiter", ","}, {"skiprows", "0"}});
  Frame cells =
      frameOf(lakehouse::readTextFiles(context, {.locations = std::move(locations), .options = options}));
  if (!schema && !infer) return cells;

  const std::vector<Field> fields = schema ? schema->fields : inferColumns(context, cells, formats);
  std::vector<sql::ExprPtr> items;
  for (const Field& field : fields) {
    const size_t i = items.size();
    items.push_back(sql::makeAlias(i < cells.columns.size()
                                       ? cellAs(reference(cells.columns[i]), field.type, formats)
                                       : nullLiteral(field.type),
                                   field.name));
  }
  return frameOf(select(context, cells, std::move(items)).rows());
}

}  // namespace sandur::connect
