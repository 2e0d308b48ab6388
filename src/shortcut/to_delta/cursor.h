#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/delta/actions.h"
#include "shortcut/to_delta/schema_translation.h"
#include "shortcut/to_delta/steps.h"

namespace sandur::shortcut {

// All that the next sync needs to know of a version. It stands in that version's commitInfo, so it is
// published with it atomically, and an append is translated without replaying the log.
struct Cursor {
  int64_t version = 0;
  int64_t timestampMillis = 0;
  Position position;
  SchemaTranslation translation;
  std::string pathsDigest;       // of the files' base URI and the name mapping; see Translator::isOutdated
  int64_t files = 0;             // that are live
  int64_t derivedFiles = 0;      // of those, the copies and the files with a vector
  bool listsFileTwice = false;   // the snapshot lists some file twice
  bool readsAllFooters = false;  // some file did not fit although the columns were stable
  // Set once another table has taken the place of the first: its UUID, and the first version that shows it.
  std::string successor;
  int64_t successorSince = 0;

  bool operator==(const Cursor& other) const = default;
};

void writeCursor(const Cursor& cursor, delta::CommitInfo& info);

// Throws kCorrupt, naming `file`, for a commit that Sandur did not write.
Cursor readCursor(const std::optional<delta::CommitInfo>& info, int64_t version, std::string_view file);

}  // namespace sandur::shortcut
