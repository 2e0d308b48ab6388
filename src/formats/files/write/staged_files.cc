#include "formats/files/write/staged_files.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "storage/location.h"
#include "storage/temporary.h"

namespace sandur::files {
namespace {

constexpr std::string_view kSuccessFile = "_SUCCESS";

// For tidying up, whose failure is not the write's.
void tryToTidy(const std::function<void()>& tidy) {
  try {
    tidy();
  } catch (const Error&) {
    return;
  }
}

// A write whose files are taken while it still runs fails, and changes nothing.
void removeLeftovers(storage::ObjectStore& store, const std::string& folder, bool trees) {
  constexpr int64_t kDayMillis = int64_t{24} * 60 * 60 * 1000;
  const auto isOld = [limit = nowMillis() - kDayMillis](const storage::ObjectInfo& entry) {
    return entry.modifiedMillis < limit;
  };
  for (const storage::ObjectInfo& entry : store.list(folder, {.unfinished = true, .prefix = ".sandur-"})) {
    if (entry.isFolder != trees || !storage::isTemporaryName(storage::nameOf(entry.location)) ||
        !isOld(entry))
      continue;
    if (!trees) {
      store.remove(entry.location);
    } else if (std::ranges::all_of(store.list(entry.location, {.recursive = true, .unfinished = true}),
                                   isOld)) {
      store.removeFolder(entry.location);
    }
  }
}

[[noreturn]] void failLostFile(const std::string& folder) {
  fail(ErrorCode::kConflict, "Another program removed files that were being written to {}. Write them again",
       folder);
}

}  // namespace

bool pathExists(storage::ObjectStore& store, const std::string& location) {
  if (store.stat(location)) return true;
  return store.folderExists(location) &&
         (!store.list(location).empty() || store.list(location, {.unfinished = true}).empty());
}

StagedFiles::StagedFiles(storage::ObjectStore& store, std::string folder, bool replacesAll, bool marksSuccess)
    : store_(store),
      record_{std::move(folder), timeOrderedUuid()},
      replacesAll_(replacesAll),
      marksSuccess_(marksSuccess),
      isNew_(!store.folderExists(record_.folder) && !store.stat(record_.folder)) {
  const std::string parent = storage::parentOf(record_.folder);
  if (storage::isLocal(parent) && (isNew_ || replacesAll)) {
    try {
      const std::string tree = storage::child(parent, fmt::format(".{}{}.tmp", storage::kWriteMark, id()));
      store.makeFolder(tree);
      tree_ = tree;
      leavesWaiting_ = true;
      tryToTidy([&] { removeLeftovers(store, parent, true); });
      return;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotAllowed) throw;  // the right to write may end at the folder
    }
  }
  if (store.stat(record_.folder))
    fail(ErrorCode::kAnalysis, "{} is a file, and Spark writes a folder. Delete it first", record_.folder);
}

StagedFiles::~StagedFiles() {
  if (!tree_.empty()) tryToTidy([&] { store_.removeFolder(tree_); });
  if (leavesWaiting_) return;
  tryToTidy([&] {
    for (size_t i = 0; i < record_.added.size(); ++i) store_.remove(record_.waitingPlace(i));
    if (isNew_) store_.pruneFolder(record_.folder);
  });
}

std::string StagedFiles::add(std::string path) {
  record_.added.push_back(std::move(path));
  return tree_.empty() ? record_.waitingPlace(record_.added.size() - 1)
                       : storage::child(tree_, record_.added.back());
}

// False if the place is taken.
bool StagedFiles::moveTreeIn() {
  for (const std::string& path : record_.added) {
    if (!store_.stat(storage::child(tree_, path))) failLostFile(record_.folder);
  }
  if (marksSuccess_) store_.put(storage::child(tree_, kSuccessFile), "");
  try {
    store_.moveFolder(tree_, record_.folder);
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kAlreadyExists) throw;
    return false;
  }
}

