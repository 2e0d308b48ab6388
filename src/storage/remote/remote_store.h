#pragma once

#include <memory>
#include <string>

#include "storage/object_store.h"
#include "storage/remote/client.h"

namespace sandur::storage {

// The store at `root`, "s3://BUCKET" or "abfss://CONTAINER@HOST". It takes only normal locations within it.
std::shared_ptr<ObjectStore> openRemoteStore(std::string root, std::unique_ptr<Bucket> bucket,
                                             RequestPolicy policy);

}  // namespace sandur::storage
