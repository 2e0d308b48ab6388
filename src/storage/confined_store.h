#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/object_store.h"

namespace sandur::storage {

// A store that refuses, with kNotAllowed, whatever lies outside `folders` once links are followed.
std::shared_ptr<ObjectStore> confine(std::shared_ptr<ObjectStore> store,
                                     const std::vector<std::string>& folders);

}  // namespace sandur::storage
