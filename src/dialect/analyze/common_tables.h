#pragma once

#include <functional>

#include "dialect/analyze/scope.h"

// WITH, and WITH RECURSIVE.
namespace sandur::dialect {

// What `body` gives in an environment that has the tables of `with`.
Source resolveWith(const std::vector<sql::CommonTable>& with, Environment environment,
                   const std::function<Source(const Environment&)>& body);

// The rows of the table of WITH that `ref` names, if it names one.
std::optional<Source> commonTableSource(const sql::TableRef& ref, sql::Position position,
                                        const Environment& environment);

}  // namespace sandur::dialect
