#include "formats/files/folder_walk.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/error.h"
#include "base/percent.h"
#include "base/strings.h"
#include "formats/files/write/write_record.h"
#include "storage/location.h"

namespace sandur::files {
namespace {

// The parts of the file's path below `folder`; none when it lies elsewhere.
std::vector<std::string> partsBelow(const std::string& folder, const std::string& file) {
  return file != folder && storage::isWithin(folder, file) ? split(file.substr(folder.size() + 1), '/')
                                                           : std::vector<std::string>{};
}

}  // namespace

bool isHiddenName(const std::string& name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos) ||
         name.ends_with("._COPYING_");
}

std::vector<storage::ObjectInfo> filesBelow(storage::ObjectStore& store, const std::string& folder) {
  std::vector<storage::ObjectInfo> files = store.list(folder, {.recursive = true});
  if (completeWrites(store, files)) files = store.list(folder, {.recursive = true});
  std::erase_if(files, [&](const storage::ObjectInfo& file) {
    return std::ranges::any_of(partsBelow(folder, file.location), isHiddenName);
  });
  return files;
}

FolderValues folderValues(const std::string& folder, const std::string& file) {
  FolderValues values;
  for (const std::string& part : partsBelow(folder, storage::parentOf(file))) {
    const size_t equals = part.find('=');
    if (equals == std::string::npos) continue;
    const std::string text = percentDecode(part.substr(equals + 1));
    values.emplace_back(percentDecode(part.substr(0, equals)),
                        text == "__HIVE_DEFAULT_PARTITION__" ? Value{} : Value::ofString(text));
  }
  return values;
}

std::vector<storage::ObjectInfo> findFiles(storage::ObjectStore& store, const std::string& location) {
  if (auto file = store.stat(location)) return {std::move(*file)};
  std::vector<storage::ObjectInfo> files = filesBelow(store, location);
  const std::string pattern = storage::nameOf(location);
  if (files.empty() && pattern.find_first_of("*?[") != std::string::npos) {
    for (storage::ObjectInfo& entry : store.list(storage::parentOf(location))) {
      const std::string name = storage::nameOf(entry.location);
      if (isHiddenName(name) || fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
      if (entry.isFolder) {
        std::ranges::move(filesBelow(store, entry.location), back_inserter(files));
      } else {
        files.push_back(std::move(entry));
      }
    }
  }
  if (files.empty())
    throw errorOfClass(
        "PATH_NOT_FOUND"_class,
        fmt::format("Path does not exist: no file found at {}; a relative path starts at the lakehouse",
                    location));
  return files;
}

}  // namespace sandur::files