bool StagedFiles::publishIfNew() {
  if (!tree_.empty()) return moveTreeIn();
  if (!store_.list(record_.folder).empty()) return false;
  publishInPlace(nullptr);
  return true;
}

void StagedFiles::publish(const Replaces& replaces) {
  if (!tree_.empty()) {
    if (moveTreeIn() || (replacesAll_ && store_.exchangeFolders(tree_, record_.folder))) return;
    leavesWaiting_ = false;
  }
  if (std::error_code ignored; replacesAll_ && storage::isLocal(record_.folder) &&
                               std::filesystem::is_symlink(record_.folder, ignored))
    fail(ErrorCode::kNotAllowed, "{} is a link, and an overwrite follows none. Write to its target",
         record_.folder);
  for (size_t i = 0; !tree_.empty() && i < record_.added.size(); ++i) {
    if (!store_.moveFile(storage::child(tree_, record_.added[i]), record_.waitingPlace(i)))
      failLostFile(record_.folder);
  }
  publishInPlace(replacesAll_ ? Replaces([](const std::string& /*path*/) { return true; }) : replaces);
}

// It throws here for what could not be removed later, when the change counts already.
std::vector<std::string> StagedFiles::replacedFiles(const Replaces& replaces) const {
  const std::string& folder = record_.folder;
  std::set<std::string> outsideShortcuts;
  if (storage::isOneLake(folder)) {
    for (storage::ObjectInfo& file : store_.list(folder, {.recursive = true, .unfinished = true}))
      outsideShortcuts.insert(std::move(file.location));
  }
  std::vector<std::string> paths;
  for (const storage::ObjectInfo& file : store_.list(folder, {.recursive = true})) {
    std::string path = file.location.substr(storage::child(folder, "x").size() - 1);
    if (isWriteRecord(file.location) || (marksSuccess_ && path == kSuccessFile) || !replaces(path)) continue;
    if (storage::isLocal(folder)) store_.stat(file.location);  // a server may be barred from it
    if (storage::isOneLake(folder) && !outsideShortcuts.contains(file.location)) {
      fail(ErrorCode::kNotAllowed,
           "Cannot replace {}: it lies in a OneLake shortcut, so that would delete from its target. Use the "
           "target's own address",
           file.location);
    }
    paths.push_back(std::move(path));
  }
  return paths;
}

void StagedFiles::publishInPlace(const Replaces& replaces) {
  const std::string& folder = record_.folder;
  // A killed write in a subfolder would else add its files after those around them were replaced.
  completeWrites(store_, replaces ? store_.list(folder, {.recursive = true})
                                  : store_.list(folder, {.prefix = fmt::format("_{}", storage::kWriteMark)}));
  if (replaces) record_.removed = replacedFiles(replaces);
  record_.requireOwnPaths();
  if (record_.added.size() > 1 || !record_.removed.empty()) {
    record_.save(store_);
    try {
      record_.complete(store_);
    } catch (const Error& error) {
      leavesWaiting_ = true;
      tryToTidy([&] { leavesWaiting_ = store_.stat(record_.location()).has_value(); });
      if (!leavesWaiting_) throw;
      fail(ErrorCode::kCommitUnknown,
           "The write to {} is half done: {} The next read or write of that folder completes it or undoes it",
           folder, error.what());
    }
  } else if (record_.added.empty()) {
    store_.makeFolder(folder);
  } else if (!store_.moveFile(record_.waitingPlace(0), storage::child(folder, record_.added.front()))) {
    failLostFile(folder);
  }
  leavesWaiting_ = true;
  // The rows are in, and to report a failure now would have them written twice.
  if (marksSuccess_) tryToTidy([&] { store_.put(storage::child(folder, kSuccessFile), ""); });
  tryToTidy([&] { removeLeftovers(store_, folder, false); });
}

}  // namespace sandur::files
