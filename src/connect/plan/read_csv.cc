#include "connect/plan/read_csv.h"

#include <algorithm>

#include "connect/plan/calls.h"
#include "connect/plan/literals.h"
#include "lakehouse/folder_columns.h"
#include "lakehouse/text_csv_layout.h"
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

// Spark takes the cells of all files by position, under the header of whichever it opens first.
void requireOneHeader(lakehouse::Context& context, const std::vector<std::string>& locations,
                      Properties options) {
  if (auto alias = options.extract("sep")) options["delimiter"] = alias.mapped();
  std::vector<std::string> files;
  for (const std::string& location : locations) {
    for (const auto& file : lakehouse::findFiles(*context.store, location)) {
      if (file.size > 0) files.push_back(file.location);
    }
  }
  if (files.size() < 2) return;
  const auto headerOf = [&](const std::string& file) {
    return toLower(join(lakehouse::findCsvLayout(context, file, options, false).header, "\n"));
  };
  const std::string first = headerOf(files[0]);
  for (const std::string& file : std::span(files).subspan(1)) {
    if (headerOf(file) == first) continue;
    fail(ErrorCode::kUnsupported,
         "Reading CSV files whose headers differ is not supported: {} and {}. Read each, and use unionByName",
         files[0], file);
  }
}

sql::ExprPtr orFail(const sql::ExprPtr& value, const sql::ExprPtr& cell, const Field& field) {
  const auto problem =
      textLiteral(fmt::format("The CSV column {} is {}, but holds ", field.name, sqlTypeName(field.type)));
  return callOf("when",
                {sql::makeCall("and", {sql::makeCall("isnull", {value}), sql::makeCall("isnotnull", {cell})}),
                 sql::makeCall("raise_error", {sql::makeCall("concat", {problem, cell})}), value});
}

}  // namespace

std::vector<Field> folderColumns(lakehouse::Context& context, const std::vector<std::string>& locations,
                                 const std::optional<Type>& schema) {
  std::vector<lakehouse::FileInFolders> files;
  for (const std::string& location : locations) {
    for (const auto& file : lakehouse::findFiles(*context.store, location)) {
      if (file.size > 0) files.push_back({file.location, lakehouse::folderValues(location, file.location)});
    }
  }
  std::vector<Field> fields = lakehouse::folderColumns(context, files);
  for (Field& field : fields) {
    if (field.type.is(TypeKind::kNull)) field.type = Type::of(TypeKind::kString);
    if (const Field* given = schema ? findField(schema->fields, field.name) : nullptr)
      field.type = given->type;
  }
  return fields;
}

Frame readCsv(lakehouse::Context& context, const std::vector<std::string>& locations, Properties options,
              const std::optional<Type>& schema) {
  const bool infer = booleanProperty(options, "inferschema", false);
  const Formats formats{propertyOr(options, "dateformat", ""), propertyOr(options, "timestampformat", "")};
  options.erase("dateformat");
  options.erase("timestampformat");
  options["inferschema"] = "false";
  options.insert({{"header", "false"}, {"delimiter", ","}, {"skiprows", "0"}});
  const bool failFast = equalsIgnoreCase(propertyOr(options, "mode", ""), "failfast");
  if (failFast) options.erase("mode");
  const Frame cells =
      frameOf(lakehouse::readTextFiles(context, {.locations = locations, .options = options}));
  if (booleanProperty(options, "header", false)) requireOneHeader(context, locations, options);
  const std::vector<Field> folders = folderColumns(context, locations, schema);
  const auto isFolder = [&](const auto& column) { return findField(folders, column.name) != nullptr; };
  Columns stored = cells.columns;
  std::erase_if(stored, isFolder);

  std::vector<Field> fields = schema  ? schema->fields
                              : infer ? inferColumns(context, cells, formats)
                                      : cells.schema().fields;
  std::erase_if(fields, isFolder);
  std::vector<sql::ExprPtr> items;
  for (const Field& field : fields) {
    if (schema && field.name == "_corrupt_record")
      fail(ErrorCode::kUnsupported, "The column _corrupt_record is not supported");
    const auto cell = items.size() < stored.size() ? reference(stored[items.size()])
                                                   : nullLiteral(Type::of(TypeKind::kString));
    const auto value = cellAs(cell, field.type, formats);
    items.push_back(sql::makeAlias(failFast ? orFail(value, cell, field) : value, field.name));
  }
  if (failFast && fields.size() != stored.size())
    fail(ErrorCode::kBadValue, "The CSV rows have {} cells, and the schema {} columns", stored.size(),
         fields.size());
  for (const Field& field : folders)
    items.push_back(
        sql::makeAlias(sql::makeCast(reference(cells.column(field.name)), field.type), field.name));
  return frameOf(select(context, cells, std::move(items)).rows());
}

}  // namespace sandur::connect
