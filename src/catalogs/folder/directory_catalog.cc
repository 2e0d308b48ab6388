#include "catalogs/folder/directory_catalog.h"

#include <algorithm>
#include <list>
#include <mutex>

#include "base/error.h"
#include "base/letter_case.h"
#include "base/parallel.h"
#include "catalogs/folder/dropped_tables.h"
#include "formats/iceberg/catalog/directory_commit.h"
#include "formats/iceberg/catalog/table_folder.h"
#include "formats/iceberg/commit/transaction.h"
#include "storage/location.h"

namespace sandur::iceberg {
namespace {

// Hadoop's paths cannot hold a colon, and it reads a backslash as a slash on some systems.
bool isFolderName(std::string_view name) {
  constexpr size_t kMaxNameBytes = 200;
  const auto forbidden = [](unsigned char c) { return c < ' ' || c == '/' || c == '\\' || c == ':'; };
  return !name.empty() && name.size() <= kMaxNameBytes && name != "." && name != ".." &&
         name != catalogs::kDroppedFolder && std::ranges::none_of(name, forbidden);
}

Namespace levelsOf(const TableIdentifier& id) {
  Namespace levels = id.space;
  levels.push_back(id.name);
  return levels;
}

class DirectoryCatalog final : public Catalog {
 public:
  DirectoryCatalog(std::shared_ptr<storage::ObjectStore> store, const std::string& warehouse)
      : store_(std::move(store)), warehouse_(storage::normalize(warehouse)) {}

  const std::shared_ptr<storage::ObjectStore>& store() const override { return store_; }

  bool namespaceExists(const Namespace& space) override { return findNamespace(space).has_value(); }

  std::vector<Namespace> listNamespaces(const Namespace& given) override {
    const Namespace parent = requireNamespace(given);
    std::vector<Namespace> spaces;
    for (const std::string& name : childrenOf(parent, false)) spaces.push_back(levelsOf({parent, name}));
    return spaces;
  }

  std::vector<TableIdentifier> listTables(const Namespace& given) override {
    const Namespace space = requireNamespace(given);
    std::vector<TableIdentifier> tables;
    for (const std::string& name : childrenOf(space, true)) tables.push_back({space, name});
    return tables;
  }

  Properties namespaceProperties(const Namespace& space) override {
    return {{"location", storage::recordedForm(folderOf(requireNamespace(space)))}};
  }

  void createNamespace(const Namespace& given, const Properties& properties) override {
    for (const auto& [key, value] : properties) {
      if (key == "owner") continue;  // Spark always sends it
      fail(ErrorCode::kUnsupported,
           "A namespace of a directory catalog is only a folder, and cannot keep '{}'. Leave it out", key);
    }
    const Namespace space = asStored(given);
    const std::string folder = folderOf(space);
    requireOutsideTables(space);
    if (namespaceExists(space)) {
      fail(ErrorCode::kAlreadyExists, "SCHEMA_ALREADY_EXISTS"_class,
           "Namespace {} already exists. Use IF NOT EXISTS to allow that", join(space, "."));
    }
    store_->makeFolder(folder);
  }

  void dropNamespace(const Namespace& space) override {
    if (space.empty()) fail(ErrorCode::kInvalidArgument, "A catalog's root cannot be dropped");
    const std::string folder = folderOf(requireNamespace(space));
    const std::vector<storage::ObjectInfo> held = store_->list(folder);
    if (!held.empty()) {
      fail(ErrorCode::kAnalysis, "SCHEMA_NOT_EMPTY"_class,
           "Namespace {} is not empty: it holds {}. Drop what it holds first", join(space, "."),
           storage::nameOf(held.front().location));
    }
    store_->pruneFolder(folder);
  }

  std::optional<std::string> findFolder(const TableIdentifier& id) override {
    if (!canName(id)) return std::nullopt;
    if (open(id)->holdsTable()) return folderOf(levelsOf(id));
    const TableIdentifier stored = asStored(id);
    if (stored == id || !open(stored)->holdsTable()) return std::nullopt;
    return folderOf(levelsOf(stored));
  }

  std::optional<Table> findTable(const TableIdentifier& id) override {
    return canName(id) ? locate(id).second : std::nullopt;
  }

