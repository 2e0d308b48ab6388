#include "formats/iceberg/scan/delete_loader.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <unordered_map>

#include "base/error.h"
#include "formats/iceberg/scan/deletion_vector.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "formats/iceberg/scan/position_deletes.h"

namespace sandur::iceberg {
namespace {

// What one position delete file holds, by the present location of each data file.
struct PositionDeletes {
  std::mutex mutex;
  std::optional<std::unordered_map<std::string, Bitmap>> rows;
};

struct KeyHash {
  using is_transparent = void;
  size_t operator()(std::string_view key) const { return std::hash<std::string_view>()(key); }
};

// The keys of all the equality delete files on one set of columns, so that a row needs one lookup however
// many of the files apply to it. Files are numbered as they are read.
struct EqualityDeletes {
  std::shared_mutex mutex;
  std::unordered_map<std::string, uint32_t> numberOfFile;
  uint32_t nextNumber = 0;
  std::shared_ptr<std::pmr::memory_resource> memory;
  std::optional<std::pmr::unordered_multimap<std::pmr::string, uint32_t, KeyHash, std::equal_to<>>>
      filesOfKey;
};

void addFieldPath(std::vector<Field>& fields, const std::vector<const Field*>& path) {
  std::vector<Field>* level = &fields;
  for (const Field* step : path) {
    auto field = std::ranges::find(*level, step->id, &Field::id);
    if (field == level->end()) {
      // A dropped field and a later one may share a name.
      const bool taken = findField(*level, step->name) != nullptr;
      field = level->insert(level->end(), *step);
      if (taken) field->name += fmt::format("_{}", step->id);
      field->type.fields.clear();
      if (field->type.isNested() && !step->initialDefault.isNull())
        field->initialDefault = Value::ofItems({});
    }
    level = &field->type.fields;
  }
}

// A struct's default holds one value for each of the fields that are left of it.
void completeStructDefaults(std::vector<Field>& fields) {
  for (Field& field : fields) {
    completeStructDefaults(field.type.fields);
    if (!field.type.isNested() || field.initialDefault.isNull()) continue;
    Value::Items items;
    for (const Field& inner : field.type.fields) items.push_back(inner.initialDefault);
    field.initialDefault = Value::ofItems(std::move(items));
  }
}

// Just these fields, each with its newest type, whether or not the table still has it.
Schema keySchemaOf(const Table& table, const std::vector<int>& fieldIds, const DataFile& deletes) {
  Schema keys;
  for (const int id : fieldIds) {
    const Schema* holder = table.metadata->schemaWith(id);
    const auto path = holder == nullptr ? std::vector<const Field*>() : holder->pathTo(id);
    const auto isStruct = [](const Field* field) { return field->type.is(TypeKind::kStruct); };
    if (path.empty() || path.back()->type.isNested() ||
        !std::all_of(path.begin(), path.end() - 1, isStruct)) {
      fail(ErrorCode::kCorrupt,
           "The equality deletes in {} are on field {}, which is no primitive column of the table.",
           table.resolvePath(deletes.path), id);
    }
    addFieldPath(keys.fields, path);
  }
  completeStructDefaults(keys.fields);
  return keys;
}

}  // namespace

struct DeleteLoader::State {
  Table table;
  std::shared_ptr<ParquetIo> reader;
  std::mutex mutex;  // guards the two maps, whose elements stay where they are
  std::map<std::string, PositionDeletes> positions;
  std::map<std::vector<int>, EqualityDeletes> equalities;

  template <typename Map>
  typename Map::mapped_type& slot(Map& map, const typename Map::key_type& key) {
    const std::scoped_lock lock(mutex);
    return map[key];
  }

  ParquetIo& parquet() const {
    if (!reader) fail(ErrorCode::kInternal, "A scan of {} has no reader for delete files.", table.folder);
    return *reader;
  }

