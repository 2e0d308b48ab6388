#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/delta/snapshot.h"

// A commit that is cut at the end of a line is a valid, shorter commit. Only the counts that its writer kept
// show that. Private to this layer.
namespace sandur::delta {

// Under this key of its commitInfo, a commit of Sandur's has the number of its actions.
inline constexpr const char* kActionCountKey = "sandur.actions";

struct ActionCounts {
  int64_t all = 0;
  int64_t changeFiles = 0;  // cdc actions
};

// Throws kCorrupt, naming `file`, when the commit has fewer actions than its commitInfo says.
void requireWholeCommit(const Commit& commit, const ActionCounts& counts, std::string_view file);

// Throws kCorrupt when the snapshot differs from `checksum`, the text of its version's .crc `file`. One that
// cannot be read, or is of another table, is passed over.
void requireChecksumMatch(const Snapshot& snapshot, std::string_view checksum, const std::string& file);

// Throws kCorrupt when `checksum`, whose commit is missing, is of the table whose newest snapshot this is.
void requireNoLaterChecksum(const Snapshot& snapshot, std::string_view checksum, const std::string& file);

}  // namespace sandur::delta
