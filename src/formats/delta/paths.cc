#include "formats/delta/paths.h"

#include <fmt/format.h>

#include <algorithm>

#include "storage/location.h"

namespace sandur::delta {
namespace {

std::string percentEncode(std::string_view path) {
  std::string encoded;
  encoded.reserve(path.size());
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool isLetter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
    if (isLetter || (c >= '-' && c <= '9') || c == '_' || c == '~' || c == '=') {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace

std::string encodePath(std::string_view location) {
  if (!storage::isAbsolute(location)) return percentEncode(location);
  if (storage::isLocal(location)) return "file://" + percentEncode(storage::normalize(location));
  size_t root = location.find(':') + 1;
  if (location.substr(root).starts_with("//")) root = std::min(location.find('/', root + 2), location.size());
  return std::string(location.substr(0, root)) + percentEncode(location.substr(root));
}

std::string decodePath(std::string_view uri) {
  const std::string decoded = storage::decodeUrlPath(uri);
  return storage::isAbsolute(uri) ? storage::normalize(decoded) : decoded;
}

std::string resolvePath(std::string_view folder, std::string_view uri) {
  return storage::isAbsolute(uri) ? decodePath(uri)
                                  : storage::normalize(storage::child(folder, decodePath(uri)));
}

}  // namespace sandur::delta
