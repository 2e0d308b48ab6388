#include "iceberg/catalog/directory_catalog.h"

#include <algorithm>
#include <list>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/parallel.h"
#include "iceberg/catalog/directory_commit.h"
#include "iceberg/catalog/table_folder.h"
#include "iceberg/commit/transaction.h"
#include "storage/location.h"

namespace sandur::iceberg {
namespace {

// Hadoop's paths cannot hold a colon, and it reads a backslash as a slash on some systems.
bool isFolderName(std::string_view name) {
  constexpr size_t kMaxNameBytes = 200;
  const auto forbidden = [](unsigned char c) { return c < ' ' || c == '/' || c == '\\' || c == ':'; };
  return !name.empty() && name.size() <= kMaxNameBytes && name != "." && name != ".." &&
         name != kDroppedFolder && std::ranges::none_of(name, forbidden);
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

  bool namespaceExists(const Namespace& space) override {
    if (space.empty()) return true;
    return std::ranges::all_of(space, isFolderName) && store_->folderExists(folderOf(space)) &&
           !enclosingTable(space);
  }

  std::vector<Namespace> listNamespaces(const Namespace& parent) override {
    std::vector<Namespace> spaces;
    for (const std::string& name : childrenOf(parent, false)) spaces.push_back(levelsOf({parent, name}));
    return spaces;
  }

  std::vector<TableIdentifier> listTables(const Namespace& space) override {
    std::vector<TableIdentifier> tables;
    for (const std::string& name : childrenOf(space, true)) tables.push_back({space, name});
    return tables;
  }

  Properties namespaceProperties(const Namespace& space) override {
    requireNamespace(space);
    return {{"location", storage::recordedForm(folderOf(space))}};
  }

  void createNamespace(const Namespace& space, const Properties& properties) override {
    for (const auto& [key, value] : properties) {
      if (key == "owner") continue;  // Spark always sends it
      fail(ErrorCode::kUnsupported,
           "A namespace of a directory catalog is only a folder, and cannot keep '{}'. Leave it out", key);
    }
    const std::string folder = folderOf(space);
    requireOutsideTables(space);
    if (namespaceExists(space)) {
      fail(ErrorCode::kAlreadyExists, "Namespace {} already exists. Use IF NOT EXISTS to allow that",
           join(space, "."));
    }
    store_->makeFolder(folder);
  }

  void dropNamespace(const Namespace& space) override {
    if (space.empty()) fail(ErrorCode::kInvalidArgument, "A catalog's root cannot be dropped");
    requireNamespace(space);
    const std::string folder = folderOf(space);
    const std::vector<storage::ObjectInfo> held = store_->list(folder);
    if (!held.empty()) {
      fail(ErrorCode::kAnalysis, "Namespace {} is not empty: it holds {}. Drop what it holds first",
           join(space, "."), storage::nameOf(held.front().location));
    }
    store_->pruneFolder(folder);
  }

  bool tableExists(const TableIdentifier& id) override { return canName(id) && open(id)->holdsTable(); }

  std::optional<Table> findTable(const TableIdentifier& id) override {
    return canName(id) ? open(id)->load() : std::nullopt;
  }

  std::string newTableLocation(const TableIdentifier& id) override {
    const std::string folder = folderOf(levelsOf(id));
    requireOutsideTables(id.space);
    if (open(id)->holdsTable()) {
      fail(ErrorCode::kAlreadyExists, "Table {} already exists. Drop it, replace it or use another name",
           id.toString());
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
    if (!tableExists(id)) {
      fail(ErrorCode::kNotFound, "Table {} not found. SHOW TABLES lists those that exist", id.toString());
    }
    const std::string folder = folderOf(levelsOf(id));
    if (purge && !storage::isLocal(folder)) {
      store_->removeFolder(folder);
      return std::nullopt;
    }
    // Spark takes a folder with such a file for a table, and lists no tables at a catalog's root.
    const std::string dropped = storage::child(warehouse_, kDroppedFolder);
    store_->put(storage::child(dropped, "metadata/not-a-namespace.metadata.json"), "{}");
    std::string kept =
        storage::child(dropped, fmt::format("{}-{}-{}", id.name, nowMillis(), randomUuid().substr(0, 8)));
    store_->moveFolder(folder, kept);
    if (!purge) return kept;
    store_->removeFolder(kept);
    return std::nullopt;
  }

  CommitResult commit(const TableIdentifier& id, const std::vector<Requirement>& requirements,
                      const Updates& updates) override {
    const std::shared_ptr<TableFolder> folder = open(id);
    const std::optional<Table> found = folder->load();
    const Table* base = found ? &*found : nullptr;
    if (auto reason = unmetRequirement(base, requirements)) {
      return {CommitResult::Outcome::kConflict, {}, std::move(*reason)};
    }
    const auto creates = [](const Requirement& each) { return each.kind == Requirement::Kind::kCreate; };
    if (base != nullptr) {
      requireWritable(*base);
      if (updates.empty()) return {CommitResult::Outcome::kSuccess, *base, {}};
    } else if (std::ranges::none_of(requirements, creates)) {
      fail(ErrorCode::kNotFound, "Table {} not found", id.toString());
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
             level, kDroppedFolder);
      }
      folder = storage::child(folder, level);
    }
    return folder;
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

  void requireNamespace(const Namespace& space) {
    if (namespaceExists(space)) return;
    fail(ErrorCode::kNotFound, "Namespace {} not found. SHOW NAMESPACES lists those that exist",
         join(space, "."));
  }

  // The names of the namespace's tables, or else of its namespaces.
  std::vector<std::string> childrenOf(const Namespace& space, bool tables) {
    constexpr size_t kListingThreads = 8;
    requireNamespace(space);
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
