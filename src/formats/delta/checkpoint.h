#pragma once

#include <string>
#include <vector>

#include "formats/delta/checkpoint_io.h"
#include "formats/delta/snapshot.h"
#include "storage/object_store.h"

// Private to this layer: others go through Log.
namespace sandur::delta {

// Reads the files of one checkpoint in the log `folder`, and their sidecars.
Snapshot readCheckpoint(storage::ObjectStore& store, CheckpointIo& io, const std::string& folder,
                        std::vector<std::string> files, int64_t version);

void writeClassicCheckpoint(storage::ObjectStore& store, CheckpointIo& io, const std::string& folder,
                            const Snapshot& snapshot);

}  // namespace sandur::delta
