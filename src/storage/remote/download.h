#pragma once

#include <memory>
#include <string>

#include "storage/object_store.h"
#include "storage/remote/client.h"

namespace sandur::storage {

// One whole version of the object, even while others replace it.
std::string download(Client& client, const std::string& key);

// Reads fail once the object has been replaced, so that two versions never mix.
std::unique_ptr<ObjectReader> openDownload(std::shared_ptr<Client> client, const std::string& key);

}  // namespace sandur::storage
