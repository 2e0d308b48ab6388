#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shortcut/shortcut.h"

namespace sandur::shortcut {

// The shortcuts of one lakehouse: those in Tables/, and in-place ones wherever their tables are.
//
// An index in Files/_shortcuts has one small file for each, whose name tells the source. So one listing
// finds a table's shortcuts after a commit. The records are the truth: an entry without one counts for
// nothing.
class Directory {
 public:
  using Folders = std::map<std::string, std::string, std::less<>>;  // by the shortcuts' names

  // `root` is the lakehouse, in normal form.
  Directory(std::shared_ptr<storage::ObjectStore> store, std::string root);

  // Where a shortcut that is not in place goes. Throws kInvalidArgument for a name that cannot be a folder's.
  std::string folderInTables(std::string_view name) const;
  // `location` as a record in `folder` spells it.
  std::string spelledFrom(const std::string& folder, const std::string& location) const;

  Folders all() const;
  // By the index alone, and the table's own folder. It may name a folder that is no shortcut any more.
  Folders indexedFor(const iceberg::Table& table) const;
  std::optional<std::string> find(std::string_view name) const;
  // Throws kNotFound.
  std::string require(std::string_view name) const;
  // Throws kNotFound, and what reading the record does.
  Shortcut open(std::string_view name, const std::string& folder) const;

  // Makes this the only entry of its name.
  void enter(const Shortcut& shortcut) const;
  void forget(std::string_view name) const;

 private:
  struct Entry {
    storage::ObjectInfo file;
    std::string sourceKey;
    std::string uuidKey;
    std::string name;
  };

  std::vector<Entry> entries() const;
  std::string folderOf(const Entry& entry) const;
  std::string sourceKeyOf(const std::string& location) const;
  bool holdsRecord(const std::string& folder) const;

  std::shared_ptr<storage::ObjectStore> store_;
  std::string root_;
  std::string tables_;
  std::string index_;
};

}  // namespace sandur::shortcut
