#pragma once

#include <grpcpp/support/status.h>

#include "sandur/error.h"

namespace sandur::connect {

// The status that makes PySpark raise the exception which Spark's own error would give.
grpc::Status statusOf(const Error& error);

}  // namespace sandur::connect
