#include "formats/delta/checkpoint.h"

#include "base/error.h"
#include "formats/delta/log_listing.h"
#include "formats/delta/paths.h"
#include "storage/location.h"

namespace sandur::delta {
namespace {

std::vector<Field> checkpointColumns() {
  const Type text = Type::of(TypeKind::kString);
  const Type int32 = Type::of(TypeKind::kInt);
  const Type int64 = Type::of(TypeKind::kLong);
  const Type flag = Type::of(TypeKind::kBoolean);
  const Type texts = Type::listOf(text);
  const Type map = Type::mapOf(text, text);
  const auto record = [](std::initializer_list<std::pair<const char*, Type>> members) {
    std::vector<Field> fields;
    for (const auto& [name, type] : members) fields.push_back({.name = name, .type = type});
    return Type::structOf(std::move(fields));
  };

  const Type vector = record({{"storageType", text},
                              {"pathOrInlineDv", text},
                              {"offset", int32},
                              {"sizeInBytes", int32},
                              {"cardinality", int64}});
  const Type txn = record({{"appId", text}, {"version", int64}, {"lastUpdated", int64}});
  const Type add = record({{"path", text},
                           {"partitionValues", map},
                           {"size", int64},
                           {"modificationTime", int64},
                           {"dataChange", flag},
                           {"stats", text},
                           {"tags", map},
                           {"deletionVector", vector}});
  const Type remove = record({{"path", text},
                              {"deletionTimestamp", int64},
                              {"dataChange", flag},
                              {"extendedFileMetadata", flag},
                              {"partitionValues", map},
                              {"size", int64},
                              {"deletionVector", vector}});
  const Type metadata = record({{"id", text},
                                {"name", text},
                                {"description", text},
                                {"format", record({{"provider", text}, {"options", map}})},
                                {"schemaString", text},
                                {"partitionColumns", texts},
                                {"configuration", map},
                                {"createdTime", int64}});
  const Type protocol = record({{"minReaderVersion", int32},
                                {"minWriterVersion", int32},
                                {"readerFeatures", texts},
                                {"writerFeatures", texts}});
  return record(
             {{"txn", txn}, {"add", add}, {"remove", remove}, {"metaData", metadata}, {"protocol", protocol}})
      .fields;
}

Commit readCheckpointFile(storage::ObjectStore& store, CheckpointIo& io, const std::string& file) {
  try {
    if (file.ends_with(".json")) return parseCommit(store.get(file), file);
    Commit actions;
    io.readActions(file, [&](std::string_view json, std::string_view stats) {
      const size_t adds = actions.adds.size();
      parseAction(json, file, actions);
      if (actions.adds.size() > adds && !stats.empty()) actions.adds.back().stats = stats;
    });
    return actions;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    fail(ErrorCode::kCorrupt, "The Delta checkpoint file {} is missing. Restore it from a copy.", file);
  }
}

}  // namespace

Snapshot readCheckpoint(storage::ObjectStore& store, CheckpointIo& io, const std::string& folder,
                        std::vector<std::string> files, int64_t version) {
  Snapshot snapshot;
  const size_t ownFiles = files.size();
  for (size_t i = 0; i < files.size(); ++i) {
    Commit actions = readCheckpointFile(store, io, files[i]);
    if (i < ownFiles) {
      for (const std::string& uri : actions.sidecars) {
        files.push_back(resolvePath(storage::child(folder, "_sidecars"), uri));
      }
    }
    snapshot.apply(std::move(actions), version);
  }
  if (snapshot.protocol().minReaderVersion == 0 || snapshot.metadata() == Metadata{}) {
    fail(ErrorCode::kCorrupt,
         "The Delta checkpoint {} is damaged: it lacks the protocol or the metadata. Restore it from a copy.",
         files.front());
  }
  return snapshot;
}

void writeClassicCheckpoint(storage::ObjectStore& store, CheckpointIo& io, const std::string& folder,
                            const Snapshot& snapshot) {
  std::vector<std::string> actions = {formatAction(snapshot.protocol()), formatAction(snapshot.metadata())};
  for (auto [path, file] : snapshot.tombstones()) {
    file.dataChange = false;  // a checkpoint restates the table and changes nothing
    actions.push_back(formatAction(file));
  }

  io.writeActions(storage::child(folder, logFileName(snapshot.version(), ".checkpoint.parquet")),
                  checkpointColumns(), actions, snapshot.files());
  store.put(storage::child(folder, kLastCheckpointName),
            fmt::format(R"({{"version":{},"size":{},"numOfAddFiles":{}}})", snapshot.version(),
                        actions.size() + snapshot.files().size(), snapshot.files().size()));
}

}  // namespace sandur::delta
