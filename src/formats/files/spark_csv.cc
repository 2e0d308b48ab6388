#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "dialect/functions/values/csv_values.h"
#include "formats/files/csv_header.h"
#include "formats/files/spark_text.h"

namespace sandur::files {
namespace {

using dialect::CsvCell;
using dialect::CsvMarks;
using dialect::CsvSplitter;
using dialect::CsvValues;
using Cells = std::vector<std::string>;

constexpr std::string_view kQuoteHandling = "STOP_AT_DELIMITER";

struct FirstRow {
  std::string path;
  Cells cells;
  Cells names;  // with an empty one where a cell stands for NULL
};

Cells textsOf(const std::vector<CsvCell>& cells) {
  Cells texts;
  for (const CsvCell& cell : cells) texts.emplace_back(cell.text);
  return texts;
}

// Spark opens the largest file first.
FirstRow firstRowOf(const Services& services, const TextTable& table, const dialect::TextOptions& options,
                    int64_t skip) {
  const CsvMarks marks = CsvMarks::of(options.all());
  std::vector<const ListedFile*> files;
  for (const ListedFile& file : table.files) files.push_back(&file);
  std::ranges::stable_sort(files, std::greater(), &ListedFile::size);
  for (const ListedFile* file : files) {
    if (file->size == 0) break;
    const auto fromStore = [&] {
      RecordReader reader(*services.store, file->path, table.encoding, csvCutter(marks, skip));
      return nextPiece(reader, table.settings);
    };
    const auto top = table.held.empty() ? fromStore() : table.held[0][0];
    if (!top) continue;
    CsvSplitter splitter(marks);
    const std::vector<CsvCell>& cells = splitter.cells(top->records[0].text);
    const CsvValues values(options);
    FirstRow row{file->path, textsOf(cells)};
    for (const CsvCell& cell : cells) row.names.emplace_back(values.textOf(cell).value_or(""));
    return row;
  }
  return {};
}

// Spark takes the cells of all files by position, whatever their headers say. A schema names the columns
// itself, so then only a name that has moved is a fault.
void requireOneHeader(const Cells& header, const FirstRow& first, bool hasSchema) {
  const auto fits = [&](size_t place) {
    const auto same = [&](const std::string& name) { return equalsIgnoreCase(name, header[place]); };
    return (place < first.cells.size() && same(first.cells[place])) ||
           (hasSchema && (header[place].empty() || std::ranges::none_of(first.cells, same)));
  };
  for (size_t place = 0; place < header.size(); ++place) {
    if (fits(place)) continue;
    fail(ErrorCode::kUnsupported,
         "The headers differ: column {} is '{:.80}' here, but not in {}, and Spark would mix the columns. "
         "Read "
         "each file by itself, and use unionByName",
         place + 1, header[place], first.path);
  }
}

void requireHeaderOfSchema(const Cells& header, const Cells& names) {
  if (std::ranges::equal(header, names, equalsIgnoreCase)) return;
  fail(ErrorCode::kBadValue,
       "The header ({:.200}) does not have the schema's columns ({:.200}), and the option enforceSchema is "
       "false",
       join(header, ", "), join(names, ", "));
}

void inferTypes(const Services& services, TextTable& table, const dialect::TextOptions& options,
                const CsvMarks& marks, const Cells& header) {
  const CsvValues values(options);
  std::vector<Type> found(table.columns.size());
  std::mutex mutex;
  visitRecords(services, table, [&](PiecePlace) {
    return [&, splitter = CsvSplitter(marks),
            types = std::vector<Type>(table.columns.size())](const std::string_view* record) mutable {
      if (record == nullptr) {
        const std::scoped_lock lock(mutex);
        for (size_t i = 0; i < types.size(); ++i) values.widen(found[i], types[i]);
        return;
      }
      const std::vector<CsvCell>& cells = splitter.cells(*record);
      // A header that is repeated further down is a row, but Spark does not let it decide the types.
      if (!marks.multiLine && std::ranges::equal(cells, header, {}, &CsvCell::text)) return;
      for (size_t i = 0; i < std::min(types.size(), cells.size()); ++i) values.widen(types[i], cells[i]);
    };
  });
  for (size_t i = 0; i < found.size(); ++i) {
    if (!found[i].is(TypeKind::kNull)) table.columns[i].type = found[i];
  }
}

class CsvDecoder {
 public:
  CsvDecoder(const SharedOptions& options, const CsvMarks& marks, ReadColumns columns, bool prunes)
      : options_(options),
        values_(*options),
        splitter_(marks),
        columns_(std::move(columns)),
        guessesAtQuotes_(equalsIgnoreCase(options->find("unescapedquotehandling").value_or(kQuoteHandling),
                                          kQuoteHandling)),
        countsCells_(!prunes ||
                     (!columns_.places().empty() && columns_.places().size() == columns_.storedCount())) {}

