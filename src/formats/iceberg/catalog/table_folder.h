#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/iceberg/model/table.h"

namespace sandur::iceberg {

// The newest version of the table in this absolute folder, whoever wrote it, or the version in this
// metadata file. Throws kNotFound when there is neither.
Table loadTableAt(std::shared_ptr<storage::ObjectStore> store, const std::string& location);

bool isMetadataFileName(std::string_view name);
// The N of vN.metadata.json and its gzip spellings.
std::optional<int64_t> directoryVersionOf(std::string_view name);

// Finds the newest metadata file in a table's folder. It keeps the version that it saw last, so as not to
// parse the same bytes twice. Thread-safe.
class TableFolder {
 public:
  TableFolder(std::shared_ptr<storage::ObjectStore> store, std::string_view folder);

  const std::string& folder() const { return folder_; }
  std::string hintLocation() const;
  std::string versionLocation(int64_t version, bool gzip) const;

  // The highest version, whatever the hint says. Nothing when the folder holds no table. Throws kCorrupt
  // when the hint and a manifest list show that a later version was lost.
  std::optional<Table> load();
  // The same from a listing of all metadata files, those that another kind of catalog wrote too.
  std::optional<Table> loadByListing();
  // The vN files with their numbers, oldest first. It takes one request however many manifests there are.
  std::vector<std::pair<int64_t, std::string>> listVersions();
  // One metadata file; nothing when it is missing.
  std::optional<Table> read(const std::string& location);
  bool holdsTable();
  // Nothing when it is missing or not a number.
  std::optional<int64_t> readHint();

  void remember(std::string bytes, Table table);

 private:
  void requireNoLostCommit(const Table& newest, int64_t hinted);
  std::optional<Table> newestOfOtherCatalog(const std::vector<std::string>& files);

  std::shared_ptr<storage::ObjectStore> store_;
  std::string folder_;
  std::mutex mutex_;
  std::string lastBytes_;
  Table last_;
};

}  // namespace sandur::iceberg
