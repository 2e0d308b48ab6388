#pragma once

#include <string>
#include <vector>

#include "sandur/session.h"

namespace sandur::cli {

struct ModelOptions {
  std::vector<std::string> tables;  // for init; all when empty
  std::string model;                // for powerbi
  std::string output;               // a local path; init prints when it is empty
  bool force = false;
};

// These return the exit status.
int runModelInit(Session& session, const ModelOptions& options);
int runPowerBi(Session& session, const ModelOptions& options);

}  // namespace sandur::cli
