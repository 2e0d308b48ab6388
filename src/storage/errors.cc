#include "storage/errors.h"

#include "base/error.h"

namespace sandur::storage {

void failMissing(const std::string& location) { fail(ErrorCode::kNotFound, "{} does not exist.", location); }

void failOccupied(const std::string& from, const std::string& to) {
  fail(ErrorCode::kAlreadyExists, "Cannot move {} to {}, which already exists.", from, to);
}

void checkWholeSize(const std::string& location, int64_t size) {
  if (size <= kMaxWholeObjectBytes) return;
  fail(ErrorCode::kLimit, "{} has {} bytes, past the limit of {} MiB for a file that is read whole.",
       location, size, kMaxWholeObjectBytes >> 20);
}

void checkRange(const ObjectInfo& object, int64_t offset, size_t size) {
  if (offset >= 0 && offset <= object.size && size <= static_cast<uint64_t>(object.size - offset)) return;
  fail(ErrorCode::kCorrupt, "{} is cut short or damaged: it has {} bytes, and {} are needed at offset {}.",
       object.location, object.size, size, offset);
}

}  // namespace sandur::storage
