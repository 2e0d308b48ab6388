// One line of CSV to and from a struct.
#include <algorithm>

#include "engine/dialect/functions/families/records.h"
#include "engine/dialect/functions/values/number_text.h"
#include "engine/dialect/functions/values/value_cast.h"
#include "engine/dialect/functions/values/value_format.h"

namespace sandur::dialect {
namespace {

using enum TypeKind;

constexpr std::string_view kCsvOptions = "sep delimiter quote escape nullValue quoteAll";

struct CsvMarks {
  explicit CsvMarks(const TextOptions& options) {
    const auto mark = [&](std::string_view name, std::string_view fallback) {
      const std::string_view text = options.find(name).value_or(fallback);
      if (name == "sep" && text == "\\t") return '\t';
      if (text.size() != 1)
        fail(ErrorCode::kUnsupported, "a CSV {} that is not one ASCII character is not supported", name);
      return text[0];
    };
    separator = mark("sep", options.find("delimiter").value_or(","));
    quote = mark("quote", "\"");
    escape = mark("escape", "\\");
    null = options.find("nullvalue").value_or("");
  }

  char separator;
  char quote;
  char escape;
  std::string_view null;
};

// From just after the opening quote. Spark's reader guesses at stray quotes, by rules that are not copied
// here.
std::string takeQuoted(std::string_view& text, const CsvMarks& marks) {
  std::string field;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool last = at + 1 == text.size();
    if (text[at] == marks.escape && !last && (text[at + 1] == marks.quote || text[at + 1] == marks.escape)) {
      ++at;
    } else if (text[at] == marks.quote) {
      if (!last && text[at + 1] != marks.separator) break;
      text.remove_prefix(at + 1);
      return field;
    }
    field += text[at];
  }
  fail(ErrorCode::kUnsupported,
       "from_csv of a field with a stray quote is not supported: {}{}; for doubled quotes, set the option "
       "escape",
       marks.quote, text);
}

std::vector<std::string> csvFields(std::string_view text, const CsvMarks& marks) {
  std::vector<std::string> fields;
  for (;; text.remove_prefix(1)) {
    if (text.starts_with(marks.quote)) {
      text.remove_prefix(1);
      fields.push_back(takeQuoted(text, marks));
    } else {
      const std::string_view field = text.substr(0, text.find(marks.separator));
      fields.emplace_back(field.empty() ? marks.null : field);
      text.remove_prefix(field.size());
    }
    if (text.empty()) return fields;
  }
}

// NULL when the text does not fit.
Value csvValue(std::string text, const Type& type, const TextOptions& options) {
  if (type.is(kString) || type.is(kBinary)) return valueOf(std::move(text));
  if (isDatetime(type)) return options.readDatetime(text, type);
  if (type.is(kDecimal)) std::erase(text, ',');
  if (type.is(kBoolean) && !equalsIgnoreCase(text, "true") && !equalsIgnoreCase(text, "false")) return {};
  if ((type.isIntegral() || type.is(kDecimal)) && trimControls(text) != text) return {};
  if (type.isFloating() && text != "Inf" && text != "-Inf") {
    const std::string_view word =
        trimControls(text).substr(trimControls(text).find_first_of("+-") == 0 ? 1 : 0);
    if (word.find_first_of("iInN") == 0 && word != "NaN" && word != "Infinity") return {};
  }
  return castText(text, type, options.zone(), CastMode::kChecked);
}

Value fromCsv(Row& row) {
  const TextOptions& options = optionsOf(row);
  const CsvMarks marks(options);
  const Type& type = row.resultType();
  if (row.text(0).empty() && !options.failsFast()) return valueOf(Value::Items(type.fields.size()));
  const std::vector<std::string> texts = csvFields(row.text(0), marks);
  Value::Items fields;
  size_t next = 0;
  bool damaged = false;
  for (const Field& field : type.fields) {
    fields.emplace_back();
    if (options.isCorruptRecordField(field) || next++ >= texts.size()) continue;
    const std::string& text = texts[next - 1];
    if (text == marks.null) continue;
    fields.back() = csvValue(text, field.type, options);
    damaged |= fields.back().isNull();
  }
  Value record = valueOf(std::move(fields));
  return damaged || next != texts.size() || row.text(0).empty()
             ? options.malformed(std::move(record), type, row.text(0))
             : record;
}

void appendCsvField(std::string& out, std::string_view text, const CsvMarks& marks, bool quoteAll) {
  const char special[] = {marks.separator, marks.quote, '\n', '\r'};
  const bool likeComment = out.empty() && text.starts_with('#');
  if (!quoteAll && !likeComment && !text.empty() &&
      text.find_first_of(special, 0, sizeof special) == std::string_view::npos) {
    out += text;
    return;
  }
  out += marks.quote;
  for (const char c : text) {
    if (c == marks.quote || c == marks.escape) out += marks.escape;
    out += c;
  }
  out += marks.quote;
}

Value toCsv(Row& row) {
  const TextOptions& options = optionsOf(row);
  const CsvMarks marks(options);
  const bool quoteAll = options.flag("quoteall", false);
  const Value::Items fields = row.items(0);
  std::string out;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Type& type = row.type(0).fields[i].type;
    if (i > 0) out += marks.separator;
    const std::string text = fields[i].isNull() ? std::string(marks.null)
                             : isDatetime(type)
                                 ? options.writeDatetime(fields[i].asInt(), type)
                                 : valueToText(fields[i], type, options.zone(), TextStyle::kCast);
    if (!fields[i].isNull() || !text.empty() || quoteAll)
      appendCsvField(out, trimControls(text), marks, quoteAll);
  }
  return valueOf(std::move(out));
}

