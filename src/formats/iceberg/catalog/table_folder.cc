#include "formats/iceberg/catalog/table_folder.h"

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "storage/location.h"
#include "table/value_text.h"

namespace sandur::iceberg {
namespace {

constexpr std::string_view kMetadataSuffixes[] = {".gz.metadata.json", ".metadata.json", ".metadata.json.gz"};
// How often the newest file may vanish between the listing and the read.
constexpr int kMaxListings = 20;

std::optional<std::string_view> metadataStem(std::string_view name) {
  for (const std::string_view suffix : kMetadataSuffixes) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return std::nullopt;
}

std::optional<int64_t> parseVersionNumber(std::string_view digits) {
  const auto number = parseNumber<int64_t>(digits);
  return number && *number >= 0 && digits.size() < 19 ? number : std::nullopt;
}

// The 7 of 00007-<uuid>.metadata.json. A bare <uuid>.metadata.json is an unfinished commit.
std::optional<int64_t> otherCatalogVersionOf(std::string_view name) {
  const auto stem = metadataStem(name);
  if (!stem || parseUuid(*stem)) return std::nullopt;
  return parseVersionNumber(stem->substr(0, stem->find('-')));
}

void requireSameTable(const Table& a, const Table& b) {
  const std::string& first = a.metadata->uuid;
  const std::string& second = b.metadata->uuid;
  if (first.empty() || second.empty() || equalsIgnoreCase(first, second)) return;
  fail(ErrorCode::kInvalidArgument,
       "{} holds the metadata of two tables: {} in {}, and {} in {}. Give the path of one metadata file",
       a.folder, first, storage::nameOf(a.metadataLocation), second, storage::nameOf(b.metadataLocation));
}

}  // namespace

bool isMetadataFileName(std::string_view name) { return metadataStem(name).has_value(); }

std::optional<int64_t> directoryVersionOf(std::string_view name) {
  const auto stem = metadataStem(name);
  return stem && stem->starts_with('v') ? parseVersionNumber(stem->substr(1)) : std::nullopt;
}

TableFolder::TableFolder(std::shared_ptr<storage::ObjectStore> store, std::string_view folder)
    : store_(std::move(store)), folder_(storage::normalize(folder)) {}

std::string TableFolder::hintLocation() const {
  return storage::child(folder_, "metadata/version-hint.text");
}

std::string TableFolder::versionLocation(int64_t version, bool gzip) const {
  return storage::child(folder_, fmt::format("metadata/v{}{}.metadata.json", version, gzip ? ".gz" : ""));
}

std::vector<std::pair<int64_t, std::string>> TableFolder::listVersions() {
  std::vector<std::pair<int64_t, std::string>> versions;
  for (storage::ObjectInfo& file : store_->list(storage::child(folder_, "metadata"), {.prefix = "v"})) {
    const auto version = directoryVersionOf(storage::nameOf(file.location));
    if (version && !file.isFolder) versions.emplace_back(*version, std::move(file.location));
  }
  std::ranges::sort(versions);
  return versions;
}

void TableFolder::remember(std::string bytes, Table table) {
  const std::scoped_lock lock(mutex_);
  lastBytes_ = std::move(bytes);
  last_ = std::move(table);
}

// The bytes are always fetched, since a table that is dropped and made again uses the same names.
std::optional<Table> TableFolder::read(const std::string& location) {
  std::optional<std::string> bytes = storage::getIfExists(*store_, location);
  if (!bytes) return std::nullopt;
  {
    const std::scoped_lock lock(mutex_);
    if (last_.metadataLocation == location && lastBytes_ == *bytes) return last_;
  }
  Table table =
      Table::of(store_, std::make_shared<TableMetadata>(parseMetadataFile(*bytes, location)), location);
  remember(std::move(*bytes), table);
  return table;
}

std::optional<int64_t> TableFolder::readHint() {
  const auto hint = storage::getIfExists(*store_, hintLocation());
  return hint ? parseVersionNumber(trim(*hint)) : std::nullopt;
}

// Probing forward from the hint would stop at any gap, and a commit that filled the gap would vanish.
std::optional<Table> TableFolder::load() {
  const std::optional<int64_t> hinted = readHint();
  if (!hinted) return loadByListing();
  if (const auto versions = listVersions(); !versions.empty() && versions.back().first >= *hinted) {
    if (std::optional<Table> table = read(versions.back().second)) return table;
  }
  std::optional<Table> table = loadByListing();
  if (table) requireNoLostCommit(*table, *hinted);
  return table;
}

// The hint is written after its commit. One that is ahead may be mere garbage, unless that commit left its
// manifest list, snap-ID-ATTEMPT-UUID.avro.
void TableFolder::requireNoLostCommit(const Table& newest, int64_t hinted) {
  if (directoryVersionOf(storage::nameOf(newest.metadataLocation)).value_or(hinted) >= hinted) return;
  // A list that is later than the hint, and young, is that of a commit under way.
  constexpr int64_t kCommitMillis = 60'000;
  const int64_t hintMillis = store_->stat(hintLocation()).value_or(storage::ObjectInfo{}).modifiedMillis;
  const int64_t latest = std::max(hintMillis, nowMillis() - kCommitMillis);
  std::set<std::string> known;
  for (const Snapshot& snapshot : newest.metadata->snapshots) known.insert(std::to_string(snapshot.id));
  for (const storage::ObjectInfo& file :
       store_->list(storage::child(folder_, "metadata"), {.prefix = "snap-"})) {
    if (file.modifiedMillis > latest || known.contains(split(storage::nameOf(file.location), '-').at(1)))
      continue;
    if (readHint() != hinted) return;  // the table was made anew meanwhile
    fail(ErrorCode::kCorrupt,
         "The table's newest version, {}, is missing. Restore it, or delete {} to go on from {} without the "
         "later "
         "commits",
         versionLocation(hinted, false), hintLocation(), storage::nameOf(newest.metadataLocation));
  }
}

std::optional<Table> TableFolder::loadByListing() {
  for (int listing = 0; listing < kMaxListings; ++listing) {
    std::optional<std::pair<int64_t, std::string>> highest;
    std::vector<std::string> others;
    for (const storage::ObjectInfo& file : store_->list(storage::child(folder_, "metadata"))) {
      if (file.isFolder) continue;
      const std::string name = storage::nameOf(file.location);
      if (const auto version = directoryVersionOf(name)) {
        if (!highest || *version > highest->first) highest = {*version, file.location};
      } else if (otherCatalogVersionOf(name)) {
        others.push_back(file.location);
      }
    }
    if (!highest && others.empty()) return std::nullopt;
    const std::optional<Table> own = highest ? read(highest->second) : std::nullopt;
    const std::optional<Table> other = others.empty() ? std::nullopt : newestOfOtherCatalog(others);
    if ((highest && !own) || (!others.empty() && !other)) continue;
    if (!own || !other) return own ? own : other;
    // The table was registered in a second catalog, and went on there.
    requireSameTable(*own, *other);
    return other->metadata->lastUpdatedMillis > own->metadata->lastUpdatedMillis ? other : own;
  }
  fail(ErrorCode::kIo, "The newest metadata file of {} is listed but cannot be found. Try again", folder_);
}

std::optional<Table> TableFolder::newestOfOtherCatalog(const std::vector<std::string>& files) {
  std::multimap<int64_t, std::string> byVersion;
  for (const std::string& file : files)
    byVersion.emplace(*otherCatalogVersionOf(storage::nameOf(file)), file);
  const auto [highest, newestFile] = *byVersion.rbegin();
  std::optional<Table> newest = read(newestFile);
  if (!newest) return std::nullopt;

  std::set<std::string> lineage = {storage::nameOf(newestFile)};
  for (const MetadataLogEntry& entry : newest->metadata->metadataLog) {
    lineage.insert(storage::nameOf(entry.metadataFile));
  }
  std::erase_if(byVersion, [&](const auto& file) { return lineage.contains(storage::nameOf(file.second)); });
  // What is left is older than the log, a failed commit, or another table's. Both ends of it tell which.
  constexpr size_t kFilesAtEachEnd = 2;
  size_t index = 0;
  for (const auto& [version, file] : byVersion) {
    ++index;
    if (index > kFilesAtEachEnd && index + kFilesAtEachEnd <= byVersion.size()) continue;
    const std::optional<Table> stranger = read(file);
    if (!stranger) return std::nullopt;
    requireSameTable(*newest, *stranger);
    if (version == highest) {
      fail(ErrorCode::kInvalidArgument,
           "Only its catalog knows whether {} or {} is the current version of {}. Give the path of one of "
           "them",
           storage::nameOf(newestFile), storage::nameOf(file), folder_);
    }
  }
  return newest;
}

bool TableFolder::holdsTable() {
  return std::ranges::any_of(store_->list(storage::child(folder_, "metadata")), [](const auto& file) {
    const std::string name = storage::nameOf(file.location);
    return !file.isFolder && (directoryVersionOf(name) || otherCatalogVersionOf(name));
  });
}

Table loadTableAt(std::shared_ptr<storage::ObjectStore> store, const std::string& location) {
  const std::string normal = storage::normalize(location);
  if (isMetadataFileName(storage::nameOf(normal))) return loadTable(std::move(store), normal);
  if (std::optional<Table> table = TableFolder(store, normal).load()) return std::move(*table);
  if (normal.ends_with(".json") && store->stat(normal)) return loadTable(std::move(store), normal);
  if (!store->folderExists(normal)) {
    fail(ErrorCode::kNotFound, "There is no Iceberg table at {}: no such folder. Check the path", normal);
  }
  fail(ErrorCode::kNotFound,
       "{} is not an Iceberg table: it has no metadata/*.metadata.json. Give a table's folder or metadata "
       "file",
       normal);
}

}  // namespace sandur::iceberg
