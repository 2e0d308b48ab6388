#include "shortcut/directory.h"

#include <algorithm>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "shortcut/digest.h"
#include "storage/location.h"

namespace sandur::shortcut {
namespace {

constexpr size_t kKeySize = 16;
constexpr size_t kMaxNameBytes = 200;

bool isShortcutName(std::string_view name) {
  const auto isForbidden = [](unsigned char c) { return c < ' ' || c == '/' || c == '\\'; };
  return !name.empty() && name.size() <= kMaxNameBytes && !name.starts_with('.') &&
         std::ranges::none_of(name, isForbidden);
}

}  // namespace

Directory::Directory(std::shared_ptr<storage::ObjectStore> store, std::string root)
    : store_(std::move(store)),
      root_(std::move(root)),
      tables_(storage::child(root_, "Tables")),
      index_(storage::child(root_, "Files/_shortcuts")) {}

std::string Directory::folderInTables(std::string_view name) const {
  if (!isShortcutName(name)) {
    fail(ErrorCode::kInvalidArgument,
         "'{}' cannot name a shortcut. A name has 1 to {} bytes, no slash or control character, and no dot "
         "first.",
         name, kMaxNameBytes);
  }
  return storage::child(tables_, name);
}

std::string Directory::spelledFrom(const std::string& folder, const std::string& location) const {
  const bool together = storage::isWithin(folder, location) ||
                        (storage::isWithin(root_, folder) && storage::isWithin(root_, location));
  if (!together) return location;
  std::string relative = ".";
  std::string common = folder;
  for (; !storage::isWithin(common, location); common = storage::parentOf(common)) {
    relative = relative == "." ? ".." : relative + "/..";
  }
  const std::string_view rest = std::string_view(location).substr(common.size());
  return storage::child(relative, rest.substr(rest.starts_with('/') ? 1 : 0));
}

Directory::Folders Directory::all() const {
  Folders folders;
  for (const storage::ObjectInfo& folder : store_->list(tables_)) {
    if (folder.isFolder && holdsRecord(folder.location))
      folders[storage::nameOf(folder.location)] = folder.location;
  }
  for (const Entry& entry : entries()) {
    if (entry.file.size == 0 || folders.contains(entry.name)) continue;
    if (std::string folder = folderOf(entry); holdsRecord(folder)) folders[entry.name] = std::move(folder);
  }
  return folders;
}

Directory::Folders Directory::indexedFor(const iceberg::Table& table) const {
  // The place finds the shortcuts of a table that was recreated, and the UUID those that spell it otherwise.
  const std::string sourceKey = sourceKeyOf(table.folder);
  const std::string uuidKey = digestOf(table.metadata->uuid);
  Folders folders;
  bool inPlace = false;
  for (const Entry& entry : entries()) {
    if (entry.sourceKey != sourceKey && entry.uuidKey != uuidKey) continue;
    inPlace = (folders[entry.name] = folderOf(entry)) == table.folder || inPlace;
  }
  // Another lakehouse may have made one in place.
  if (!inPlace && holdsRecord(table.folder)) folders[table.folder] = table.folder;
  return folders;
}

std::optional<std::string> Directory::find(std::string_view name) const {
  if (!isShortcutName(name)) return std::nullopt;
  if (std::string folder = folderInTables(name); holdsRecord(folder)) return folder;
  for (const Entry& entry : entries()) {
    if (entry.name != name) continue;
    if (std::string folder = folderOf(entry); holdsRecord(folder)) return folder;
  }
  return std::nullopt;
}

std::string Directory::require(std::string_view name) const {
  if (std::optional<std::string> folder = find(name)) return std::move(*folder);
  std::vector<std::string> known;
  for (const auto& shortcut : all()) known.push_back(shortcut.first);
  fail(ErrorCode::kNotFound,
       "There is no shortcut named {} in {}{}. `sandur shortcut list` shows those that exist.", name, root_,
       didYouMean(name, known));
}

Shortcut Directory::open(std::string_view name, const std::string& folder) const {
  std::optional<Record> record = readRecord(*store_, folder);
  if (!record)
    fail(ErrorCode::kNotFound, "Shortcut {} is gone: there is no {}.", name, recordLocation(folder));
  return {std::string(name), folder, std::move(*record)};
}

void Directory::enter(const Shortcut& shortcut) const {
  const std::string location =
      storage::child(index_, fmt::format("{}-{}-{}", sourceKeyOf(shortcut.source()),
                                         digestOf(shortcut.record.tableUuid), shortcut.name));
  // An empty entry stands for the usual folder, which saves reading it.
  const std::string contents =
      shortcut.folder == storage::child(tables_, shortcut.name) ? "" : spelledFrom(root_, shortcut.folder);
  bool present = false;
  for (const Entry& entry : entries()) {
    if (entry.name != shortcut.name) continue;
    if (entry.file.location != location) store_->remove(entry.file.location);
    present = present || (entry.file.location == location && entry.file.size == std::ssize(contents));
  }
  if (!present) store_->put(location, contents);
}

void Directory::forget(std::string_view name) const {
  for (const Entry& entry : entries()) {
    if (entry.name == name) store_->remove(entry.file.location);
  }
}

std::vector<Directory::Entry> Directory::entries() const {
  std::vector<Entry> found;
  for (storage::ObjectInfo& file : store_->list(index_)) {
    const std::string name = storage::nameOf(file.location);
    constexpr size_t kNameStart = 2 * (kKeySize + 1);
    if (file.isFolder || name.starts_with('.') || name.size() <= kNameStart) continue;
    if (!isShortcutName(name.substr(kNameStart))) continue;
    found.push_back({std::move(file), name.substr(0, kKeySize), name.substr(kKeySize + 1, kKeySize),
                     name.substr(kNameStart)});
  }
  return found;
}

std::string Directory::folderOf(const Entry& entry) const {
  if (entry.file.size == 0) return folderInTables(entry.name);
  return storage::resolve(root_, store_->get(entry.file.location));
}

std::string Directory::sourceKeyOf(const std::string& location) const {
  return digestOf(spelledFrom(root_, location));
}

bool Directory::holdsRecord(const std::string& folder) const {
  return store_->stat(recordLocation(folder)).has_value();
}

}  // namespace sandur::shortcut