  void addPositions(const ManifestEntry& deletes, const std::string& dataPath, Bitmap& rows) {
    const std::string path = scanFileOf(table, {}, deletes).path;
    PositionDeletes& file = slot(positions, path);
    const std::scoped_lock lock(file.mutex);
    if (!file.rows) {
      std::unordered_map<std::string, Bitmap> byDataFile;
      for (const auto& [written, some] : readPositionDeletes(parquet(), path))
        byDataFile[table.resolvePath(written)] |= some;
      file.rows = std::move(byDataFile);
    }
    if (const auto found = file.rows->find(dataPath); found != file.rows->end()) rows |= found->second;
  }

  void addEqualRows(const std::vector<int>& fieldIds, const std::vector<const ManifestEntry*>& files,
                    const ManifestEntry& data, Bitmap& rows) {
    const Schema schema = keySchemaOf(table, fieldIds, files.front()->file);
    const ColumnMatching matching{.mapping = table.metadata->nameMapping()};
    const auto readKeys = [&](const ManifestEntry& entry,
                              const std::function<void(int64_t, std::string_view)>& visit) {
      const std::vector<ScanFile> one = {scanFileOf(table, schema, entry)};
      parquet().readKeys(std::make_shared<FileListScan>(one[0].path, schema, matching, one), fieldIds, visit);
    };

    EqualityDeletes& all = slot(equalities, fieldIds);
    const auto isLoaded = [&](const ManifestEntry* file) {
      return all.numberOfFile.contains(file->file.path);
    };
    std::shared_lock reading(all.mutex);
    if (!std::ranges::all_of(files, isLoaded)) {
      reading.unlock();
      std::unique_lock writing(all.mutex);
      if (!all.memory) {
        all.memory = parquet().memory();
        all.filesOfKey.emplace(all.memory.get());
      }
      for (const ManifestEntry* file : files) {
        if (isLoaded(file)) continue;
        const uint32_t number = all.nextNumber++;
        readKeys(*file, [&](int64_t, std::string_view key) { all.filesOfKey->emplace(key, number); });
        all.numberOfFile[file->file.path] = number;
      }
      writing.unlock();
      reading.lock();
    }

    std::vector<bool> applies(all.nextNumber);
    for (const ManifestEntry* file : files) applies[all.numberOfFile.at(file->file.path)] = true;
    readKeys(data, [&](int64_t position, std::string_view key) {
      const auto [first, last] = all.filesOfKey->equal_range(key);
      if (std::any_of(first, last, [&](const auto& hit) { return applies[hit.second]; })) {
        rows.add(static_cast<uint64_t>(position));
      }
    });
  }
};

DeleteLoader::DeleteLoader(Table table, std::shared_ptr<ParquetIo> parquet)
    : state_(new State{.table = std::move(table), .reader = std::move(parquet)}) {}

DeleteLoader::~DeleteLoader() = default;

Bitmap DeleteLoader::deletedByPosition(const ScanTask& task) {
  const std::string dataPath = state_->table.resolvePath(task.data.file.path);
  Bitmap rows;
  for (const DeleteFile& deletes : task.deletes) {
    if (deletes->file.isDeletionVector()) {
      rows |= readDeletionVector(state_->table, deletes->file);
    } else if (deletes->file.content == FileContent::kPositionDeletes) {
      state_->addPositions(*deletes, dataPath, rows);
    }
  }
  return rows;
}

Bitmap DeleteLoader::deletedRows(const ScanTask& task) {
  Bitmap rows = deletedByPosition(task);
  std::map<std::vector<int>, std::vector<const ManifestEntry*>> byColumns;
  for (const DeleteFile& deletes : task.deletes) {
    if (deletes->file.content != FileContent::kEqualityDeletes) continue;
    const std::set<int> ids(deletes->file.equalityIds.begin(), deletes->file.equalityIds.end());
    byColumns[{ids.begin(), ids.end()}].push_back(deletes.get());
  }
  for (const auto& [fieldIds, files] : byColumns) state_->addEqualRows(fieldIds, files, task.data, rows);
  return rows;
}

}  // namespace sandur::iceberg
