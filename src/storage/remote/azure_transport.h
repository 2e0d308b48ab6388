#pragma once

#include <azure/core/http/transport.hpp>
#include <chrono>
#include <memory>

namespace sandur::storage {

// The Azure SDK's own HTTP transport, mended so that a lost response does not stall it.
std::shared_ptr<Azure::Core::Http::HttpTransport> azureTransport(std::chrono::seconds connectTimeout);

}  // namespace sandur::storage
