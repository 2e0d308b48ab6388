#pragma once

#include <optional>
#include <string>
#include <vector>

#include "session/names/catalogs.h"
#include "session/session_state.h"
#include "table/json.h"

// A lakehouse's stored views. Each is one file, Files/_views/SCHEMA/NAME.json. That path is in lower case, so
// one request finds it, and of two who create a name in any spelling only one succeeds.
namespace sandur::session {

// The place of a view's record, whether or not there is one.
struct ViewFile {
  std::string root;  // of the lakehouse
  std::string location;
};

// Nothing for a name that no view can have.
std::optional<ViewFile> viewFileOf(SessionState& session, const TableName& name);
// True also for one that cannot be read.
bool hasStoredView(SessionState& session, const TableName& name);
// Throws kCorrupt, and kUnsupported for the record of a newer Sandur.
std::optional<View> findStoredView(SessionState& session, const TableName& name);
// In lower case, sorted, and with those that cannot be read.
std::vector<std::string> storedViewsIn(SessionState& session, const NamespaceName& space);

// To its `source`. False if there is a record already, and `replace` is not set. Throws kCommitUnknown.
bool writeStoredView(SessionState& session, const View& view, bool replace);
// False when there is none.
bool removeStoredView(SessionState& session, const TableName& name);

// The same for the records in Files/`kind`, as those of functions are.
std::optional<ViewFile> recordFileOf(SessionState& session, const TableName& name, std::string_view kind);
std::vector<std::string> recordsIn(SessionState& session, const NamespaceName& space, std::string_view kind);
std::optional<std::string> readRecord(SessionState& session, const ViewFile& file);
bool writeRecord(SessionState& session, const ViewFile& file, const std::string& text, bool replace);

// The members that say what a view's query means, which a materialized view has too. Reading throws as
// findStoredView does, with a clause.
void writeViewQuery(JsonWriter& json, const View& view);
View readViewQuery(const JsonValue& json);

}  // namespace sandur::session
