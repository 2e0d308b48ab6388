#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "storage/object_store.h"

// Refusals that every store words alike.
namespace sandur::storage {

[[noreturn]] void failMissing(const std::string& location);
[[noreturn]] void failOccupied(const std::string& from, const std::string& to);

// Throws kLimit past kMaxWholeObjectBytes.
void checkWholeSize(const std::string& location, int64_t size);

// Throws kCorrupt unless the object holds the whole range.
void checkRange(const ObjectInfo& object, int64_t offset, size_t size);

}  // namespace sandur::storage
