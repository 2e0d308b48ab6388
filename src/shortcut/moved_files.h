#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/delta/snapshot.h"
#include "shortcut/file_paths.h"
#include "shortcut/shortcut.h"

namespace sandur::shortcut {

// Finds the files of one version after the lakehouse was moved or copied, or has lost its links. It writes
// nothing.
class MovedFiles {
 public:
  // `table` is the source, or null. All must outlive this.
  MovedFiles(const Services& services, const Shortcut& shortcut, const iceberg::Table* table,
             int64_t version);

  // Where the file is, if the log leads elsewhere or nowhere.
  std::optional<std::string> find(const delta::AddFile& add);

 private:
  bool isLinked(const std::string& link, const std::string& folder);
  std::optional<std::string> inOwnFolder(const std::string& written) const;
  std::optional<std::string> inSnapshot(const std::string& written);
  void listSnapshot();

  const Services& services_;
  const Shortcut& shortcut_;
  const iceberg::Table* table_;
  int64_t version_;
  FilePaths paths_;
  std::vector<std::string> own_;   // the source's folders
  std::string top_;                // the folder that holds both the shortcut and its source
  std::vector<std::string> ways_;  // from there to each of `own_`, with a slash at each end
  std::map<std::pair<std::string, std::string>, bool> links_;
  std::optional<std::unordered_multimap<std::string, std::string>> listed_;  // locations, by the files' names
};

// Points the version at the places where its files are now. Returns whether any had to be.
bool followMove(const Services& services, const Shortcut& shortcut, const iceberg::Table* table,
                delta::Snapshot& version);

}  // namespace sandur::shortcut
