#include <algorithm>

#include "base/error.h"
#include "formats/files/csv_header.h"
#include "formats/files/csv_layout.h"
#include "formats/files/imported_text.h"
#include "formats/files/spellings.h"

namespace sandur::files {
namespace {

using dialect::CsvCell;

struct CsvFile {
  CsvLayout layout;
  std::map<size_t, size_t> cellOf;  // for each column of the table that it has
};

bool isBlank(const CsvCell& cell) { return trimAnySpaces(cell.text).empty(); }

[[noreturn]] void failAtRow(std::string_view fault, const std::vector<CsvCell>& cells) {
  std::vector<std::string> texts;
  for (const CsvCell& cell : cells) texts.emplace_back(cell.text);
  fail(ErrorCode::kBadValue,
       "This row has {}: {:.200}\nEvery row needs as many cells as the header, and every quote its end. Mend "
       "the "
       "file, or pass --delimiter, --skip-rows, --quote or --escape",
       fault, join(texts, " | "));
}

class CellDecoder {
 public:
  CellDecoder(const CsvFile& file, const std::vector<size_t>& columns, std::string nullWord, bool tidy)
      : splitter_(file.layout.marks),
        width_(file.layout.header.size()),
        spaced_(file.layout.spaced),
        nullWord_(std::move(nullWord)),
        tidy_(tidy) {
    for (const size_t column : columns) places_.push_back(file.cellOf.at(column));
  }

  void operator()(std::string_view record, RowBuffer& rows) {
    const std::vector<CsvCell>& cells = splitter_.cells(record);
    if (!splitter_.wellQuoted()) failAtRow("a stray quote, or one without its end", cells);
    // A spreadsheet saves a blank row as delimiters alone.
    const auto isEmpty = [&](const CsvCell& cell) { return spaced_ ? isBlank(cell) : cell.text.empty(); };
    if (tidy_ && cells.size() > 1 && std::ranges::all_of(cells, isEmpty)) return;
    if (cells.size() < width_) failAtRow("fewer cells than the header", cells);
    if (!std::all_of(cells.begin() + width_, cells.end(), isBlank))
      failAtRow("more cells than the header", cells);
    for (const size_t place : places_) {
      const std::string_view text = spaced_ ? trimAnySpaces(cells[place].text) : cells[place].text;
      Value& value = rows.values.emplace_back();
      if (!text.empty() && text != nullWord_) value.data.emplace<std::string>(text);
    }
    ++rows.rows;
  }

 private:
  dialect::CsvSplitter splitter_;
  size_t width_;
  bool spaced_;
  std::string nullWord_;
  bool tidy_;
  std::vector<size_t> places_;
};

}  // namespace

void readCsvCells(const Services& services, TextTable& table, TextTyping& typing) {
  const bool tidy = typing.guess == TextTyping::Guess::kAll;
  const bool hasHeader = booleanProperty(typing.options, "header", true);
  auto files = std::make_shared<std::vector<CsvFile>>();
  std::map<std::string, size_t> places;
  for (const ListedFile& listed : table.files) {
    services.checkInterrupt();
    CsvFile& file = files->emplace_back(
        CsvFile{findCsvLayout(services, listed.path, table.encoding, typing.options, tidy)});
    typing.semicolons |= file.layout.marks.separator == ";";
    const std::vector<Field> columns = textColumns(file.layout.header);
    for (size_t cell = 0; cell < columns.size(); ++cell) {
      const auto [place, isNew] = places.emplace(toLower(columns[cell].name), table.columns.size());
      if (isNew) table.columns.push_back(columns[cell]);
      if (hasHeader && file.layout.header[cell].empty()) typing.nameless.insert(columns[cell].name);
      file.cellOf[place->second] = cell;
    }
  }
  table.cutter = [files, hasHeader](size_t file) {
    const CsvLayout& layout = (*files)[file].layout;
    if (!hasHeader) return csvCutter(layout.marks, layout.skip);
    return csvCutter(layout.marks, layout.skip, [](const auto&) {});
  };
  table.decoder = [files, tidy, nullWord = propertyOr(typing.options, "nullvalue", "")](
                      size_t file, const std::vector<size_t>& columns) {
    return CellDecoder((*files)[file], columns, nullWord, tidy);
  };
  addFolderCells(table);
  for (size_t file = 0; file < files->size(); ++file) {
    for (size_t column = 0; column < table.columns.size(); ++column) {
      if (!(*files)[file].cellOf.contains(column)) table.constants[file].emplace(column, Value{});
    }
  }
}

}  // namespace sandur::files
