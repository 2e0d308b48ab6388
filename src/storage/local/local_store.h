#pragma once

#include <memory>

#include "storage/object_store.h"

namespace sandur::storage {

// The local disk. It takes only absolute paths in normal form.
std::shared_ptr<ObjectStore> openLocalStore();

}  // namespace sandur::storage
