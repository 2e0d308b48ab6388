#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

struct ArrowArrayStream;

namespace sandur {

struct Column {
  std::string name;
  std::string type;  // as Spark prints it: "bigint", "array<string>"
  bool numeric = false;
};

enum class TextStyle {
  kPlain,       // as CAST(value AS STRING); binary in hexadecimal
  kJson,        // a JSON value, as to_json writes it
  kSparkShell,  // as the spark-sql shell prints it
};

// A statement's rows, streamed and read once: either as text or through Arrow.
class Result {
 public:
  struct State;
  explicit Result(std::unique_ptr<State> state);
  Result(Result&&) noexcept;
  Result& operator=(Result&&) noexcept;
  ~Result();

  // Empty for a statement that returns no rows, such as INSERT.
  const std::vector<Column>& columns() const;

  // Reads the next row, or returns false at the end. An empty cell is NULL. Keep to one style.
  // The query runs meanwhile, so this may throw any of its errors after some rows.
  bool next(std::vector<std::optional<std::string>>& row, TextStyle style = TextStyle::kPlain);

  // Hands the rows to an Arrow C stream, which the caller releases. An error of the query then comes as the
  // stream's last error, with only its message.
  void exportArrow(ArrowArrayStream* stream) &&;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace sandur
