#pragma once

#include <map>
#include <string>
#include <vector>

#include "semantic/model.h"
#include "session/session_state.h"

namespace sandur::report {

// A Power BI project, in memory. docs/power-bi.md describes it.
struct PowerBiProject {
  std::string name;                          // NAME.pbip, NAME.SemanticModel/ and NAME.Report/
  std::map<std::string, std::string> files;  // by relative path
  std::vector<std::string> warnings;         // whatever Power BI will not show as the model says
};

// Reads the tables' logs, but none of their rows.
PowerBiProject makePowerBiProject(session::SessionState& session, const semantic::Model& model);

}  // namespace sandur::report
