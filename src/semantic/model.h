#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/ast.h"
#include "table/type.h"

// This folder gives tables their meaning for reports. load.h reads a model file, init/ drafts one from the
// tables, and query.h answers a question of a model by the SQL trees of translate.h.
//
// Below is a model that was checked against its tables: every name in it exists, and is spelled as where it
// is declared. docs/models.md describes the file.
namespace sandur::semantic {

inline constexpr int kFormatVersion = 1;

// A column of a dataset's table.
struct ModelField {
  std::string name;
  std::string label;  // never empty
  std::string description;
  Type type;
};

struct Dataset {
  std::string name;
  std::string source;  // a Delta table's path as written, such as Tables/orders; see SessionState::locate
  std::string description;
  std::vector<ModelField> fields;
};

// Many rows of `from` to at most one of `to`. No two chains of them join the same two datasets.
struct Relationship {
  std::string from;
  std::string to;
  std::vector<std::string> fromColumns;
  std::vector<std::string> toColumns;
};

struct NumberFormat {
  enum class Style : uint8_t { kNumber, kPercent, kCurrency };  // kPercent shows 0.25 as 25%
  Style style = Style::kNumber;
  int decimals = 0;
  std::string currency;  // of kCurrency: three capitals, such as USD
};

// An aggregate function over the rows of one dataset.
struct Aggregate {
  std::string dataset;
  sql::ExprPtr call;  // each column in it is named {dataset, field}
};

struct Metric {
  std::string name;
  std::string label;  // never empty
  std::string description;
  NumberFormat format;
  std::string dax;  // the user's own translation, or empty
  // Holds no column: a kParameter whose value is N stands for aggregates[N].
  sql::ExprPtr formula;
  std::vector<Aggregate> aggregates;  // at least one
  Type type;                          // always a number
};

// A date or timestamp with a grain becomes the date on which its period starts. Weeks start on Monday.
enum class Grain : uint8_t { kNone, kDay, kWeek, kMonth, kQuarter, kYear };

struct Dimension {
  std::string dataset;
  std::string field;
  Grain grain = Grain::kNone;

  bool operator==(const Dimension& other) const = default;
};

// Values are text, as Answer gives them and as CAST reads them. An empty optional is NULL.
struct Filter {
  // kBetween has two values and includes both; there, NULL leaves that end open.
  enum class Test : uint8_t { kIn, kNotIn, kBetween };
  Dimension dimension;
  Test test = Test::kIn;
  std::vector<std::optional<std::string>> values;
};

struct ModelQuery {
  // kMetric is the first metric, largest first, then the dimensions.
  enum class Order : uint8_t { kDimensions, kMetric };
  std::vector<std::string> metrics;  // with none, the answer is the distinct values of the dimensions
  std::vector<Dimension> dimensions;
  std::vector<Filter> filters;  // all must hold
  Order order = Order::kDimensions;
  std::optional<int64_t> limit;       // top-N, together with kMetric
  std::optional<int64_t> asOfMillis;  // each table's newest version at that time; else its latest
};

// What each kind takes:
// - kCard: one metric, and no dimension.
// - kBar, kLine: one dimension and one or more metrics, or two (the second is the series) and one metric.
// - kPie: one dimension and one metric.
// - kScatter: one dimension, with a point for each value; the metrics are x, y and perhaps the size.
// - kTable: any dimensions and metrics, at least one.
struct Visual {
  enum class Kind : uint8_t { kCard, kBar, kLine, kPie, kScatter, kTable };
  Kind kind = Kind::kCard;
  std::string title;  // never empty
  int width = 6;      // in twelfths of the page; visuals fill rows in their order
  ModelQuery query;
};

struct Page {
  std::string title;
  std::vector<Dimension> slicers;
  std::vector<Visual> visuals;
};

struct Model {
  std::string name;
  std::string description;
  std::vector<Dataset> datasets;
  std::vector<Relationship> relationships;
  std::vector<Metric> metrics;
  std::vector<Page> pages;  // may be empty

  // These throw kAnalysis, with the nearest valid name.
  const Dataset& dataset(std::string_view wanted) const;
  const ModelField& field(const Dimension& dimension) const;
  const Metric& metric(std::string_view wanted) const;

  // The relationships that lead from one dataset to another: none to itself, and empty where none do.
  std::optional<std::vector<const Relationship*>> path(std::string_view from, std::string_view to) const;
  // Whether one more relationship would close a loop, or make a second chain between two datasets.
  bool wouldBeAmbiguous(std::string_view from, std::string_view to) const;
};

// A date or a timestamp.
bool isTemporal(const Type& type);
// Whether rows can be grouped and filtered by it: a number, text, a boolean, a date or a timestamp.
bool isPlain(const Type& type);
// Whether equal keys of these types are the same value, so that a unique key matches once.
bool canRelate(const Type& from, const Type& to);

// As a model file spells it: "month(orders.placed_at)".
std::string formatDimension(const Dimension& dimension);

// "month"; empty for kNone.
std::string_view grainName(Grain grain);
// The reverse. Throws kAnalysis.
Grain parseGrain(std::string_view name);

}  // namespace sandur::semantic
