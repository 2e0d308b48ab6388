#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandur/result.h"

namespace sandur::cli {

// Lays out rows in aligned columns, a page at a time. Columns only ever widen from page to page.
class TextTable {
 public:
  explicit TextTable(const std::vector<Column>& columns);

  void add(const std::vector<std::optional<std::string>>& row);
  size_t pendingRows() const { return rows_.size(); }
  // The rows added since the last page. The first page has the header, and the last the closing rule.
  std::string takePage(bool last);

 private:
  struct Cell {
    std::string text;
    size_t width = 0;
  };

  static Cell cellOf(std::string_view text);
  void appendRow(std::string& out, const std::vector<Cell>& row) const;

  std::vector<Cell> header_;
  std::vector<bool> alignRight_;
  std::vector<size_t> widths_;
  std::vector<std::vector<Cell>> rows_;
  bool started_ = false;
};

}  // namespace sandur::cli
