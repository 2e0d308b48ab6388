#include "session/files/write_guard.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/letter_case.h"
#include "session/names/catalogs.h"
#include "storage/location.h"

namespace sandur::session {
namespace {

constexpr std::string_view kIcebergMetadataMark = ".metadata.json";

std::string throughLinks(const std::string& location) {
  std::error_code error;
  const std::string real =
      storage::isLocal(location) ? std::filesystem::weakly_canonical(location, error).string() : location;
  return error ? location : storage::normalize(real);
}

// Some disks take names in any letter case.
bool liesWithin(const std::string& folder, const std::string& location) {
  return storage::isWithin(foldCase(folder), foldCase(location));
}

class FolderGuard {
 public:
  FolderGuard(SessionState& session, const std::string& folder, bool overwrites, bool ofTable)
      : session_(session),
        store_(*session.store),
        folder_(throughLinks(folder)),
        root_(session.paths.lakehouseHolding(folder_)),
        overwrites_(overwrites),
        ofTable_(ofTable) {}

  // Why the folder is ruled out, or the empty string.
  std::string obstacle() const {
    for (const auto find : {&FolderGuard::inLakehouses, &FolderGuard::inWarehouses, &FolderGuard::inTable,
                            &FolderGuard::amongContents, &FolderGuard::amongRecordedTables}) {
      if (std::string found = (this->*find)(); !found.empty()) return found;
    }
    return "";
  }

 private:
  bool wouldTake(const std::string& location) const {
    return overwrites_ && (liesWithin(folder_, location) || liesWithin(folder_, throughLinks(location)));
  }

  // Those that the session knows, and any other that the path shows to be one.
  std::vector<std::string> lakehouses() const {
    std::vector<std::string> roots{session_.root};
    for (const AttachedLakehouse& each : session_.paths.attached()) roots.push_back(each.root);
    for (const std::string& mapped : session_.paths.folders()) {
      if (!liesWithin(mapped, folder_) && !wouldTake(mapped)) continue;
      if (store_.folderExists(storage::child(mapped, "Files")) ||
          store_.folderExists(storage::child(mapped, "Tables")))
        roots.push_back(mapped);
    }
    for (std::string above = folder_; above != storage::parentOf(above); above = storage::parentOf(above)) {
      const bool isItem = storage::isOneLake(above) && std::ranges::count(above, '/') == 3;
      if (isItem || toLower(above).ends_with(".lakehouse")) roots.push_back(above);
    }
    return roots;
  }

  std::string inLakehouses() const {
    if (overwrites_ && folder_ == storage::parentOf(folder_)) return "is the top of its store";
    for (const std::string& root : lakehouses()) {
      if (wouldTake(root)) return fmt::format("is or holds the lakehouse {}", root);
      for (const char* name : {"Files", "Tables", "Tables/dbo"}) {
        if (wouldTake(storage::child(root, name))) return fmt::format("is the lakehouse's {}", name);
      }
      for (const char* name :
           {"_clones", "_functions", "_sandur.json", "_schemas", "_shortcuts", "_tables", "_views"}) {
        if (liesWithin(throughLinks(storage::child(root, fmt::format("Files/{}", name))), folder_))
          return "is for Sandur's own records";
      }
    }
    return "";
  }

  std::string inWarehouses() const {
    for (const std::string& catalog : session_.catalogs().names()) {
      std::string warehouse;
      try {
        warehouse = session_.catalogs().warehouseOf(catalog);
      } catch (const Error&) {
        continue;  // it has no folder
      }
      if (wouldTake(warehouse)) return fmt::format("is or holds the warehouse of the catalog {}", catalog);
    }
    return "";
  }

  bool isTableAt(const std::string& folder) const {
    const auto isMetadata = [](const storage::ObjectInfo& file) {
      return storage::nameOf(file.location).find(kIcebergMetadataMark) != std::string::npos;
    };
    return store_.folderExists(storage::child(folder, "_delta_log")) ||
           std::ranges::any_of(store_.list(storage::child(folder, "metadata")), isMetadata);
  }

  std::string inTable() const {
    for (std::string above = folder_; above != storage::parentOf(above); above = storage::parentOf(above)) {
      // A table that was saved to the lakehouse's own folder does not own all below it.
      if (above != folder_ && (above == root_ || above == storage::child(root_, "Files"))) break;
      try {
        if (storage::nameOf(above) == "_delta_log") return "would be taken for a table's log";
        if (isTableAt(above)) return fmt::format("belongs to the table at {}", above);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kNotAllowed) throw;
        break;
      }
    }
    return "";
  }

  std::string amongContents() const {
    if (!overwrites_) return "";
    const std::string tables = storage::child(root_, "Tables");
    for (const storage::ObjectInfo& file : store_.list(folder_, {.recursive = true})) {
      const std::string way = file.location.substr(storage::child(folder_, "x").size() - 1);
      const std::vector<std::string> parts = split(way, '/');
      if (parts.back() == "_sandur.json") return fmt::format("holds a lakehouse's {}", way);
      // An Iceberg table on OneLake has only its data in Tables/.
      const std::string parent = storage::parentOf(file.location);
      if (std::ranges::count(parts, "_delta_log") > 0 ||
          (storage::nameOf(parent) == "metadata" &&
           parts.back().find(kIcebergMetadataMark) != std::string::npos) ||
          (liesWithin(tables, folder_) && !ofTable_ &&
           file.location.find("/data/", tables.size()) != std::string::npos &&
           !parts.back().starts_with("part-") && parts.back().ends_with(".parquet"))) {
        return fmt::format("holds {}, which is a table's", way);
      }
    }
    return "";
  }

  // The files of an external table are its user's to replace, at its own location.
  std::string amongRecordedTables() const {
    if (!overwrites_) return "";
    for (const auto& [name, location] : session_.catalogs().externalTables(root_)) {
      if (!wouldTake(location)) continue;
      const bool isOwn = liesWithin(throughLinks(location), folder_);
      if (isOwn ? !ofTable_ && liesWithin(storage::child(root_, "Tables"), location)
                : store_.folderExists(location))
        return fmt::format("is or holds the folder of the table {}", name);
    }
    return "";
  }

  SessionState& session_;
  storage::ObjectStore& store_;
  std::string folder_;
  std::string root_;  // of the lakehouse that it lies in, or else the session's
  bool overwrites_;
  bool ofTable_;
};

}  // namespace

void requireWritableFolder(SessionState& session, const std::string& folder, bool overwrites, bool ofTable) {
  session.store->folderExists(folder);  // throws for one that the session may not reach
  const std::string obstacle = FolderGuard(session, folder, overwrites, ofTable).obstacle();
  if (obstacle.empty()) return;
  fail(ErrorCode::kAnalysis, "Cannot {} {}: it {}. Give the files a folder of their own",
       overwrites ? "overwrite" : "write plain files to", folder, obstacle);
}

}  // namespace sandur::session
