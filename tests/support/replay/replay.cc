// One session of the public API that outlives its errors. Each line of the input is a statement as a JSON
// string, and each line of the output is its outcome. __init__.py drives it.

#include <iostream>
#include <nlohmann/json.hpp>

#include "sandur/session.h"

namespace {

using nlohmann::json;

json outcomeOf(sandur::Session& session, const std::string& statement) {
  try {
    sandur::Result result = session.sql(statement);
    json columns = json::array();
    json rows = json::array();
    for (const sandur::Column& column : result.columns())
      columns.push_back(json::array({column.name, column.type}));
    for (std::vector<std::optional<std::string>> row; result.next(row, sandur::TextStyle::kSparkShell);) {
      json& cells = rows.emplace_back(json::array());
      for (const auto& cell : row) cells.push_back(cell.value_or("NULL"));
    }
    return {{"columns", columns}, {"rows", rows}};
  } catch (const sandur::Error& error) {
    return {{"error", error.what()},
            {"error_class", error.errorClass()},
            {"sql_state", error.sqlState()},
            {"internal", error.code() == sandur::ErrorCode::kInternal},
            {"refused", error.code() == sandur::ErrorCode::kUnsupported}};
  }
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2 && count != 3) return 2;
  sandur::SessionOptions options{.lakehouse = arguments[1]};
  if (count == 3) options.settings["spark.sandur.threads"] = arguments[2];
  sandur::Session session(std::move(options));
  for (std::string line; std::getline(std::cin, line);) {
    const json outcome = outcomeOf(session, json::parse(line).get<std::string>());
    std::cout << outcome.dump(-1, ' ', false, json::error_handler_t::replace) << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
