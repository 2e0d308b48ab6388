#include "cli/text_table.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "base/utf8.h"

namespace sandur::cli {
namespace {

// Whether the character would move the cursor, or turn the direction of the rest of the line.
bool disturbsTerminal(UChar32 character) {
  return u_iscntrl(character) != 0 &&
         (u_charType(character) != U_FORMAT_CHAR || u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL) != 0);
}

size_t terminalWidth(UChar32 character) {
  if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

std::string escapeControl(char32_t character) {
  switch (character) {
    case '\n': return "\\n";
    case '\r': return "\\r";
    case '\t': return "\\t";
    default: return fmt::format("\\u{:04X}", static_cast<uint32_t>(character));
  }
}

}  // namespace

TextTable::TextTable(const std::vector<Column>& columns) {
  for (const auto& column : columns) {
    header_.push_back(cellOf(column.name));
    alignRight_.push_back(column.numeric);
    widths_.push_back(header_.back().width);
  }
}

TextTable::Cell TextTable::cellOf(std::string_view text) {
  Cell cell;
  for (size_t offset = 0; offset < text.size();) {
    const char32_t character = nextCodePoint(text, offset).value_or(U'\uFFFD');
    if (disturbsTerminal(static_cast<UChar32>(character))) {
      const std::string escaped = escapeControl(character);
      cell.text += escaped;
      cell.width += escaped.size();
    } else {
      appendCodePoint(cell.text, character);
      cell.width += terminalWidth(static_cast<UChar32>(character));
    }
  }
  return cell;
}

void TextTable::add(const std::vector<std::optional<std::string>>& row) {
  auto& cells = rows_.emplace_back();
  for (size_t i = 0; i < row.size(); ++i) {
    cells.push_back(cellOf(row[i].value_or("NULL")));
    widths_[i] = std::max(widths_[i], cells[i].width);
  }
}

void TextTable::appendRow(std::string& out, const std::vector<Cell>& row) const {
  for (size_t i = 0; i < row.size(); ++i) {
    const size_t padding = widths_[i] - row[i].width;
    out.append("| ").append(alignRight_[i] ? padding : 0, ' ');
    out.append(row[i].text).append(alignRight_[i] ? 1 : padding + 1, ' ');
  }
  out += "|\n";
}

std::string TextTable::takePage(bool last) {
  std::string rule;
  for (const size_t width : widths_) rule.append("+").append(width + 2, '-');
  rule += "+\n";
  std::string out;
  if (!started_) {
    out = rule;
    appendRow(out, header_);
    out += rule;
  }
  for (const auto& row : rows_) appendRow(out, row);
  if (last && (started_ || !rows_.empty())) out += rule;
  started_ = true;
  rows_.clear();
  return out;
}

}  // namespace sandur::cli
