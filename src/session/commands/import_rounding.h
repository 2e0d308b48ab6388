#pragma once

#include <vector>

#include "session/session_state.h"

namespace sandur::session {

// INSERT cuts 1.5 down to an int, and a timestamp to its date. These rows fail at a value that would lose
// digits or a time of day in the column of its name.
dialect::PlanPtr refuseRounding(SessionState& session, dialect::PlanPtr rows,
                                const std::vector<Field>& columns);

// For a new table. pandas and Polars write nanoseconds, which few engines read in a table. These rows have
// microseconds, and fail at a value that would lose digits.
dialect::PlanPtr inMicroseconds(SessionState& session, const dialect::PlanPtr& rows);

}  // namespace sandur::session
