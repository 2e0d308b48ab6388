#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "shortcut/options.h"
#include "storage/object_store.h"

// All that a shortcut keeps beside its log has a name that begins with '_', which both Delta's VACUUM and
// Iceberg's orphan cleanup pass over.
namespace sandur::shortcut {

inline constexpr std::string_view kCopiesFolder = "_copies";
inline constexpr std::string_view kVectorsFolder = "_dv";

// The 16 bytes of a UUID for the name of a copy or a vector file. They begin with the version that the file
// is written for, which tells a file that a dead sync left from one that a running sync is about to publish.
std::string derivedFileUuid(int64_t version);
std::optional<int64_t> versionOfDerivedFile(std::string_view name);

// Whether the linked layout makes a link of this name.
bool isLinkName(std::string_view name);

// How a shortcut's log names the files of its source. Thread-safe.
class FilePaths {
 public:
  // All locations here are absolute and in normal form.
  FilePaths(std::shared_ptr<storage::ObjectStore> store, Layout layout, std::string shortcutFolder,
            std::string sourceFolder);

  std::string uriOf(const std::string& location) const;
  // The reverse. Empty for a file that is reached through a link to a folder outside the table.
  std::optional<std::string> locationOf(std::string_view uri) const;

  // Looks for the file where Delta's readers will, making the link on the way if it is missing.
  std::optional<storage::ObjectInfo> reach(const std::string& location);
  // Mends the link to the table's data after one of the two folders was moved.
  void mendDataLink();

 private:
  struct Route {
    std::string link;  // empty when there is none
    std::string target;
    std::string path;
  };

  Route routeTo(const std::string& location) const;
  void ensureLink(const Route& route);

  std::shared_ptr<storage::ObjectStore> store_;
  Layout layout_;
  std::string shortcut_;
  std::string source_;
  std::string data_;
  std::mutex mutex_;
  std::set<std::string> checkedLinks_;
};

}  // namespace sandur::shortcut
