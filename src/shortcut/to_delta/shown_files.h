#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/delta/actions.h"

namespace sandur::shortcut {

// The tags of a shortcut's add actions.
inline constexpr const char* kSourceTag = "sandur.source";    // of a copy: the key of what it stands for
inline constexpr const char* kDeletedTag = "sandur.deleted";  // a digest of the deleted positions
inline constexpr const char* kMappedTag = "sandur.mapped";  // of a copy: how the name mapping read its source
inline constexpr const char* kLocationTag =
    "sandur.location";  // where the file is, if its path does not tell

// A live file of the Delta table. Statistics are the bulk of it, so only a copy keeps them.
struct ShownFile {
  delta::AddFile add;
  size_t statsHash = 0;

  explicit ShownFile(delta::AddFile file);
};

// By key: the URI that the log gives the Iceberg file, followed by "#2" and so on where it is listed again.
using ShownFiles = std::unordered_map<std::string, ShownFile>;

const std::string& keyOf(const delta::AddFile& add);
bool isCopy(const delta::AddFile& add);
// Whether it is other than the whole Iceberg file.
bool isDerived(const delta::AddFile& add);
std::string tagOf(const delta::AddFile& add, std::string_view tag);

}  // namespace sandur::shortcut