Type inferredCsvType(const std::string& text, const TextOptions& options) {
  const auto fits = [&](const Type& type) { return !csvValue(text, type, options).isNull(); };
  if (fits(Type::of(kLong))) return Type::of(fits(Type::of(kInt)) ? kInt : kLong);
  const auto digits = text.find_first_of("eE") == std::string::npos ? Digits::parse(text) : std::nullopt;
  if (digits && text.find('.') >= text.size() - 1 && digits->point <= kMaxDecimalDigits) {
    return Type::decimal(std::max(static_cast<int>(digits->point), 1), 0);
  }
  if (fits(Type::of(kDouble))) return Type::of(kDouble);
  if (DatetimePattern("yyyy-MM-dd").parse(text)) return Type::of(kDate);
  return Type::of(fits(Type::of(kTimestampTz)) ? kTimestampTz
                  : fits(Type::of(kBoolean))   ? kBoolean
                                               : kString);
}

Value schemaOfCsv(Row& row) {
  const TextOptions& options = optionsOf(row);
  if (options.find("dateformat") || options.find("timestampformat") || options.find("nullvalue")) {
    fail(ErrorCode::kUnsupported,
         "schema_of_csv with a date format, a timestamp format or a nullValue is not supported");
  }
  std::vector<Field> fields;
  for (const std::string& text : csvFields(row.text(0), CsvMarks(options))) {
    fields.push_back({.name = fmt::format("_c{}", fields.size()), .type = inferredCsvType(text, options)});
  }
  return valueOf(schemaText(Type::structOf(std::move(fields))));
}

ExprPtr resolveFromCsv(FunctionCall& call) {
  const Type type = schemaArgument(call, 1);
  if (!type.is(kStruct) ||
      std::ranges::any_of(type.fields, [](const Field& f) { return f.type.isNested(); })) {
    call.mismatch("the schema must be a list of columns that are not nested");
  }
  return kernelWithOptions(call, 2, kCsvOptions, type);
}

ExprPtr resolveToCsv(FunctionCall& call) {
  for (const Field& field : call.type(0).fields) {
    if (field.type.isNested() || field.type.is(kBinary) || field.type.is(kFixed))
      call.unsupported("of " + sqlTypeName(field.type));
  }
  return kernelWithOptions(call, 1, kCsvOptions, call.result);
}

constexpr Definition kCsv[] = {
    {"from_csv", "string, string, map?", resolveFromCsv, fromCsv},
    {"to_csv", "struct, map? -> string", resolveToCsv, toCsv},
    {"schema_of_csv", "string, map? -> string",
     [](FunctionCall& c) { return kernelWithOptions(c, 1, kCsvOptions, c.result); }, schemaOfCsv},
};

}  // namespace

Family csvFamily() { return kCsv; }

}  // namespace sandur::dialect
