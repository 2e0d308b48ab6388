#pragma once

#include <string>
#include <utility>
#include <vector>

#include "storage/object_store.h"
#include "table/value.h"

// Finding the plain files that a path stands for.
namespace sandur::files {

// Whether Spark passes over a file or folder of this name.
bool isHiddenName(const std::string& name);

// The files at any depth, but for the hidden ones and those in hidden folders.
std::vector<storage::ObjectInfo> filesBelow(storage::ObjectStore& store, const std::string& folder);

// The files at an absolute location: the file itself, those below a folder (but for names that begin with
// '_' or '.'), or those that a last part with wildcards matches. Throws kNotFound when there are none.
std::vector<storage::ObjectInfo> findFiles(storage::ObjectStore& store, const std::string& location);

// The key=value folders between `folder` and the file, outermost first. A value is text or NULL.
using FolderValues = std::vector<std::pair<std::string, Value>>;
FolderValues folderValues(const std::string& folder, const std::string& file);

}  // namespace sandur::files
