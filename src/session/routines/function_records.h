#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dialect/analyze/routines.h"
#include "session/names/catalogs.h"
#include "session/views/view_records.h"

// A lakehouse's stored functions. Each is one file, Files/_functions/SCHEMA/NAME.json, named as a view's is.
namespace sandur::session {

// A function that CREATE FUNCTION made.
struct DefinedFunction : dialect::SqlFunction {
  // The body as a view's query, which says what its names mean. Its `source` tells one function from another.
  View definition;
  std::string comment;
  bool deterministic = true;  // as declared
  bool readsData = false;
};

// Nothing for a name that no function can have.
std::optional<ViewFile> functionFileOf(SessionState& session, const TableName& name);
// True also for one that cannot be read.
bool hasStoredFunction(SessionState& session, const TableName& name);
// Null when there is none. Throws kCorrupt, and kUnsupported for the record of a newer Sandur.
std::shared_ptr<const DefinedFunction> findStoredFunction(SessionState& session, const TableName& name);
// In lower case, sorted, and with those that cannot be read.
std::vector<std::string> storedFunctionsIn(SessionState& session, const NamespaceName& space);

// False if there is a record already, and `replace` is not set. Throws kCommitUnknown.
bool writeStoredFunction(SessionState& session, const DefinedFunction& function, bool replace);
// False when there is none.
bool removeStoredFunction(SessionState& session, const TableName& name);

}  // namespace sandur::session
