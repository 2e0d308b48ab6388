#pragma once

#include <string>
#include <string_view>

#include "semantic/model.h"

namespace sandur::report {

// Between two of the mark, which is doubled within. DAX, TMDL and M all quote so.
std::string enclosed(std::string_view text, char mark);

// 'table'[column]
std::string daxColumn(std::string_view table, std::string_view column);

// The metric as a measure that treats BLANK as SQL treats NULL. Throws kUnsupported, naming the part that
// has no translation.
std::string metricToDax(const semantic::Model& model, const semantic::Metric& metric);

// For a calculated column: the first day of the dimension's period.
std::string grainToDax(const semantic::Dimension& dimension);

}  // namespace sandur::report
