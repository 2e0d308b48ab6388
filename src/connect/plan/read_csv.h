#pragma once

#include "connect/plan/frame.h"

namespace sandur::connect {

// spark.read.csv, with Spark's defaults and types. `options` have keys in lower case.
Frame readCsv(lakehouse::Context& context, std::vector<std::string> locations, Properties options,
              const std::optional<Type>& schema);

}  // namespace sandur::connect
