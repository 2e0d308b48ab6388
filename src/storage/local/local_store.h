#pragma once

#include <memory>

#include "storage/object_store.h"

namespace sandur::storage {

// The local disk. It takes only absolute paths in normal form. Each write goes through a StagedFile, which
// gets its name only when it is whole and on the disk; posix.h words the errors of system calls.
std::shared_ptr<ObjectStore> openLocalStore();

}  // namespace sandur::storage