  void operator()(std::string_view record, RowBuffer& rows) {
    const std::vector<size_t>& places = columns_.places();
    if (places.empty() && !countsCells_) return columns_.add({}, record, {}, rows);
    const std::vector<CsvCell>& cells = splitter_.cells(record);
    if (!guessesAtQuotes_ && !splitter_.wellQuoted()) {
      fail(ErrorCode::kUnsupported,
           "This record has a stray quote, for which the option unescapedQuoteHandling is supported only "
           "with {}: {:.200}",
           kQuoteHandling, record);
    }
    std::string fault;
    if (countsCells_ && cells.size() != columns_.storedCount())
      fault = fmt::format("{} cells for {} columns", cells.size(), columns_.storedCount());
    row_.resize(places.size());
    for (size_t i = 0; i < places.size(); ++i) {
      const Field& column = columns_.type().fields[i];
      if (column.type.is(TypeKind::kVariant) && places[i] < cells.size()) {
        variantKinds_.resize(places.size());
        row_[i] = values_.readVariant(cells[places[i]], variantKinds_[i]);
        continue;
      }
      const auto text = places[i] < cells.size() ? values_.textOf(cells[places[i]]) : std::nullopt;
      row_[i] = text ? values_.read(*text, column.type) : Value{};
      if (text && row_[i].isNull() && fault.empty())
        fault = fmt::format("the column {} is {}, but holds {:.80}", column.name, sqlTypeName(column.type),
                            *text);
    }
    columns_.add(row_, record, fault, rows);
  }

 private:
  SharedOptions options_;
  CsvValues values_;
  CsvSplitter splitter_;
  ReadColumns columns_;
  bool guessesAtQuotes_;
  bool countsCells_;
  Value::Items row_;
  std::vector<TypeKind> variantKinds_;
};

// With the option singleVariantColumn. The keys are those of the header, if there is one.
class CsvObjectDecoder {
 public:
  CsvObjectDecoder(const SharedOptions& options, const CsvMarks& marks, ReadColumns columns,
                   std::optional<Cells> keys)
      : options_(options),
        values_(*options),
        splitter_(marks),
        columns_(std::move(columns)),
        keys_(std::move(keys)) {}

  void operator()(std::string_view record, RowBuffer& rows) {
    const std::vector<CsvCell>& cells = splitter_.cells(record);
    std::string fault;
    if (keys_ && cells.size() != keys_->size())
      fault = fmt::format("{} cells for {} columns", cells.size(), keys_->size());
    Value whole = values_.readObject(cells, keys_ ? &*keys_ : nullptr, variantKinds_);
    columns_.add({&whole, 1}, record, fault, rows);
  }

 private:
  SharedOptions options_;
  CsvValues values_;
  CsvSplitter splitter_;
  ReadColumns columns_;
  std::optional<Cells> keys_;
  std::vector<TypeKind> variantKinds_;
};

}  // namespace

void readCsvAsSpark(const Services& services, TextTable& table, const SharedOptions& options,
                    const std::optional<std::vector<Field>>& schema) {
  const CsvMarks marks = CsvMarks::of(options->all());
  const bool hasHeader = options->flag("header", false);
  const int64_t skip = integerProperty(options->all(), "skiprows", 0);
  const auto first = std::make_shared<const FirstRow>(
      hasHeader || !schema ? firstRowOf(services, table, *options, skip) : FirstRow{});

  const bool isWhole = options->singleVariantColumn().has_value();
  table.columns = isWhole  ? singleVariantColumns(*options, schema)
                  : schema ? *schema
                           : textColumns(hasHeader ? first->names : Cells(first->names.size()));
  Cells names;
  for (const Field& column : table.columns) {
    if (column.type.isNested() || column.type.isSpatial())
      fail(ErrorCode::kAnalysis, "CSV cannot hold the column {} of type {}", column.name,
           sqlTypeName(column.type));
    if (!options->isCorruptRecordField(column)) names.push_back(column.name);
  }

  const bool enforcesSchema = options->flag("enforceschema", true);
  table.cutter = [=, hasSchema = schema && !isWhole](size_t) {
    if (!hasHeader) return csvCutter(marks, skip);
    return csvCutter(marks, skip, [=](const std::vector<CsvCell>& cells) {
      if (!enforcesSchema && !isWhole) requireHeaderOfSchema(textsOf(cells), names);
      requireOneHeader(textsOf(cells), *first, hasSchema);
    });
  };
  if (isWhole) {
    table.decoder = [=, all = table.columns](size_t, const std::vector<size_t>& wanted) {
      return CsvObjectDecoder(options, marks, ReadColumns(*options, all, wanted),
                              hasHeader ? std::optional(first->cells) : std::nullopt);
    };
    return;
  }
  if (!schema && options->flag("inferschema", false))
    inferTypes(services, table, *options, marks, hasHeader ? first->cells : Cells{});

  const bool prunes = options->flag("columnpruning", !marks.multiLine && services.settings.prunesCsvColumns);
  table.decoder = [options, marks, prunes, all = table.columns](size_t, const std::vector<size_t>& wanted) {
    return CsvDecoder(options, marks, ReadColumns(*options, all, wanted), prunes);
  };
}

}  // namespace sandur::files