  std::string newTableLocation(const TableIdentifier& given) override {
    const TableIdentifier id = asStored(given);
    const std::string folder = folderOf(levelsOf(id));
    requireOutsideTables(id.space);
    if (open(id)->holdsTable()) {
      fail(ErrorCode::kAlreadyExists, "TABLE_OR_VIEW_ALREADY_EXISTS"_class,
           "Table {} already exists. Drop it, replace it or use another name", id.toString());
    }
    // Dropping the table, or cleaning its folder, would take these with it.
    for (const storage::ObjectInfo& entry : store_->list(folder)) {
      const std::string name = storage::nameOf(entry.location);
      const bool isLeftover = (name == "data" || name == "metadata") && !holdsAnyTable(entry.location);
      if (isLeftover || name.starts_with('.')) continue;
      fail(ErrorCode::kAnalysis, "Cannot create table {}: its folder {} already holds {}. Use another name",
           id.toString(), folder, name);
    }
    return storage::recordedForm(folder);
  }

  std::optional<std::string> dropTable(const TableIdentifier& id, bool purge) override {
    const std::optional<std::string> folder = findFolder(id);
    if (!folder) {
      fail(ErrorCode::kNotFound, "TABLE_OR_VIEW_NOT_FOUND"_class,
           "Table {} not found. SHOW TABLES lists those that exist", id.toString());
    }
    if (!purge) return catalogs::setAside(*store_, warehouse_, *folder);
    catalogs::purgeFolder(*store_, warehouse_, *folder);
    return std::nullopt;
  }

  CommitResult commit(const TableIdentifier& id, const std::vector<Requirement>& requirements,
                      const Updates& updates) override {
    const auto [folder, found] = locate(id);
    const Table* base = found ? &*found : nullptr;
    if (auto reason = unmetRequirement(base, requirements)) {
      return {CommitResult::Outcome::kConflict, {}, std::move(*reason)};
    }
    const auto creates = [](const Requirement& each) { return each.kind == Requirement::Kind::kCreate; };
    if (base != nullptr) {
      requireWritable(*base);
      if (updates.empty()) return {CommitResult::Outcome::kSuccess, *base, {}};
    } else if (std::ranges::none_of(requirements, creates)) {
      fail(ErrorCode::kNotFound, "TABLE_OR_VIEW_NOT_FOUND"_class, "Table {} not found", id.toString());
    }

    TableMetadata next;
    try {
      next = applyUpdates(base != nullptr ? base->metadata.get() : nullptr, updates);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kConflict) throw;
      return {CommitResult::Outcome::kConflict, {}, error.what()};
    }
    const bool sameLocation = base != nullptr && next.location == base->metadata->location;
    if (!sameLocation && storage::normalize(next.location) != folder->folder()) {
      fail(ErrorCode::kUnsupported, "In a directory catalog, table {} lives at {} and cannot be at {}",
           id.toString(), folder->folder(), next.location);
    }
    return commitVersion(store_, *folder, base, std::move(next));
  }

 private:
  static bool canName(const TableIdentifier& id) { return std::ranges::all_of(levelsOf(id), isFolderName); }

  std::string folderOf(const Namespace& levels) const {
    std::string folder = warehouse_;
    for (const std::string& level : levels) {
      if (!isFolderName(level)) {
        fail(ErrorCode::kInvalidArgument,
             "'{}' cannot name a namespace or a table. A name is a folder's: 1 to 200 bytes without "
             "'/', '\\', ':' or control characters, and not '.', '..' or '{}'",
             level, catalogs::kDroppedFolder);
      }
      folder = storage::child(folder, level);
    }
    return folder;
  }

  // With each level in the letter case of its folder, as far as there are any. It takes a listing for each.
  Namespace asStored(Namespace levels, bool endsInTable = false) {
    std::string folder = warehouse_;
    for (std::string& level : levels) {
      const bool isTable = endsInTable && &level == &levels.back();
      const std::string folded = foldCase(level);
      std::vector<std::string> names;
      for (const storage::ObjectInfo& entry : listIfAllowed(folder)) {
        std::string name = storage::nameOf(entry.location);
        if (!entry.isFolder || !isFolderName(name) || foldCase(name) != folded) continue;
        if (!isTable || TableFolder(store_, entry.location).holdsTable()) names.push_back(std::move(name));
      }
      const std::optional<std::string> match = matchName(level, names, folder);
      if (!match) break;
      level = *match;
      folder = storage::child(folder, level);
    }
    return levels;
  }

