#include "formats/files/write/text_lines.h"

#include "base/error.h"
#include "dialect/functions/definition.h"
#include "dialect/functions/values/csv_writer.h"
#include "dialect/functions/values/json_writer.h"
#include "dialect/operations.h"
#include "formats/files/write/text_kernel.h"

namespace sandur::files {
namespace {

// The packed options are the first argument of these two.
Value csvLineOf(dialect::Row& row) {
  const auto& writer = row.prepared<dialect::CsvWriter>(0, row.zone());
  std::string line;
  for (size_t i = 1; i < row.size(); ++i) {
    if (row.type(i).is(TypeKind::kString) && !row.isNull(i)) {
      writer.append(line, i - 1, row.text(i));
    } else {
      writer.append(line, i - 1, row.value(i), row.type(i));
    }
  }
  return line.empty() ? Value{} : Value::ofString(std::move(line));
}

struct JsonLineStyle {
  JsonLineStyle(std::string_view packed, const dialect::TimeZone& zone)
      : options(packed, zone),
        style{options.zone(), !options.flag("ignorenullfields", true),
              [this](int64_t ticks, const Type& type) { return options.writeDatetime(ticks, type); }} {}
  JsonLineStyle(const JsonLineStyle&) = delete;

  dialect::TextOptions options;
  dialect::JsonStyle style;
};

Value jsonLineOf(dialect::Row& row) {
  std::string line;
  dialect::appendJson(line, row.value(1), row.type(1), row.prepared<JsonLineStyle>(0, row.zone()).style);
  return Value::ofString(std::move(line));
}

// Those that bear on the lines. As in Spark, any other is passed over.
Properties lineOptionsOf(const Properties& options) {
  constexpr std::string_view kNames =
      "timezone locale dateformat timestampformat timestampntzformat linesep ignorenullfields sep delimiter "
      "quote escape comment chartoescapequoteescaping escapequotes quoteall nullvalue emptyvalue "
      "ignoreleadingwhitespace ignoretrailingwhitespace";
  Properties kept;
  for (const std::string& name : split(kNames, ' ')) {
    if (options.contains(name)) kept[name] = options.at(name);
  }
  return kept;
}

}  // namespace

TextLines textLinesOf(const std::string& format, const std::vector<dialect::Column>& columns,
                      const Properties& options, const ReadSettings& settings) {
  TextLines lines{.lineEnd = propertyOr(options, "linesep", "\n")};
  if (lines.lineEnd.empty()) fail(ErrorCode::kInvalidArgument, "The option lineSep cannot be empty");
  std::vector<dialect::ExprPtr> values;
  for (const dialect::Column& column : columns) values.push_back(dialect::columnRef(column));
  if (format == "text") {
    lines.line = dialect::operation(dialect::Op::kCoalesce, {values.front(), dialect::stringLiteral("")},
                                    Type::of(TypeKind::kString));
    return lines;
  }

  Properties own = lineOptionsOf(options);
  dialect::TextOptions::addModes(own, settings.modes);

  const std::string packed = dialect::TextOptions::pack(own);
  const dialect::TimeZone zone(settings.timeZone);
  if (format == "json") {
    for (const char* name : {"pretty", "writeNonAsciiCharacterAsCodePoint"}) {
      if (booleanProperty(options, toLower(name), false))
        fail(ErrorCode::kUnsupported, "The writer option {} is not supported", name);
    }
    const JsonLineStyle checked(packed, zone);
    std::vector<Field> fields;
    for (const dialect::Column& column : columns)
      fields.push_back({.name = column.name, .type = column.type});
    lines.line = textKernel(
        "json_line", jsonLineOf,
        {dialect::stringLiteral(packed), dialect::makeStruct(values, Type::structOf(std::move(fields)))},
        settings.timeZone);
    return lines;
  }

  const dialect::CsvWriter writer(packed, zone);
  if (booleanProperty(options, "header", false)) {
    for (size_t i = 0; i < columns.size(); ++i) writer.append(lines.header, i, columns[i].name);
    lines.header += lines.lineEnd;
  }
  values.insert(values.begin(), dialect::stringLiteral(packed));
  lines.line = textKernel("csv_line", csvLineOf, std::move(values), settings.timeZone);
  return lines;
}

}  // namespace sandur::files
