#pragma once

#include <chrono>
#include <memory>

#include "storage/remote/azure_access.h"
#include "storage/remote/bucket.h"

namespace sandur::storage {

std::unique_ptr<Bucket> openAzureBucket(AzureAccess access, std::chrono::seconds timeout);

}  // namespace sandur::storage
