#pragma once

#include <optional>
#include <string>

#include "cli/output.h"
#include "sandur/session.h"

namespace sandur::cli {

struct SparkConfOptions {
  std::string restUrl;  // of `sandur serve`; empty where Spark is to commit to the folders by itself
  std::string token;
};

// Prints the properties under which real Spark sees the session's tables: as rows, or without a format as
// spark-defaults.conf. The Python package sets Spark up from this output too.
int runSparkConf(Session& session, const SparkConfOptions& options, std::optional<Format> format);

}  // namespace sandur::cli
