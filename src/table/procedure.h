#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/rows.h"
#include "table/table.h"

namespace sandur {

// The evaluated arguments of one CALL, by parameter name, in the parameters' types. NULL counts as not given.
class Arguments {
 public:
  using Values = std::map<std::string, Value, std::less<>>;

  explicit Arguments(Values values) : values_(std::move(values)) {}

  std::optional<std::string> text(std::string_view name) const;
  std::optional<int64_t> integer(std::string_view name) const;
  // A timestamp, rounded down.
  std::optional<int64_t> millis(std::string_view name) const;
  std::optional<bool> flag(std::string_view name) const;
  // An array's elements, and a map of strings: empty when not given. They throw kInvalidArgument for a NULL.
  Value::Items items(std::string_view name) const;
  Properties properties(std::string_view name) const;

 private:
  Values values_;
};

// A procedure of one format, whose first argument names the table.
struct TableProcedure {
  std::string name;               // below `system`
  std::vector<Field> parameters;  // after `table`, in the order of positional arguments
  // Throws kUnsupported for a table of another format.
  Rows (*run)(const Table& table, const Arguments& arguments) = nullptr;
};

}  // namespace sandur
