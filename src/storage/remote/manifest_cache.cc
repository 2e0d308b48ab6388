#include "storage/remote/manifest_cache.h"

#include <algorithm>
#include <cctype>

#include "storage/location.h"

namespace sandur::storage {
namespace {

bool isUniqueAvroName(std::string_view name) {
  constexpr std::string_view kUuidShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  const auto fits = [](unsigned char c, char shape) {
    return shape == 'x' ? std::isxdigit(c) != 0 : c == '-';
  };
  return name.ends_with(".avro") && !std::ranges::search(name, kUuidShape, fits).empty();
}

}  // namespace

std::shared_ptr<const std::string> ManifestCache::find(const std::string& location) {
  const std::lock_guard lock(mutex_);
  const auto found = index_.find(location);
  if (found == index_.end()) return nullptr;
  recent_.splice(recent_.begin(), recent_, found->second);
  return found->second->bytes;
}

void ManifestCache::offer(const std::string& location, std::string_view bytes) {
  if (bytes.size() > capacity_ / 4 || !isUniqueAvroName(nameOf(location))) return;
  const std::lock_guard lock(mutex_);
  if (const auto old = index_.find(location); old != index_.end()) erase(old);
  recent_.push_front({location, std::make_shared<const std::string>(bytes)});
  index_[location] = recent_.begin();
  used_ += location.size() + bytes.size();
  while (used_ > capacity_) erase(index_.find(recent_.back().location));
}

void ManifestCache::forget(const std::string& location) {
  const std::lock_guard lock(mutex_);
  for (auto at = index_.lower_bound(location); at != index_.end() && at->first.starts_with(location);) {
    at = isWithin(location, at->first) ? erase(at) : std::next(at);
  }
}

ManifestCache::Index::iterator ManifestCache::erase(Index::iterator position) {
  used_ -= position->first.size() + position->second->bytes->size();
  recent_.erase(position->second);
  return index_.erase(position);
}

}  // namespace sandur::storage
