#pragma once

#include <string>
#include <vector>

#include "lakehouse/text_columns.h"

// The calls of DuckDB's readers, which split the files into cells.
namespace sandur::lakehouse {

// Every column is a string. With `tidy`, blank rows and a title above the header are left out. Allowing
// `linesOfSpaces` costs speed, and the line numbers in errors.
TextCells readCsvCells(Context& context, const std::vector<std::string>& paths, const Properties& options,
                       bool tidy, bool linesOfSpaces);

// Numbers, booleans and nested values have their types already, but for the columns named in `asText`.
TextCells readJsonCells(Context& context, const std::vector<std::string>& paths, const Properties& options,
                        const std::vector<Field>& asText, bool sorted);

// Builds the arguments of a reader.
class ReaderCall {
 public:
  ReaderCall(engine::TextFiles::Format format, const std::vector<std::string>& paths,
             const Properties& options);

  ReaderCall& text(std::string name, std::string value);
  ReaderCall& flag(std::string name, bool value);
  ReaderCall& number(std::string name, int64_t value);
  // With DuckDB's name of the type for each column.
  ReaderCall& columns(const std::vector<std::pair<std::string, std::string>>& types);

  dialect::PlanPtr scan(Context& context) const { return dialect::scan(context.engine.readText(files_)); }

 private:
  ReaderCall& add(std::string name, Type type, Value value);

  engine::TextFiles files_;
};

// Has every column of any input, and NULL where an input lacks it.
dialect::PlanPtr unionByName(const std::vector<dialect::PlanPtr>& inputs);

}  // namespace sandur::lakehouse
