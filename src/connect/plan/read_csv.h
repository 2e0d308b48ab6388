#pragma once

#include "connect/plan/frame.h"

namespace sandur::connect {

// spark.read.csv, with Spark's defaults and types. `options` have keys in lower case.
Frame readCsv(lakehouse::Context& context, const std::vector<std::string>& locations, Properties options,
              const std::optional<Type>& schema);

// The columns that the key=value folders above text files stand for, typed by `schema` or by their values.
std::vector<Field> folderColumns(lakehouse::Context& context, const std::vector<std::string>& locations,
                                 const std::optional<Type>& schema);

}  // namespace sandur::connect
