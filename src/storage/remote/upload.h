#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "storage/object_store.h"
#include "storage/remote/client.h"

namespace sandur::storage {

// An object of up to this size is sent in one request.
inline constexpr size_t kUploadPartBytes = 8 << 20;

// Sends parts in the background while the caller goes on writing.
std::unique_ptr<ObjectWriter> openUpload(std::shared_ptr<Client> client, std::string key);

}  // namespace sandur::storage