  TableIdentifier asStored(const TableIdentifier& id) {
    const Namespace levels = asStored(levelsOf(id), true);
    return {{levels.begin(), levels.end() - 1}, levels.back()};
  }

  // A user with rights to some tables alone has to spell them exactly.
  std::vector<storage::ObjectInfo> listIfAllowed(const std::string& folder) {
    try {
      return store_->list(folder);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotAllowed) throw;
      return {};
    }
  }

  // The folder that the table has or would get, and its newest version.
  std::pair<std::shared_ptr<TableFolder>, std::optional<Table>> locate(const TableIdentifier& id) {
    std::shared_ptr<TableFolder> folder = open(id);
    if (std::optional<Table> table = folder->load()) return {folder, std::move(table)};
    const TableIdentifier stored = asStored(id);
    if (stored == id) return {folder, std::nullopt};
    folder = open(stored);
    return {folder, folder->load()};
  }

  // The folders that were used last stay open, with their parsed metadata.
  std::shared_ptr<TableFolder> open(const TableIdentifier& id) {
    constexpr size_t kOpenFolders = 32;
    const std::string folder = folderOf(levelsOf(id));
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(recent_, folder, &TableFolder::folder);
    if (found != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, found);
    } else {
      recent_.push_front(std::make_shared<TableFolder>(store_, folder));
      if (recent_.size() > kOpenFolders) recent_.pop_back();
    }
    return recent_.front();
  }

  // Whether the folder, or one below it, is a table's.
  bool holdsAnyTable(const std::string& folder) {
    return std::ranges::any_of(store_->list(folder, {.recursive = true}), [&](const auto& file) {
      return isMetadataFileName(storage::nameOf(file.location)) && storage::parentOf(file.location) != folder;
    });
  }

  // The table that `levels` names or lies in.
  std::optional<std::string> enclosingTable(Namespace levels) {
    for (; !levels.empty(); levels.pop_back()) {
      if (TableFolder(store_, folderOf(levels)).holdsTable()) return join(levels, ".");
    }
    return std::nullopt;
  }

  void requireOutsideTables(const Namespace& space) {
    if (const auto table = enclosingTable(space)) {
      fail(ErrorCode::kAnalysis, "{} is a table, so it cannot be a namespace. Use another name", *table);
    }
  }

  // As it is stored.
  std::optional<Namespace> findNamespace(const Namespace& space) {
    if (space.empty()) return space;
    if (!std::ranges::all_of(space, isFolderName)) return std::nullopt;
    Namespace stored = space;
    if (!store_->folderExists(folderOf(space))) {
      stored = asStored(space);
      if (stored == space || !store_->folderExists(folderOf(stored))) return std::nullopt;
    }
    return enclosingTable(stored) ? std::nullopt : std::optional(stored);
  }

  Namespace requireNamespace(const Namespace& space) {
    if (std::optional<Namespace> stored = findNamespace(space)) return std::move(*stored);
    fail(ErrorCode::kNotFound, "SCHEMA_NOT_FOUND"_class,
         "Namespace {} not found. SHOW NAMESPACES lists those that exist", join(space, "."));
  }

  // The names of the namespace's tables, or else of its namespaces.
  std::vector<std::string> childrenOf(const Namespace& space, bool tables) {
    constexpr size_t kListingThreads = 8;
    std::vector<storage::ObjectInfo> entries = store_->list(folderOf(space));
    std::erase_if(entries, [](const auto& each) {
      return !each.isFolder || !isFolderName(storage::nameOf(each.location));
    });
    std::vector<std::string> names(entries.size());
    const auto classify = [&](size_t i) {
      const std::string& folder = entries[i].location;
      if (TableFolder(store_, folder).holdsTable() == tables) names[i] = storage::nameOf(folder);
    };
    parallelFor(entries.size(), classify, kListingThreads);
    std::erase(names, "");
    std::ranges::sort(names);
    return names;
  }

  std::shared_ptr<storage::ObjectStore> store_;
  std::string warehouse_;
  std::mutex mutex_;
  std::list<std::shared_ptr<TableFolder>> recent_;
};

}  // namespace

std::shared_ptr<Catalog> openDirectoryCatalog(std::shared_ptr<storage::ObjectStore> store,
                                              const std::string& warehouse) {
  return std::make_shared<DirectoryCatalog>(std::move(store), warehouse);
}

}  // namespace sandur::iceberg
