#include "dialect/functions/values/csv_cells.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/strings.h"
#include "table/value_text.h"

namespace sandur::dialect {
namespace {

// A quote that is still open after this much text is taken for a stray one.
constexpr size_t kLongestQuotedRecord = 16 << 20;

bool isSpace(char c) { return static_cast<unsigned char>(c) <= ' '; }

// The next of these marks or a CR, or else the text's end.
size_t findMark(std::string_view text, size_t at, char a, char b, char c) {
  while (at < text.size() && text[at] != a && text[at] != b && text[at] != c && text[at] != '\r') ++at;
  return at;
}

std::string_view withoutEndSpaces(std::string_view text) {
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string separatorOf(std::string_view written) {
  if (written.empty()) fail(ErrorCode::kInvalidArgument, "The CSV delimiter cannot be empty");
  std::string separator;
  for (std::string_view rest = written; !rest.empty();) {
    const bool escaped = rest.size() > 1 && rest[0] == '\\';
    const size_t letter = escaped ? std::string_view("tbf\"'\\").find(rest[1]) : std::string_view::npos;
    const auto code = rest.starts_with("\\u00") ? parseHex(rest.substr(4, 2)) : std::nullopt;
    if (!escaped) {
      separator += rest[0];
      rest.remove_prefix(1);
    } else if (letter != std::string_view::npos) {
      separator += "\t\b\f\"'\\"[letter];
      rest.remove_prefix(2);
    } else if (code && code->size() == 1 && rest[4] < '8') {
      separator += *code;
      rest.remove_prefix(6);
    } else {
      fail(
          ErrorCode::kInvalidArgument,
          R"(The CSV delimiter '{}' has an unknown escape; write the character itself, or one such as \t or \u0001)",
          written);
    }
  }
  return separator;
}

char markOf(const Properties& options, std::string_view name, char fallback) {
  const auto found = options.find(toLower(name));
  if (found == options.end()) return fallback;
  if (found->second.size() > 1) {
    fail(ErrorCode::kInvalidArgument, "The CSV option {} takes one ASCII character, not '{}'", name,
         found->second);
  }
  return found->second[0];
}

}  // namespace

CsvMarks CsvMarks::of(const Properties& options) {
  const std::string lineEnd = propertyOr(options, "linesep", "\n");
  return {.separator = separatorOf(propertyOr(options, "sep", propertyOr(options, "delimiter", ","))),
          .quote = markOf(options, "quote", '"'),
          .escape = markOf(options, "escape", '\\'),
          .escapeIsGiven = options.contains("escape"),
          .comment = markOf(options, "comment", 0),
          .lineEnd = lineEnd == "\r\n" || lineEnd == "\r" ? '\n' : markOf(options, "lineSep", '\n'),
          .multiLine = booleanProperty(options, "multiline", false),
          .trimsStart = booleanProperty(options, "ignoreleadingwhitespace", false),
          .trimsEnd = booleanProperty(options, "ignoretrailingwhitespace", false)};
}

size_t CsvMarks::lineSize(std::string_view text) const {
  constexpr size_t kStride = 1024;  // so that a text without line feeds is not searched anew for each line
  for (size_t at = 0; at < text.size() && lineEnd != 0; at += kStride) {
    const std::string_view part = text.substr(at, kStride);
    size_t end = part.find(lineEnd);
    if (endsLine('\r')) end = std::min(end, part.substr(0, end).find('\r'));
    if (end != std::string_view::npos) return at + end;
  }
  return text.size();
}

bool CsvSplitter::endsCell(size_t at) const {
  return at == text_.size() || marks_.endsLine(text_[at]) ||
         (text_[at] == marks_.separator[0] &&
          (marks_.separator.size() == 1 || text_.substr(at).starts_with(marks_.separator)));
}

size_t CsvSplitter::cellEnd(size_t at) const {
  for (;; ++at) {
    at = findMark(text_, at, marks_.separator[0], marks_.lineEnd, marks_.lineEnd);
    if (endsCell(at)) return at;
  }
}

size_t CsvSplitter::pastSpaces(size_t at) const {
  while (!endsCell(at) && isSpace(text_[at])) ++at;
  return at;
}

CsvSplitter::Fit CsvSplitter::takeQuoted(const Style& style, CsvCell& cell) {
  const char quote = marks_.quote;
  const size_t start = unquoted_.size();
  bool stray = false;
  for (++at_;; ++at_) {
    const size_t plain = std::exchange(at_, findMark(text_, at_, quote, style.escape, marks_.lineEnd));
    unquoted_.append(text_, plain, at_ - plain);
    if (at_ == text_.size() || (!style.spansLines && marks_.endsLine(text_[at_]))) {
      if (style.guesses) break;
      return at_ == text_.size() ? Fit::kCutShort : Fit::kFaulty;
    }
    const char c = text_[at_];
    const char next = at_ + 1 < text_.size() ? text_[at_ + 1] : '\0';
    const bool escapes = c == style.escape && c != 0 && (next == quote || next == c);
    if (escapes || (style.doubles && c == quote && next == quote)) {
      unquoted_ += text_[++at_];
    } else if (c != quote || (style.guesses && next == quote)) {
      unquoted_ += c;
    } else if (const size_t after = pastSpaces(at_ + 1); endsCell(after)) {
      at_ = after;
      break;
    } else if (!style.guesses) {
      return Fit::kFaulty;
    } else {
      // Spark keeps the quotes of such a cell, and ends it at the next separator.
      const size_t end = cellEnd(after);
      unquoted_.insert(start, 1, quote).append(text_.substr(at_, end - at_));
      at_ = end;
      stray = true;
      break;
    }
  }
  cell.text = std::string_view(unquoted_).substr(start);
  if (stray && marks_.trimsEnd) cell.text = withoutEndSpaces(cell.text);
  cell.quoted = true;
  return Fit::kWhole;
}

CsvSplitter::Fit CsvSplitter::splitAs(const Style& style) {
  cells_.clear();
  unquoted_.clear();
  for (at_ = 0;; at_ += marks_.separator.size()) {
    CsvCell& cell = cells_.emplace_back();
    cell.indented = at_ < text_.size() && text_[at_] == ' ';
    if (marks_.trimsStart) at_ = pastSpaces(at_);
    const size_t first = marks_.spaceBeforeQuote ? pastSpaces(at_) : at_;
    if (first < text_.size() && text_[first] == marks_.quote && marks_.quote != 0) {
      at_ = first;
      unquoted_.reserve(text_.size());  // so it never moves, and the cells can point into it
      if (const Fit fit = takeQuoted(style, cell); fit != Fit::kWhole) return fit;
    } else {
      cell.text = text_.substr(at_, cellEnd(at_) - at_);
      at_ += cell.text.size();
      if (marks_.trimsEnd) cell.text = withoutEndSpaces(cell.text);
    }
    if (at_ == text_.size() || marks_.endsLine(text_[at_])) return Fit::kWhole;
  }
}

// Spark's style comes before that of RFC 4180, and one line before several.
std::optional<size_t> CsvSplitter::split(std::string_view text, bool atEnd) {
  text_ = text;
  const auto size = [&] { return at_ < text.size() || atEnd ? std::optional(at_) : std::nullopt; };
  wellQuoted_ = true;
  for (const bool spansLines : {false, true}) {
    if (marks_.multiLine && !spansLines) continue;
    for (const bool doubles : {false, true}) {
      const char escape = doubles && !marks_.escapeIsGiven ? '\0' : marks_.escape;
      const Fit fit = splitAs({escape, doubles, spansLines});
      if (fit == Fit::kWhole) return size();
      if (fit == Fit::kCutShort && !atEnd && text.size() < kLongestQuotedRecord) return std::nullopt;
    }
  }
  wellQuoted_ = false;
  splitAs({.escape = marks_.escape, .spansLines = marks_.multiLine, .guesses = true});
  return size();
}

std::optional<size_t> CsvSplitter::recordSize(std::string_view text, bool atEnd) {
  const size_t line = marks_.lineSize(text);
  if (line == text.size() && !atEnd) return std::nullopt;
  return text.substr(0, line).find(marks_.quote) == std::string_view::npos ? line : split(text, atEnd);
}

const std::vector<CsvCell>& CsvSplitter::cells(std::string_view record) {
  split(record, true);
  return cells_;
}

}  // namespace sandur::dialect
