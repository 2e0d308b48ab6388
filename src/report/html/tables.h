#pragma once

#include <string>

#include "report/html/protocol.h"

// What the page shows of the Delta tables themselves.
namespace sandur::report {

// The newest version of each dataset. One that cannot be read has its error in that place.
Json latestVersions(session::SessionState& session, const semantic::Model& model);

// The recent commits to the model's tables, but for those from before there was anything to count.
Json recentVersions(session::SessionState& session, const semantic::Model& model);

// The Delta tables in Tables/, and the in-place shortcuts.
Json tableNames(session::SessionState& session);

// The schema, the first rows and the recent history of one of those.
Json tableDetails(Session::State& session, const std::string& name);

}  // namespace sandur::report
