#pragma once

#include <string>
#include <vector>

#include "session/relations.h"

namespace sandur::session {

struct ListedFile {
  std::string path;
  int64_t size = 0;  // with 0, it is never opened, but its folders count for their columns
  FolderValues values;
  bool filteredOut = false;  // by an option, and so its size is 0
};

// The files that Spark reads for these paths, which are absolute and may hold wildcards: those in a folder,
// or else those in its key=value folders. Throws kNotFound for a path that leads to nothing.
std::vector<ListedFile> listAsSpark(Context& context, const std::vector<std::string>& paths,
                                    const Properties& options);

// The files at any depth, as `sandur import` reads them.
std::vector<ListedFile> listAtAnyDepth(Context& context, const std::vector<std::string>& paths);

}  // namespace sandur::session
