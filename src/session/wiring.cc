#include "session/wiring.h"

#include "formats/delta/delta_table.h"
#include "formats/iceberg/table/iceberg_format.h"
#include "shortcut/shortcuts.h"

namespace sandur::session {

std::vector<std::unique_ptr<TableFormat>> makeFormats(SessionState& session) {
  std::vector<std::unique_ptr<TableFormat>> formats;
  formats.push_back(iceberg::makeFormat(session.tableServices()));
  formats.push_back(
      delta::makeFormat(session.tableServices(), [&session](const delta::Log& log, auto version, auto onLag) {
        return session.shortcuts().snapshotToRead(log.table(), version, onLag);
      }));
  return formats;
}

}  // namespace sandur::session
