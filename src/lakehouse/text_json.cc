#include <algorithm>

#include "base/error.h"
#include "lakehouse/text_readers.h"

namespace sandur::lakehouse {
namespace {

constexpr int64_t kLargestJsonRecord = 64 << 20;

std::vector<Field> inJsonOrder(std::vector<Field> fields, bool sorted) {
  if (sorted) std::ranges::sort(fields, {}, &Field::name);
  return fields;
}

// What JSON itself can hold. DuckDB also guesses dates, times and UUIDs in strings, and would respell them.
std::string jsonTypeName(const Type& type, bool sorted) {
  switch (type.kind) {
    case TypeKind::kBoolean:
    case TypeKind::kLong:
    case TypeKind::kDouble:
    case TypeKind::kDecimal: return sqlTypeName(type);
    case TypeKind::kList: return jsonTypeName(type.element(), sorted) + "[]";
    case TypeKind::kStruct: break;
    default: return "VARCHAR";
  }
  std::vector<std::string> members;
  for (const auto& field : inJsonOrder(type.fields, sorted)) {
    members.push_back(
        fmt::format(R"("{}" {})", join(split(field.name, '"'), R"("")"), jsonTypeName(field.type, sorted)));
  }
  return "STRUCT(" + join(members, ", ") + ")";
}

// DuckDB renames the second of "id" and "ID" to "ID_1", which no record has.
void requireDistinctKeys(const std::vector<Field>& fields) {
  for (const auto& field : fields) {
    if (!field.name.ends_with("_1")) continue;
    const std::string key = field.name.substr(0, field.name.size() - 2);
    if (const Field* other = findField(fields, key); other != nullptr && other->name != key) {
      fail(ErrorCode::kBadValue, "The keys {} and {} differ only in case; rename one", other->name, key);
    }
  }
}

// DuckDB reads a fraction into a double, whose 15 sure digits may be fewer than the decimal column's.
dialect::ExprPtr unlessRounded(const dialect::Column& column) {
  const std::string problem = fmt::format(
      "The column {} has a JSON number of more than 15 digits, which cannot be read exactly; write it as a "
      "string",
      sql::quoteIdentifier(column.name));
  return dialect::native(
      R"(CASE WHEN regexp_matches($1, '^[^"]*[.e]') AND len(trim(regexp_replace($1, 'e.*|\D', '', 'g'), '0')) > 15 )"
      "THEN error($2) ELSE $1 END",
      {dialect::columnRef(column), dialect::literal(Value::ofString(problem), column.type)}, column.type);
}

// DuckDB would round a whole number of more than 64 bits to a double, and also a shorter one in a column
// with fractions. Spark does only the latter.
dialect::ExprPtr doubleUnlessRounded(const dialect::Column& column, bool asSpark) {
  const std::string problem = fmt::format(
      "The column {0} has a whole number that a double would round; read it as string, or with --types "
      "'{0} decimal(38,0)' or another scale",
      sql::quoteIdentifier(column.name));
  return dialect::native(
      R"(CASE WHEN strlen($1) > 15 AND regexp_full_match($1, '-?\d+') AND (strlen(ltrim($1, '-')) > 19 OR )"
      "($3 AND try_cast($1 AS HUGEINT) <> try_cast($1::DOUBLE AS HUGEINT))) THEN error($2) ELSE $1::DOUBLE "
      "END",
      {dialect::columnRef(column), dialect::literal(Value::ofString(problem), column.type),
       dialect::literal(Value::ofBool(!asSpark), Type::of(TypeKind::kBoolean))},
      Type::of(TypeKind::kDouble));
}

// A JSON number has a point whatever the strings have. Among strings, 1.234 must not pass for a thousand.
dialect::ExprPtr numberAsText(const dialect::ExprPtr& cell, bool amongStrings, bool comma) {
  constexpr const char* kWithComma = R"(regexp_replace($1, '^(-?\d+)\.', '\1,'))";
  if (!amongStrings) return comma ? dialect::native(kWithComma, {cell}, cell->type) : cell;
  return dialect::native(
      fmt::format(R"(CASE WHEN starts_with($1, '"') THEN json_extract_string($1, '') ELSE {} END)",
                  comma ? kWithComma : R"(regexp_replace($1, '\.\d{3}$', '\00'))"),
      {cell}, cell->type);
}

// DuckDB names an empty key C0, C1... after its place, and no record has that key.
void requireNamedKeys(Context& context, const dialect::PlanPtr& rows) {
  for (const auto& column : rows->output) {
    if (!column.name.starts_with('C') || !parseNumber<int>(column.name.substr(1))) continue;
    const auto filled =
        dialect::native("$1 IS NOT NULL", {dialect::columnRef(column)}, Type::of(TypeKind::kBoolean));
    if (context.engine.collect(dialect::limit(dialect::filter(rows, filled), 1)).empty()) {
      fail(ErrorCode::kBadValue, "The records have an empty key, or a key {} without values; rename it",
           column.name);
    }
  }
}

}  // namespace

TextCells readJsonCells(Context& context, const std::vector<std::string>& paths, const Properties& options,
                        const std::vector<Field>& asText, bool sorted) {
  ReaderCall call(engine::TextFiles::Format::kJson, paths, options);
  call.text("records", "true").number("maximum_object_size", kLargestJsonRecord);
  ReaderCall everyRecord = call;
  everyRecord.number("sample_size", -1)
      .number("maximum_sample_files", -1)
      .number("map_inference_threshold", -1);
  const auto fields = inJsonOrder(
      dialect::outputFields(*everyRecord.number("field_appearance_threshold", 0).scan(context)), sorted);
  requireDistinctKeys(fields);

  const bool comma = propertyOr(options, "decimalseparator", ".") == ",";
  std::vector<std::pair<std::string, std::string>> types;
  types.reserve(fields.size());
  for (const auto& field : fields) {
    const Field* declared = findField(asText, field.name);
    const bool text = declared == nullptr ? field.type.isFloating() : !declared->type.isNested();
    types.emplace_back(field.name, text ? "VARCHAR" : jsonTypeName(field.type, sorted));
    if (field.type.is(TypeKind::kString) && (declared == nullptr ? comma : declared->type.isNumeric()))
      types.back().second = "JSON";
  }
  const dialect::PlanPtr rows = call.columns(types).scan(context);
  requireNamedKeys(context, rows);
  std::vector<dialect::NamedExpr> cells;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field* declared = findField(asText, fields[i].name);
    dialect::ExprPtr cell = dialect::columnRef(rows->output[i]);
    const bool mayMix = types[i].second == "JSON";
    if (fields[i].type.isFloating() && declared == nullptr) {
      cell = doubleUnlessRounded(rows->output[i], sorted);
    } else if ((fields[i].type.isFloating() || mayMix) && declared != nullptr &&
               declared->type.is(TypeKind::kDecimal)) {
      cell = unlessRounded(rows->output[i]);
    }
    if (mayMix || (declared != nullptr && declared->type.isNumeric()))
      cell = numberAsText(cell, mayMix, comma);
    cells.push_back({fields[i].name, cell});
  }
  return {dialect::project(rows, std::move(cells))};
}

}  // namespace sandur::lakehouse
