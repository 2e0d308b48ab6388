#include "formats/delta/paths.h"

#include <algorithm>

#include "base/percent.h"
#include "storage/location.h"

namespace sandur::delta {
namespace {

// Delta's protocol has a file's path as a URI of RFC 2396. What readers leave as it is stays readable.
std::string escapePath(std::string_view path) { return percentEncode(path, "-./_~="); }

}  // namespace

std::string encodePath(std::string_view location) {
  if (!storage::isAbsolute(location)) return escapePath(location);
  if (storage::isLocal(location)) return "file://" + escapePath(storage::normalize(location));
  size_t root = location.find(':') + 1;
  if (location.substr(root).starts_with("//")) root = std::min(location.find('/', root + 2), location.size());
  return std::string(location.substr(0, root)) + escapePath(location.substr(root));
}

std::string decodePath(std::string_view uri) {
  const std::string decoded = percentDecode(uri);
  return storage::isAbsolute(uri) ? storage::normalize(decoded) : decoded;
}

std::string resolvePath(std::string_view folder, std::string_view uri) {
  return storage::isAbsolute(uri) ? decodePath(uri)
                                  : storage::normalize(storage::child(folder, decodePath(uri)));
}

}  // namespace sandur::delta
