#include "shortcut/moved_files.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "formats/delta/paths.h"
#include "shortcut/to_delta/shown_files.h"
#include "shortcut/to_delta/snapshot_files.h"
#include "storage/location.h"

namespace sandur::shortcut {

MovedFiles::MovedFiles(const Services& services, const Shortcut& shortcut, const iceberg::Table* table,
                       int64_t version)
    : services_(services),
      shortcut_(shortcut),
      table_(table),
      version_(version),
      paths_(services.store, shortcut.record.options.layout, shortcut.folder, shortcut.sourceFolder()),
      own_{shortcut.sourceFolder()},
      top_(shortcut.folder) {
  for (std::string_view way = shortcut.record.source; way.starts_with("../"); way.remove_prefix(3))
    top_ = storage::parentOf(top_);
  if (std::optional<std::string> data = table != nullptr ? table->dataFolder() : std::nullopt)
    own_.push_back(std::move(*data));
  for (const std::string& own : own_) {
    if (own != top_ && storage::isWithin(top_, own)) ways_.push_back(own.substr(top_.size()) + "/");
  }
}

std::optional<std::string> MovedFiles::find(const delta::AddFile& add) {
  if (storage::isAbsolute(add.path)) {
    const std::string written = delta::decodePath(add.path);
    const auto holdsIt = [&](const std::string& folder) { return storage::isWithin(folder, written); };
    if (std::ranges::any_of(own_, holdsIt)) return std::nullopt;
    // A file that was imported may lie in a table of the same name in another lakehouse.
    const bool imports =
        table_ != nullptr && table_->metadata->properties.contains(iceberg::kNameMappingProperty);
    std::optional<std::string> location = imports ? std::nullopt : inOwnFolder(written);
    if (!location) location = inSnapshot(written);
    if (!location && imports) location = inOwnFolder(written);
    return location == written ? std::nullopt : location;
  }

  const std::string link = add.path.substr(0, add.path.find('/'));
  if (shortcut_.record.options.layout != Layout::kLinked || !isLinkName(link)) return std::nullopt;
  if (const std::optional<std::string> target = paths_.targetOf(link))
    return isLinked(link, *target) ? std::nullopt : paths_.locationOf(add.path);
  const std::string written = tagOf(add, kLocationTag);
  if (written.empty()) return std::nullopt;
  std::optional<std::string> location = inSnapshot(written);
  if (location) return isLinked(link, storage::parentOf(*location)) ? std::nullopt : location;
  return isLinked(link, storage::child(shortcut_.folder, link)) ? std::nullopt : std::optional(written);
}

bool MovedFiles::isLinked(const std::string& link, const std::string& folder) {
  const auto [known, isNew] = links_.try_emplace({link, folder});
  if (isNew) known->second = isSameFolder(storage::child(shortcut_.folder, link), folder);
  return known->second;
}

std::optional<std::string> MovedFiles::inOwnFolder(const std::string& written) const {
  for (const std::string& way : ways_) {
    if (const size_t at = written.rfind(way); at != std::string::npos) return top_ + written.substr(at);
  }
  return std::nullopt;
}

// The snapshot holds the same files as the version, and knows where they are. A move keeps the end of a path.
std::optional<std::string> MovedFiles::inSnapshot(const std::string& written) {
  if (!listed_) listSnapshot();
  const auto commonEnd = [&](const auto& file) {
    const auto reversed = std::views::reverse(written);
    return std::ranges::mismatch(reversed, std::views::reverse(file.second)).in1 - reversed.begin();
  };
  const auto [first, last] = listed_->equal_range(storage::nameOf(written));
  const auto exact = std::find_if(first, last, [&](const auto& file) { return file.second == written; });
  const auto best = exact != last ? exact : std::ranges::max_element(first, last, {}, commonEnd);
  return best == last ? std::nullopt : std::optional(best->second);
}

void MovedFiles::listSnapshot() {
  listed_.emplace();
  if (table_ == nullptr) return;
  try {
    const std::optional<int64_t> id = cursorAt(shortcut_.log(services_), version_).position.snapshotId;
    SnapshotFiles files(*table_, id ? table_->metadata->findSnapshot(*id) : nullptr);
    files.forEachBatch(iceberg::MetricsChoice::none(), [&](std::vector<iceberg::ScanTask>& tasks) {
      for (const iceberg::ScanTask& task : tasks) {
        std::string location = table_->resolvePath(task.data.file.path);
        std::string name = storage::nameOf(location);
        listed_->emplace(std::move(name), std::move(location));
      }
    });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt) throw;
    listed_->clear();  // the Delta side can be read without the manifests
  }
}

bool followMove(const Services& services, const Shortcut& shortcut, const iceberg::Table* table,
                delta::Snapshot& version) {
  MovedFiles moved(services, shortcut, table, version.version());
  delta::Commit moves;
  for (const delta::AddFile& add : version.files()) {
    const std::optional<std::string> location = moved.find(add);
    if (!location) continue;
    moves.removes.push_back(delta::RemoveFile::of(add, 0, false));
    moves.adds.emplace_back(add).path = delta::encodePath(*location);
  }
  if (moves.adds.empty()) return false;
  version.apply(std::move(moves), version.version());
  return true;
}

}  // namespace sandur::shortcut
