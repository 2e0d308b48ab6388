#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lakehouse/relations.h"

namespace sandur::lakehouse {

struct FileInFolders {
  std::string path;
  FolderValues values;
};

// Whether a folder's value keeps its column as text, whatever else it may spell.
using StaysText = std::function<bool(const std::string& column, const std::string& value)>;

// The columns that key=value folders stand for, with the types that Spark infers. Throws unless all files
// lie below the same keys.
std::vector<Field> folderColumns(const Context& context, const std::vector<FileInFolders>& files,
                                 const StaysText& staysText = {});

}  // namespace sandur::lakehouse
