#include "dialect/functions/values/csv_writer.h"

#include <algorithm>

#include "base/error.h"
#include "base/utf8.h"
#include "dialect/functions/types.h"
#include "dialect/functions/values/value_format.h"

// The rules are those of uniVocity's CsvWriter 2.9, which Spark uses.
namespace sandur::dialect {
namespace {

bool isBlankInCsv(char c) { return static_cast<unsigned char>(c) <= ' '; }

CsvMarks writtenMarksOf(const TextOptions& options) {
  Properties given{{"ignoreleadingwhitespace", "true"}, {"ignoretrailingwhitespace", "true"}};
  for (const char* name : {"sep", "delimiter", "quote", "escape", "comment", "ignoreleadingwhitespace",
                           "ignoretrailingwhitespace"}) {
    if (const auto value = options.find(name)) given[name] = *value;
  }
  CsvMarks marks = CsvMarks::of(given);
  if (marks.comment == 0) marks.comment = '#';
  return marks;
}

}  // namespace

CsvWriter::CsvWriter(std::string_view packed, const TimeZone& sessionZone)
    : options_(packed, sessionZone),
      marks_(writtenMarksOf(options_)),
      quotesAll_(options_.flag("quoteall", false)),
      null_(options_.find("nullvalue").value_or("")),
      empty_(options_.find("emptyvalue").value_or("\"\"")),
      lineEnd_(options_.find("linesep").value_or("\n")),
      quoted_{marks_.separator, "\n", "\r"} {
  const std::string_view given = options_.find("chartoescapequoteescaping").value_or("");
  if (given.size() > 1) {
    fail(ErrorCode::kInvalidArgument,
         "The CSV option charToEscapeQuoteEscaping takes one ASCII character, not '{}'", given);
  }
  escapeOfEscape_ = !given.empty() ? given[0] : marks_.escape == marks_.quote ? '\0' : marks_.escape;
  if (characterCount(lineEnd_) > 2)
    fail(ErrorCode::kInvalidArgument, "The CSV option lineSep takes one or two characters, not '{}'",
         lineEnd_);
  if (lineEnd_ != "\n") {
    for (const std::string_view character : charactersOf(lineEnd_)) quoted_.emplace_back(character);
  }
  if (characterCount(lineEnd_) < 2) lineEnd_ = "\n";
  if (options_.flag("escapequotes", true)) quoted_.emplace_back(1, marks_.quote);
}

bool CsvWriter::needsQuotes(std::string_view text) const {
  return std::ranges::any_of(
      quoted_, [&](const std::string& mark) { return text.find(mark) != std::string_view::npos; });
}

void CsvWriter::append(std::string& line, size_t column, const Value& value, const Type& type) const {
  if (value.isNull()) return appendCell(line, column, null_, true);
  append(line, column, textOf(value, type));
}

// A NULL inside a nested value leaves a gap, unless the option nullValue is given.
std::string CsvWriter::textOf(const Value& value, const Type& type) const {
  using enum TypeKind;
  if (isDatetime(type)) return options_.writeDatetime(value.asInt(), type);
  if (type.is(kBinary) || type.is(kFixed)) return options_.writeBinary(value.asString());
  if (!type.isNested()) return valueToText(value, type, options_.zone(), TextStyle::kCast);
  std::string text = type.is(kList) ? "[" : "{";
  for (size_t i = 0; const Value& item : value.items()) {
    if (i > 0) text += type.is(kMap) && i % 2 == 1 ? " ->" : ",";
    if (!item.isNull()) {
      text += (i > 0 ? " " : "") + textOf(item, itemType(type, i));
    } else if (options_.find("nullvalue")) {
      text += " " + null_;
    }
    ++i;
  }
  return text + (type.is(kList) ? "]" : "}");
}

void CsvWriter::append(std::string& line, size_t column, std::string_view text) const {
  const bool isEmpty =
      marks_.trimsStart || marks_.trimsEnd ? std::ranges::all_of(text, isBlankInCsv) : text.empty();
  appendCell(line, column, isEmpty ? std::string_view(empty_) : text, isEmpty);
}

// `standsIn` is for the texts of nullValue and emptyValue, which may bring their own quotes.
void CsvWriter::appendCell(std::string& line, size_t column, std::string_view text, bool standsIn) const {
  if (column > 0) line += marks_.separator;
  const char quote = marks_.quote;
  if (standsIn && text.size() >= 2 && text.front() == quote && text.back() == quote) {
    line += text;
    return;
  }
  const bool likeComment = column == 0 && text.starts_with(marks_.comment);
  while (marks_.trimsStart && !text.empty() && isBlankInCsv(text.front())) text.remove_prefix(1);
  const bool inQuotes = quotesAll_ || likeComment || text.starts_with(quote) || needsQuotes(text);
  if (inQuotes) line += quote;
  const size_t start = line.size();
  if (!inQuotes) line += text;
  for (const char c : inQuotes ? text : std::string_view()) {
    if (c == quote) {
      line += marks_.escape;
    } else if (c == marks_.escape && escapeOfEscape_ != 0) {
      line += escapeOfEscape_;
    }
    c == '\n' ? line += lineEnd_ : line += c;
  }
  if (marks_.trimsEnd && !text.empty() && isBlankInCsv(text.back())) {
    while (line.size() > start && isBlankInCsv(line.back())) line.pop_back();
  }
  if (inQuotes) line += quote;
}

}  // namespace sandur::dialect
