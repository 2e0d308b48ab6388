#pragma once

#include <memory>
#include <string>

#include "storage/object_store.h"
#include "storage/remote/client.h"

// An ObjectStore over a cloud's service, in three levels. A Bucket (s3_bucket.h, azure_bucket.h) makes single
// requests, with what *_access.h finds in the settings. A Client retries them and words their errors. On that
// stand download.h, upload.h, conditional_put.h, and folders.h or onelake.h. A new service needs only a
// Bucket.
namespace sandur::storage {

// The store at `root`, "s3://BUCKET" or "abfss://CONTAINER@HOST". It takes only normal locations within it.
std::shared_ptr<ObjectStore> openRemoteStore(std::string root, std::unique_ptr<Bucket> bucket,
                                             RequestPolicy policy);

}  // namespace sandur::storage
