#pragma once

#include <string>

#include "sandur/session.h"

namespace sandur::cli {

struct ReportOptions {
  std::string model;
  std::string output;
  bool serve = false;
  int port = 8050;
};

int runReport(Session& session, const ReportOptions& options);

}  // namespace sandur::cli
