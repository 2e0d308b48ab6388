#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "session/names/catalogs.h"
#include "session/statement_context.h"
#include "table/procedure.h"

// What a procedure of CALL is made of.
namespace sandur::session {

struct ProcedureCall {
  StatementContext& context;
  Arguments arguments;
  sql::Name home;  // the catalog that the procedure was called in, followed by a namespace

  // The table that the argument `table` names, which lies in that catalog unless it says otherwise.
  TableName table() const;
};

struct Procedure {
  std::string name;               // below `system`
  std::vector<Field> parameters;  // in the order of positional arguments; some are `required`
  std::function<Rows(const ProcedureCall&)> run;
};

// A parameter or a result column, with its type as SQL spells it.
Field requiredField(std::string name, std::string_view type);
Field optionalField(std::string name, std::string_view type);

// Of them all, sorted.
std::vector<std::string> procedureNames(const SessionState& session);

}  // namespace sandur::session
