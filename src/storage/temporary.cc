#include "storage/temporary.h"

#include "base/ids.h"
#include "storage/location.h"

namespace sandur::storage {
namespace {

constexpr const char* kTemporaryPrefix = ".sandur-";
constexpr const char* kTemporarySuffix = ".tmp";

}  // namespace

std::string temporaryBeside(const std::string& location) {
  return child(parentOf(location), kTemporaryPrefix + randomUuid() + kTemporarySuffix);
}

bool isTemporaryName(std::string_view name) {
  return name.starts_with(kTemporaryPrefix) && name.ends_with(kTemporarySuffix);
}

}  // namespace sandur::storage
