#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace sandur::storage {

// The most recently used manifests and manifest lists. It keeps only Avro files with a UUID in their name:
// no writer uses such a name twice, whereas "v3.metadata.json" comes back when a table is made anew.
class ManifestCache {
 public:
  explicit ManifestCache(size_t capacityBytes) : capacity_(capacityBytes) {}

  std::shared_ptr<const std::string> find(const std::string& location);
  void offer(const std::string& location, std::string_view bytes);
  // Forgets the location and all below it.
  void forget(const std::string& location);

 private:
  struct Entry {
    std::string location;
    std::shared_ptr<const std::string> bytes;
  };
  using Index = std::map<std::string, std::list<Entry>::iterator>;

  Index::iterator erase(Index::iterator position);

  const size_t capacity_;
  std::mutex mutex_;
  size_t used_ = 0;
  std::list<Entry> recent_;  // newest first
  Index index_;
};

}  // namespace sandur::storage
