#pragma once

#include <string>
#include <vector>

#include "lakehouse/text_columns.h"

// The calls of DuckDB's readers, which split the files into cells and guess the columns' types.
namespace sandur::lakehouse {

struct TextRows {
  dialect::PlanPtr plan;
  std::vector<TextColumn> columns;
};

// Every column is a string.
TextRows readCsvCells(Context& context, const std::vector<std::string>& paths, const Properties& options);

// Numbers, booleans and nested values have their types already, but for the columns named in `asText`.
TextRows readJsonCells(Context& context, const std::vector<std::string>& paths, const std::vector<Field>& asText,
                       bool asSpark);

inline engine::ReaderOption readerOption(std::string name, TypeKind kind, Value value) {
  return {std::move(name), Type::of(kind), std::move(value)};
}

// The `columns` option: DuckDB's name of the type for each column.
engine::ReaderOption columnsOption(const std::vector<std::pair<std::string, std::string>>& types);

}  // namespace sandur::lakehouse
