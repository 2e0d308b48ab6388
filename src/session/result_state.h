#pragma once

#include <memory>

#include "session/session_state.h"

// A result's query runs when its rows are first asked for, since how they are read decides its last step.
struct sandur::Result::State {
  std::shared_ptr<Session::State> session;
  dialect::PlanPtr plan;  // null when the statement returns no rows
  dialect::FunctionContext functions;
  std::vector<Column> columns;
  std::unique_ptr<engine::RowStream> stream;
  Value::Items cells;
};
