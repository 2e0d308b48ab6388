#include <algorithm>

#include "dialect/functions/types.h"
#include "dialect/functions/values/binary_text.h"
#include "dialect/functions/values/value_format.h"
#include "serve/connect/plan/planner.h"
#include "session/settings/session_settings.h"

#include <unicode/unistr.h>

// The text of df.show() and df._repr_html_(), which the server lays out. Lengths count as Java's do.
namespace sandur::connect {
namespace {

using Text = icu::UnicodeString;

struct Grid {
  std::vector<std::vector<Text>> rows;  // the names, then the values
  std::string remark;                   // about rows that are left out
};

std::string prettyText(const Value& value, const Type& type, const dialect::TimeZone& zone,
                       const sql::Modes& modes) {
  if (value.isNull()) return "NULL";
  if (type.is(TypeKind::kBinary)) return dialect::binaryText(value.asString(), modes, "hex_discrete");
  if (!type.isNested()) return dialect::valueToText(value, type, zone, dialect::TextStyle::kDisplay);
  std::vector<std::string> parts;
  for (size_t i = 0; i < value.items().size(); ++i) {
    const std::string text = prettyText(value.items()[i], dialect::itemType(type, i), zone, modes);
    if (type.is(TypeKind::kMap) && i % 2 == 1) {
      parts.back() += " -> " + text;
    } else {
      parts.push_back(text);
    }
  }
  return type.is(TypeKind::kList) ? "[" + join(parts, ", ") + "]" : "{" + join(parts, ", ") + "}";
}

Text cellOf(const std::string& text, int truncate) {
  Text cell = Text::fromUTF8(text);
  for (const auto& [control, letter] : {std::pair{u'\n', u'n'},
                                        {u'\r', u'r'},
                                        {u'\t', u't'},
                                        {u'\f', u'f'},
                                        {u'\b', u'b'},
                                        {u'\v', u'v'},
                                        {u'\a', u'a'}}) {
    cell.findAndReplace(Text(control), Text(u'\\').append(letter));
  }
  if (truncate <= 0 || cell.length() <= truncate) return cell;
  return truncate < 4 ? Text(cell, 0, truncate) : Text(cell, 0, truncate - 3).append(u"...");
}

Grid gridOf(session::StatementContext& context, const Frame& input, const auto& show) {
  const Columns columns = input.visible();
  const int64_t most = std::max(show.num_rows(), 0);
  const dialect::TimeZone zone(session::timeZoneOf(context.session.settings));
  const sql::Modes modes = sql::Modes::of(context.session.settings);
  Grid grid{.rows = {{}}};
  for (const auto& column : columns) grid.rows[0].push_back(cellOf(column.name, 0));
  for (const Value::Items& row : collect(context, input, most + 1)) {
    auto& cells = grid.rows.emplace_back();
    for (size_t i = 0; i < columns.size(); ++i)
      cells.push_back(cellOf(prettyText(row[i], columns[i].type, zone, modes), show.truncate()));
  }
  if (std::ssize(grid.rows) > most + 1) {
    grid.rows.pop_back();
    grid.remark = fmt::format("only showing top {} {}", most, most == 1 ? "row" : "rows");
  }
  return grid;
}

// Spark counts the characters of these blocks twice.
int widthOf(const Text& text) {
  constexpr auto kFullWidth = std::to_array<std::pair<char16_t, char16_t>>({{0x1100, 0x115F},
                                                                            {0x2E80, 0xA4CF},
                                                                            {0xAC00, 0xD7A3},
                                                                            {0xF900, 0xFAFF},
                                                                            {0xFE10, 0xFE19},
                                                                            {0xFE30, 0xFE6F},
                                                                            {0xFF00, 0xFF60},
                                                                            {0xFFE0, 0xFFE6}});
  int width = text.length();
  for (const char16_t unit : std::u16string_view(text)) {
    width += std::ranges::count_if(
        kFullWidth, [&](const auto& block) { return block.first <= unit && unit <= block.second; });
  }
  return width;
}

std::string padded(const Text& text, int width, bool toRight) {
  std::string bytes;
  text.toUTF8String(bytes);
  const std::string spaces(std::max(width - widthOf(text), 0), ' ');
  return toRight ? spaces + bytes : bytes + spaces;
}

constexpr int kLeastWidth = 3;

std::string asTable(const Grid& grid, bool toRight) {
  std::vector<int> widths(grid.rows[0].size(), kLeastWidth);
  for (const auto& row : grid.rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], widthOf(row[i]));
  }
  std::vector<std::string> parts;
  for (const int width : widths) parts.emplace_back(width, '-');
  const std::string rule = "+" + join(parts, "+") + "+\n";
  std::string text = rule;
  for (const auto& row : grid.rows) {
    for (size_t i = 0; i < row.size(); ++i) parts[i] = padded(row[i], widths[i], toRight);
    text += "|" + join(parts, "|") + "|\n" + (&row == &grid.rows.front() ? rule : "");
  }
  return text + rule;
}

std::string asRecords(const Grid& grid) {
  int nameWidth = kLeastWidth;
  int valueWidth = kLeastWidth;
  for (const auto& row : grid.rows) {
    int& width = &row == &grid.rows.front() ? nameWidth : valueWidth;
    for (const Text& cell : row) width = std::max(width, widthOf(cell));
  }
  std::string text;
  for (size_t record = 1; record < grid.rows.size(); ++record) {
    text += fmt::format("{:-<{}}\n", fmt::format("-RECORD {}", record - 1), nameWidth + valueWidth + 5);
    for (size_t i = 0; i < grid.rows[0].size(); ++i) {
      text += fmt::format(" {} | {} \n", padded(grid.rows[0][i], nameWidth, false),
                          padded(grid.rows[record][i], valueWidth, false));
    }
  }
  return text;
}

std::string htmlRow(const std::vector<Text>& cells, std::string_view tag) {
  std::string html = "<tr>";
  for (Text cell : cells) {
    cell.findAndReplace(u"&", u"&amp;")
        .findAndReplace(u"<", u"&lt;")
        .findAndReplace(u">", u"&gt;")
        .findAndReplace(u"\"", u"&quot;");
    html += fmt::format("<{0}>{1}</{0}>", tag, padded(cell, 0, false));
  }
  return html + "</tr>\n";
}

}  // namespace

std::string showText(session::StatementContext& context, const Frame& input, const proto::ShowString& show) {
  const Grid grid = gridOf(context, input, show);
  if (show.vertical() && grid.rows.size() == 1) return "(0 rows)";
  return (show.vertical() ? asRecords(grid) : asTable(grid, show.truncate() > 0)) + grid.remark;
}

Frame planStep(const Planner& planner, const proto::ShowString& show) {
  const std::string text = showText(planner.context, planner.plan(show.input()), show);
  return frameOfValue("show_string", Value::ofString(text), TypeKind::kString);
}

Frame planStep(const Planner& planner, const proto::HtmlString& show) {
  const Grid grid = gridOf(planner.context, planner.plan(show.input()), show);
  std::string html = "<table border='1'>\n";
  for (const auto& row : grid.rows) html += htmlRow(row, &row == &grid.rows.front() ? "th" : "td");
  html += "</table>\n" + grid.remark + (grid.remark.empty() ? "" : "\n");
  return frameOfValue("html_string", Value::ofString(html), TypeKind::kString);
}

}  // namespace sandur::connect
