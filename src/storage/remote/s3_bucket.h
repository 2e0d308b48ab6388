#pragma once

#include <chrono>
#include <memory>

#include "storage/remote/bucket.h"
#include "storage/remote/s3_access.h"

namespace sandur::storage {

std::unique_ptr<Bucket> openS3Bucket(S3Access access, std::chrono::seconds timeout);

}  // namespace sandur::storage
