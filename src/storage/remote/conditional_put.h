#pragma once

#include <string>
#include <string_view>

#include "storage/object_store.h"
#include "storage/remote/client.h"

namespace sandur::storage {

// Tries a conditional put over a temporary object beside `key`, and throws kUnsupported if the store lets
// it through: racing commits would replace each other there.
void requireConditionalPuts(Client& client, const std::string& key);

// As ObjectStore::putIfAbsent.
PutOutcome putConditionally(Client& client, const std::string& key, std::string_view bytes);

}  // namespace sandur::storage
