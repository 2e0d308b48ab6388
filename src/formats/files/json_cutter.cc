// Where the records of a JSON file end. Spark takes each line for one, and so mangles a well-formed file that
// is laid out otherwise.
#include <algorithm>

#include "base/error.h"
#include "dialect/functions/values/json_tokens.h"
#include "formats/files/text_records.h"

namespace sandur::files {
namespace {

constexpr size_t kNone = std::string_view::npos;
// A longer array is read element by element.
constexpr size_t kLongestWholeArray = 64 << 10;

bool isLineEnd(char c) { return c == '\n' || c == '\r'; }
bool isSpace(char c) { return c == ' ' || c == '\t' || isLineEnd(c); }

struct Extent {
  enum class Kind : uint8_t { kClosed, kFaulty, kOpen };

  Kind kind;
  size_t end = 0;  // unless it is faulty
  bool spansLines = false;
};

// The place of the last character of the string or comment at `at`, or of the line end within a string.
size_t endOfRun(std::string_view text, size_t at) {
  const char opener = text[at++];
  if (opener == '/') {
    const bool block = text.substr(at).starts_with('*');
    const size_t end = block ? text.find("*/", at + 1) : text.find('\n', at);
    return block && end != kNone ? end + 1 : end;
  }
  for (; at < text.size(); ++at) {
    if (text[at] == opener || isLineEnd(text[at])) return at;
    if (text[at] == '\\') ++at;
  }
  return kNone;
}

// Of the object or array at `start`. It sees just enough of the grammar to stop soon after a line that was
// cut short.
Extent extentOf(std::string_view text, size_t start) {
  int64_t depth = 0;
  char before = ',';
  bool spansLines = false;
  for (size_t at = start; at < text.size(); ++at) {
    const char c = text[at];
    spansLines |= isLineEnd(c);
    if (isSpace(c)) continue;
    if (c == '"' || c == '\'' || c == '{' || c == '[') {
      if (before != ',' && before != ':' && before != '{' && before != '[') return {Extent::Kind::kFaulty};
    }
    if (c == '"' || c == '\'' || c == '/') {
      const size_t from = std::exchange(at, endOfRun(text, at));
      if (at == kNone) break;
      if (c == '/') {
        spansLines |= text.substr(from, at + 1 - from).find('\n') != kNone;
        continue;
      }
      if (text[at] != c) return {Extent::Kind::kFaulty};
    }
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) return {Extent::Kind::kClosed, at + 1, spansLines};
    before = c;
  }
  return {Extent::Kind::kOpen, text.size()};
}

bool isWellFormed(std::string_view value) {
  try {
    dialect::JsonTokens tokens(value, {.nonFiniteNumbers = true, .trailingCommas = true});
    tokens.next();
    tokens.skipChildren();
    return true;
  } catch (const dialect::MalformedJson&) {
    return false;
  }
}

class JsonCutter {
 public:
  JsonCutter(bool multiLine, bool keepsArrays) : multiLine_(multiLine), keepsArrays_(keepsArrays) {}

  std::optional<Cut> operator()(std::string_view rest, bool atEnd) {
    if (inArray_) return element(rest, atEnd);
    const size_t start = rest.find_first_not_of(" \t");
    if (start == kNone) return std::nullopt;
    if (isLineEnd(rest[start])) return Cut{0, start + 1};
    const bool opens = rest[start] == '{' || rest[start] == '[';
    const Extent extent = opens ? extentOf(rest, start) : Extent{Extent::Kind::kFaulty};
    if (rest[start] == '[' && !keepsArrays_ && extent.end > kLongestWholeArray) {
      inArray_ = true;
      return Cut{0, start + 1};
    }
    if (extent.kind == Extent::Kind::kOpen && !atEnd) return std::nullopt;
    const bool whole = extent.kind == Extent::Kind::kClosed &&
                       (!extent.spansLines || multiLine_ || isWellFormed(rest.substr(0, extent.end)));
    if (!whole && multiLine_) return atEnd ? std::optional(Cut{rest.size(), rest.size()}) : std::nullopt;
    if (whole) {
      const size_t next = rest.find_first_not_of(" \t,", extent.end);
      if (next != kNone && (rest[next] == '{' || rest[next] == '[')) return Cut{extent.end, next};
    }
    const size_t end =
        std::find_if(rest.begin() + (whole ? extent.end : 0), rest.end(), isLineEnd) - rest.begin();
    return end < rest.size() || atEnd ? std::optional(Cut{end, end}) : std::nullopt;
  }

 private:
  std::optional<Cut> element(std::string_view rest, bool atEnd) {
    if (const size_t start = std::min(rest.find_first_not_of(" \t\n\r,"), rest.size()); start > 0)
      return Cut{0, start};
    if (rest.starts_with(']')) {
      inArray_ = false;
      return Cut{0, 1};
    }
    const Extent extent = rest.empty()     ? Extent{Extent::Kind::kOpen}
                          : rest[0] == '{' ? extentOf(rest, 0)
                                           : Extent{Extent::Kind::kFaulty};
    if (extent.kind == Extent::Kind::kClosed) return Cut{extent.end, extent.end};
    if (extent.kind == Extent::Kind::kOpen && !atEnd) return std::nullopt;
    fail(ErrorCode::kBadValue,
         "The JSON array is cut short here, or holds something that is no object: {:.80}", rest);
  }

  bool multiLine_;
  bool keepsArrays_;
  bool inArray_ = false;
};

}  // namespace

RecordCutter jsonCutter(bool multiLine, bool keepsArrays) { return JsonCutter(multiLine, keepsArrays); }

}  // namespace sandur::files
