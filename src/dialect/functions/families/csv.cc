// One line of CSV to and from a struct.
#include <algorithm>

#include "dialect/functions/families/records.h"
#include "dialect/functions/values/csv_values.h"
#include "dialect/functions/values/csv_writer.h"
#include "dialect/functions/values/schema_text.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

constexpr std::string_view kCsvOptions = "sep delimiter quote escape nullValue quoteAll";
constexpr std::string_view kCsvReadingOptions =
    "sep delimiter quote escape nullValue emptyValue nanValue positiveInf negativeInf preferDate "
    "ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace singleVariantColumn";

// What the options of one call come to.
struct CsvFormat {
  CsvFormat(std::string_view packed, const TimeZone& zone)
      : options(packed, zone), values(options), splitter(marksOf(options)) {}
  CsvFormat(const CsvFormat&) = delete;

  // The text is one record, whatever line breaks it holds.
  static CsvMarks marksOf(const TextOptions& options) {
    CsvMarks marks = CsvMarks::of(options.all());
    marks.lineEnd = 0;
    return marks;
  }

  TextOptions options;
  CsvValues values;
  CsvSplitter splitter;
  std::vector<TypeKind> variantKinds;  // for each cell
};

CsvFormat& csvFormatOf(Row& row) { return row.prepared<CsvFormat>(1, row.zone()); }

Value fromCsv(Row& row) {
  auto& [options, values, splitter, variantKinds] = csvFormatOf(row);
  const Type& type = row.resultType();
  if (row.text(0).empty() && !options.failsFast()) return valueOf(Value::Items(type.fields.size()));
  const std::vector<CsvCell>& cells = splitter.cells(row.text(0));
  Value::Items fields;
  size_t next = 0;
  bool damaged = false;
  variantKinds.resize(std::max(variantKinds.size(), cells.size()));
  for (const Field& field : type.fields) {
    fields.emplace_back();
    if (options.isCorruptRecordField(field) || next++ >= cells.size()) continue;
    if (field.type.is(kVariant)) {
      const bool isWhole = options.singleVariantColumn().has_value();
      fields.back() = isWhole ? values.readObject(cells, nullptr, variantKinds)
                              : values.readVariant(cells[next - 1], variantKinds[next - 1]);
      if (isWhole) next = cells.size();
      continue;
    }
    const auto text = values.textOf(cells[next - 1]);
    if (!text) continue;
    fields.back() = values.read(*text, field.type);
    damaged |= fields.back().isNull();
  }
  Value record = valueOf(std::move(fields));
  return damaged || next != cells.size() || row.text(0).empty()
             ? options.malformed(std::move(record), type, row.text(0))
             : record;
}

Value toCsv(Row& row) {
  const Value::Items fields = row.items(0);
  const CsvWriter& writer = row.prepared<CsvWriter>(1, row.zone());
  std::string out;
  for (size_t i = 0; i < fields.size(); ++i) writer.append(out, i, fields[i], row.type(0).fields[i].type);
  return valueOf(std::move(out));
}

Value schemaOfCsv(Row& row) {
  CsvFormat& format = csvFormatOf(row);
  std::vector<Field> fields;
  for (const CsvCell& cell : format.splitter.cells(row.text(0))) {
    Type type;
    format.values.widen(type, cell);
    fields.push_back(
        {.name = fmt::format("_c{}", fields.size()), .type = type.is(kNull) ? Type::of(kString) : type});
  }
  return valueOf(schemaText(Type::structOf(std::move(fields))));
}

ExprPtr resolveFromCsv(FunctionCall& call) {
  const Type type = schemaArgument(call, 1);
  if (!type.is(kStruct))
    call.mismatch("INVALID_SCHEMA.NON_STRUCT_TYPE"_class, "the schema must be a list of columns");
  if (std::ranges::any_of(type.fields, [](const Field& field) { return field.type.isNested(); }))
    call.mismatch("UNSUPPORTED_DATATYPE"_class, "the schema's columns must not be nested");
  return kernelWithOptions(call, optionsArgument(call, 2, kCsvReadingOptions), type);
}

ExprPtr resolveToCsv(FunctionCall& call) {
  if (!call.type(0).is(kStruct) || holdsKind(call.type(0), kVariant))
    call.mismatch("DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE"_class, "it takes a struct without variants");
  constexpr std::string_view kOfWriter =
      "header emptyValue escapeQuotes charToEscapeQuoteEscaping ignoreLeadingWhiteSpace "
      "ignoreTrailingWhiteSpace";
  return kernelWithOptions(call, optionsArgument(call, 1, fmt::format("{} {}", kCsvOptions, kOfWriter)),
                           call.result);
}

ExprPtr resolveSchemaOfCsv(FunctionCall& call) {
  requireSampleText(call);
  return kernelWithOptions(call, optionsArgument(call, 1, kCsvReadingOptions), call.result);
}

constexpr Definition kCsv[] = {
    {"from_csv", "=string, any, any?", resolveFromCsv, fromCsv},
    {"to_csv", "any, any? -> string", resolveToCsv, toCsv},
    {"schema_of_csv", "=string, any? -> string", resolveSchemaOfCsv, schemaOfCsv},
};

}  // namespace

Family csvFamily() { return kCsv; }

}  // namespace sandur::dialect
