#include "shortcut/tables_folder.h"

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/letter_case.h"
#include "base/parallel.h"
#include "storage/location.h"

namespace sandur::shortcut {
namespace {

constexpr size_t kMaxNameBytes = 200;
constexpr size_t kListingsInFlight = 8;

bool isFolderName(std::string_view name) {
  const auto isForbidden = [](unsigned char c) { return c < ' ' || c == '/' || c == '\\'; };
  return !name.empty() && !name.starts_with('.') && std::ranges::none_of(name, isForbidden);
}

}  // namespace

bool Place::isValid() const {
  return name().size() <= kMaxNameBytes && (schema.empty() || isFolderName(schema)) && isFolderName(table);
}

void requireFabricName(std::string_view name) {
  constexpr std::string_view kForbidden = "\"'#%+:?`";
  if (const size_t at = name.find_first_of(kForbidden); at != std::string_view::npos) {
    fail(ErrorCode::kInvalidArgument,
         "Fabric takes no {} in the name of a table or a schema, as {} has. Choose one without any of {}",
         name[at], name, kForbidden);
  }
}

TablesFolder::TablesFolder(std::shared_ptr<storage::ObjectStore> store, const std::string& root)
    : store_(std::move(store)), folder_(storage::child(root, "Tables")) {}

bool TablesFolder::hasSchemas() const {
  if (isSchema(std::string(kDefaultSchema))) return true;
  return storage::isOneLake(folder_) && std::ranges::none_of(namesIn(folder_), [&](const std::string& name) {
           return isDelta(storage::child(folder_, name));
         });
}

bool TablesFolder::isSchema(const std::string& name) const {
  if (!isFolderName(name)) return false;
  const std::string folder = folderOf({.table = name});
  return store_->folderExists(folder) && !isDelta(folder);
}

bool TablesFolder::isDelta(const std::string& folder) const {
  return store_->folderExists(storage::child(folder, "_delta_log"));
}

bool TablesFolder::holdsOnlyData(const std::string& folder) const {
  return namesIn(folder) == std::vector<std::string>{"data"};
}

std::string TablesFolder::folderOf(const Place& place) const {
  if (!place.isValid()) {
    fail(ErrorCode::kInvalidArgument,
         "'{}' cannot name a shortcut. A name is NAME or SCHEMA.NAME, of 1 to {} bytes, with no slash or "
         "control character, and no dot first.",
         place.name(), kMaxNameBytes);
  }
  std::string folder = folder_;
  for (const std::string& part : {place.schema, place.table}) {
    if (!part.empty())
      folder = storage::child(folder, matchName(part, namesIn(folder), folder).value_or(part));
  }
  return folder;
}

std::string TablesFolder::exactFolderOf(const Place& place) const {
  return storage::child(storage::child(folder_, place.schema), place.table);
}

std::optional<Place> TablesFolder::placeOf(const std::string& folder) const {
  if (folder == folder_ || !storage::isWithin(folder_, folder)) return std::nullopt;
  const std::vector<std::string> parts = split(folder.substr(folder_.size() + 1), '/');
  if (parts.size() > 2) return std::nullopt;
  return Place{parts.size() == 2 ? parts.front() : "", parts.back()};
}

std::optional<std::string> TablesFolder::homeOf(const iceberg::Table& table) const {
  const std::optional<std::string> data = table.dataFolder();
  if (!data || storage::nameOf(*data) != "data" || storage::isWithin(table.folder, *data))
    return std::nullopt;
  const std::optional<Place> place = placeOf(storage::parentOf(*data));
  if (!place || foldCase(place->table) != foldCase(storage::nameOf(table.folder))) return std::nullopt;
  return storage::parentOf(*data);
}

Folders TablesFolder::scan(const Test& test) const {
  Folders found;
  std::vector<Place> places;
  for (std::string& name : namesIn(folder_)) places.push_back({.table = std::move(name)});
  std::mutex mutex;
  while (!places.empty()) {
    std::vector<Place> below;
    const auto look = [&](size_t i) {
      const Place& place = places[i];
      const std::string folder = exactFolderOf(place);
      const bool passes = test(folder);
      std::vector<std::string> names;
      if (!passes && place.schema.empty() && !isDelta(folder)) names = namesIn(folder);
      const std::scoped_lock lock(mutex);
      if (passes) found.emplace(place.name(), folder);
      for (std::string& name : names) below.push_back({place.table, std::move(name)});
    };
    parallelFor(places.size(), look, storage::isLocal(folder_) ? 1 : kListingsInFlight);
    places = std::move(below);
  }
  return found;
}

std::vector<std::string> TablesFolder::namesIn(const std::string& folder) const {
  std::vector<std::string> names;
  for (const storage::ObjectInfo& entry : store_->list(folder)) {
    std::string name = storage::nameOf(entry.location);
    if (entry.isFolder && isFolderName(name)) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace sandur::shortcut
