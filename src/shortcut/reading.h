#pragma once

#include <optional>

#include "formats/delta/snapshot.h"
#include "shortcut/directory.h"

// A shortcut's log alone can mislead: its source may have gone on, gone away, or moved with the lakehouse.
namespace sandur::shortcut {

// One version of the shortcut, or its latest, with its files where they are. Throws when the rows are of a
// table that has been dropped. For the latest, a lag is told through `services.notice`.
delta::Snapshot versionToRead(const Services& services, const Directory& directory, const Shortcut& shortcut,
                              std::optional<int64_t> version);

// For a reader whom no notice reaches: syncs a shortcut that lags, and throws if it cannot.
void catchUpOrFail(const Services& services, const Directory& directory, const Shortcut& shortcut);

}  // namespace sandur::shortcut
