#include "shortcut/to_delta/translator.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "formats/iceberg/model/physical_names.h"
#include "formats/iceberg/scan/former_types.h"
#include "formats/iceberg/scan/iceberg_scan.h"
#include "shortcut/digest.h"
#include "shortcut/to_delta/stable_columns.h"
#include "shortcut/to_delta/statistics.h"
#include "storage/location.h"

namespace sandur::shortcut {
namespace {

// Object stores keep modification times to the second.
constexpr int64_t kClockSlackMillis = 2000;

bool storedAlike(const std::vector<Field>& a, const std::vector<Field>& b) {
  return std::ranges::equal(a, b, [](const Field& x, const Field& y) {
    return x.id == y.id && x.name == y.name && x.type.kind == y.type.kind &&
           (x.type.isNested() ? storedAlike(x.type.fields, y.type.fields) : x.type == y.type);
  });
}

bool hasRetypedColumn(const iceberg::TableMetadata& metadata, const Schema& schema) {
  const auto isRetyped = [&](const Field& former) {
    return canHaveStatistics(former) && std::ranges::any_of(schema.fields, [&](const Field& column) {
             return (column.id == former.id || equalsIgnoreCase(column.name, former.name)) &&
                    column.type != former.type && !widens(former.type, column.type);
           });
  };
  return std::ranges::any_of(
      metadata.schemas, [&](const Schema& other) { return std::ranges::any_of(other.fields, isRetyped); });
}

// An in-place log names the files outside the table by absolute paths, and those may move with the lakehouse.
std::string pathsDigestOf(const Source& source) {
  const iceberg::Table& table = source.table;
  const std::string mapping = propertyOr(table.metadata->properties, iceberg::kNameMappingProperty, "");
  const bool namesOutside =
      source.shortcut.record.options.layout == Layout::kInPlace && (!mapping.empty() || table.dataFolder());
  return digestOf(source.paths.uriOf(storage::child(table.folder, "data/file")) + mapping +
                  (namesOutside ? table.folder : ""));
}

// In the words of Delta's own writers.
std::string operationOf(const Step& step, bool first) {
  if (step.kind == Step::Kind::kMetadata) return "UPDATE SCHEMA";
  if (step.kind == Step::Kind::kRollback) return "RESTORE";
  if (step.snapshot == nullptr) return first ? "CREATE TABLE" : "REPLACE TABLE";
  if (!first && step.snapshot->operation() == "replace") return "OPTIMIZE";
  return !first && step.snapshot->operation() == "delete" ? "DELETE" : "WRITE";
}

}  // namespace

Translator::Translator(Source& source, std::optional<Cursor> head)
    : source_(source),
      metadata_(*source.table.metadata),
      pathsDigest_(pathsDigestOf(source)),
      head_(std::move(head)) {
  if (!head_ || head_->files == 0) shown_.emplace();
  if (head_ && source.shortcut.showsAnother(*head_, source.table)) startOver();
}

// Only the protocol stays, which cannot be lowered. The new table's field ids mean something else.
void Translator::startOver() {
  shown();
  formerTable_ = std::exchange(*shown_, {});
  head_ = Cursor{.version = head_->version,
                 .timestampMillis = head_->timestampMillis,
                 .translation = {.schemaId = -1,
                                 .mapping = head_->translation.mapping,
                                 .features = head_->translation.features},
                 .pathsDigest = pathsDigest_,
                 .successor = metadata_.uuid,
                 .successorSince = head_->version + 1};
}

void Translator::removeFormerTable(Draft& draft) const {
  delta::Commit& commit = draft.commit;
  std::unordered_map<std::string_view, const delta::AddFile*> added;
  for (delta::AddFile& add : commit.adds) {
    add.dataChange = true;
    added.emplace(add.path, &add);
  }
  for (const auto& [key, file] : *formerTable_) {
    // Both tables may have imported it.
    const auto again = added.find(file.add.path);
    if (again != added.end() && again->second->deletionVector == file.add.deletionVector) continue;
    commit.removes.push_back(delta::RemoveFile::of(file.add, draft.cursor.timestampMillis, true));
  }
  draft.needsCheckpoint = true;
}

Draft Translator::translate(const Step& step) {
  const Schema& schema = *metadata_.findSchema(step.position.schemaId);
  SnapshotFiles& files = draftFiles_.emplace(iceberg::withFormerTypes(source_.table, schema), step.snapshot);

  Draft draft{.cursor = head_.value_or(Cursor{.version = -1})};
  Cursor& cursor = draft.cursor;
  ++cursor.version;
  cursor.timestampMillis = std::max(step.timestampMillis, cursor.timestampMillis + 1);
  cursor.position = step.position;
  cursor.pathsDigest = pathsDigest_;
  cursor.translation = translationFor(schema, files);
  draft.needsCheckpoint =
      head_ && head_->translation.schemaId != schema.id && hasRetypedColumn(metadata_, schema);

  try {
    FileTranslator translator(source_, schema, columnsAreStable(cursor.translation, schema), draft);
    std::optional<FileChanges> changes;
    if (!mustRestate(cursor.translation, schema)) changes = changesSinceHead(files, translator.metrics());
    if (!changes || !applyChanges(std::move(*changes), translator, draft)) restate(files, translator, draft);
    if (translator.finish()) cursor.translation.features.emplace(kDeletionVectorsFeature);
    describe(step, schema, draft);
  } catch (const Error&) {
    discard(draft);
    throw;
  }
  return draft;
}

void Translator::advance(Draft draft) {
  head_ = std::move(draft.cursor);
  formerTable_.reset();
  headFiles_ = std::exchange(draftFiles_, std::nullopt);
  if (!shown_) return;
  for (const std::string& key : draft.removedKeys) shown_->erase(key);
  for (delta::AddFile& add : draft.commit.adds) {
    std::string key = keyOf(add);
    shown_->insert_or_assign(std::move(key), ShownFile(std::move(add)));
  }
}

void Translator::discard(const Draft& draft) const noexcept {
  try {
    for (const std::string& location : draft.written) source_.services.store->remove(location);
  } catch (const Error&) {
    return;  // The next sweep removes them.
  }
}

SchemaTranslation Translator::translationFor(const Schema& schema, const SnapshotFiles& files) const {
  std::map<int, std::string> observed;
  if (!head_ || head_->translation.schemaId != schema.id) {
    if (const std::optional<iceberg::ManifestEntry> newest = files.sample(true)) {
      bool mapped = false;
      iceberg::forEachNamedField(
          source_.readFooter(iceberg::scanFileOf(source_.table, {}, *newest).path, mapped).columns,
          [&](int /*parentId*/, const Field& field) { observed[field.id] = field.name; });
    }
  }
  SchemaTranslation translation = translateSchema(metadata_, schema, source_.shortcut.record.options,
                                                  head_ ? &head_->translation : nullptr, observed);

  // The list of statistics columns may grow only while no file has to be given more.
  if (head_ && head_->files > 0) return translation;
  const std::optional<iceberg::ManifestEntry> oldest = files.sample(false);
  const delta::StatsOf statsOf = [&](const Field& column) { return oldest->file.statsOf(column); };
  translation.statsIds = chooseStatsColumns(metadata_, schema, oldest ? statsOf : delta::StatsOf());
  return translation;
}

bool Translator::columnsAreStable(const SchemaTranslation& translation, const Schema& schema) {
  if (!stable_ || stable_->first != translation)
    stable_ = {translation, hasStableColumns(metadata_, translation, schema)};
  return stable_->second;
}

// Whether the files that stay must be looked at again.
bool Translator::mustRestate(const SchemaTranslation& translation, const Schema& schema) {
  if (!head_ || head_->files == 0 || head_->listsFileTwice || isOutdated()) return true;
  if (head_->translation.schemaId == schema.id) return false;
  const Schema* before = metadata_.findSchema(head_->translation.schemaId);
  if (before == nullptr) return true;
  if (storedAlike(storedColumns(head_->translation, *before), storedColumns(translation, schema)))
    return false;
  return head_->derivedFiles > 0 || head_->readsAllFooters || !columnsAreStable(translation, schema);
}

// Empty when the head's snapshot has expired, or either can no longer be read.
std::optional<FileChanges> Translator::changesSinceHead(SnapshotFiles& files,
                                                        const iceberg::MetricsChoice& metrics) {
  try {
    if (!headFiles_) {
      const iceberg::Snapshot* snapshot = metadata_.findSnapshot(head_->position.snapshotId.value_or(-1));
      if (snapshot == nullptr) return std::nullopt;
      headFiles_.emplace(source_.table, snapshot);
    }
    return files.changesSince(*headFiles_, metrics);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCorrupt) throw;
    return std::nullopt;
  }
}

// Does nothing and returns false when a path turns up twice, which only a look at all files can sort out.
bool Translator::applyChanges(FileChanges changes, FileTranslator& translator, Draft& draft) {
  std::vector<Candidate> added = translator.locate(changes.added);
  std::vector<Candidate> redeleted = translator.locate(changes.redeleted);
  std::vector<std::string> removed;
  for (const std::string& location : changes.removed) removed.push_back(source_.paths.uriOf(location));

  // Only a file that is imported, or older than the head, can be in the table already.
  const int64_t slack = storage::isLocal(source_.table.folder) ? 0 : kClockSlackMillis;
  const bool mayRepeat = std::ranges::any_of(added, [&](const Candidate& file) {
    return !source_.matching.mapping.empty() || file.found.modifiedMillis + slack <= head_->timestampMillis;
  });
  // The key of a file outside the table may have changed with a move of the lakehouse.
  const bool removesOutside = std::ranges::any_of(changes.removed, [&](const std::string& location) {
    return !storage::isWithin(source_.table.folder, location) &&
           !storage::isWithin(source_.shortcut.folder, location);
  });
  if (mayRepeat || removesOutside || !redeleted.empty() || (!removed.empty() && head_->derivedFiles > 0))
    shown();

  std::unordered_set<std::string_view> keys;
  const auto isAsExpected = [&](const std::string& key, bool present) {
    return keys.insert(key).second && (!shown_ || shown_->contains(key) == present);
  };
  if (!std::ranges::all_of(added, [&](const Candidate& file) { return isAsExpected(file.key, false); }) ||
      !std::ranges::all_of(redeleted, [&](const Candidate& file) { return isAsExpected(file.key, true); }) ||
      !std::ranges::all_of(removed, [&](const std::string& key) { return isAsExpected(key, true); })) {
    return false;
  }

  for (const std::string& key : removed) remove(key, draft);
  show(redeleted, translator, draft);
  show(added, translator, draft);
  return true;
}

void Translator::restate(SnapshotFiles& files, FileTranslator& translator, Draft& draft) {
  const ShownFiles& before = shown();
  std::unordered_set<std::string> keys;
  draft.cursor.listsFileTwice = false;
  files.forEachBatch(translator.metrics(), [&](std::vector<iceberg::ScanTask>& tasks) {
    source_.services.checkInterrupt();
    std::vector<Candidate> batch = translator.locate(tasks);
    for (Candidate& file : batch) {
      const size_t uriSize = file.key.size();
      for (int occurrence = 2; !keys.insert(file.key).second; ++occurrence) {
        file.key = fmt::format("{}#{}", file.key.substr(0, uriSize), occurrence);
        file.repeated = draft.cursor.listsFileTwice = true;
      }
    }
    show(batch, translator, draft);
  });
  for (const auto& [key, file] : before) {
    if (!keys.contains(key)) remove(key, draft);
  }
}

void Translator::show(std::vector<Candidate>& files, FileTranslator& translator, Draft& draft) {
  for (Candidate& file : files) {
    if (shown_ && shown_->contains(file.key)) file.before = &shown_->at(file.key).add;
  }
  std::vector<delta::AddFile> adds = translator.translate(files);
  for (size_t i = 0; i < adds.size(); ++i) {
    delta::AddFile& add = adds[i];
    const delta::AddFile* before = files[i].before;
    if (before == nullptr) {
      ++draft.cursor.files;
    } else if (before->path != add.path || before->deletionVector != add.deletionVector) {
      draft.commit.removes.push_back(
          delta::RemoveFile::of(*before, draft.cursor.timestampMillis, add.dataChange));
    } else if (before->size == add.size && before->tags == add.tags &&
               shown_->at(files[i].key).statsHash == std::hash<std::string>()(add.stats)) {
      continue;
    } else {
      add.dataChange = false;
    }
    draft.cursor.derivedFiles += (isDerived(add) ? 1 : 0) - (before != nullptr && isDerived(*before) ? 1 : 0);
    draft.commit.adds.push_back(std::move(add));
  }
}

void Translator::remove(const std::string& key, Draft& draft) const {
  --draft.cursor.files;
  draft.removedKeys.push_back(key);
  if (!shown_) {
    draft.commit.removes.push_back({.path = key, .deletionTimestamp = draft.cursor.timestampMillis});
    return;
  }
  const delta::AddFile& add = shown_->at(key).add;
  if (isDerived(add)) --draft.cursor.derivedFiles;
  draft.commit.removes.push_back(delta::RemoveFile::of(add, draft.cursor.timestampMillis, true));
}

// Fills in the actions that are not about files.
void Translator::describe(const Step& step, const Schema& schema, Draft& draft) const {
  delta::Commit& commit = draft.commit;
  const Record& record = source_.shortcut.record;
  const SchemaTranslation& translation = draft.cursor.translation;
  if (!head_ || head_->translation.features != translation.features)
    commit.protocol = protocolOf(translation, record.options);
  if (!head_ || head_->translation != translation) {
    commit.metadata = metadataOf(translation, record.options, metadata_, schema);
    commit.metadata->id = record.id;
    commit.metadata->createdTime = record.createdMillis;
  }

  // Streaming readers must not see the same rows twice.
  const bool compaction = head_ && step.snapshot != nullptr && step.snapshot->operation() == "replace" &&
                          step.snapshot->parentId == head_->position.snapshotId;
  if (compaction || (head_ && step.position.snapshotId == head_->position.snapshotId)) {
    for (delta::AddFile& add : commit.adds) add.dataChange = false;
    for (delta::RemoveFile& removal : commit.removes) removal.dataChange = false;
  }

  if (formerTable_) removeFormerTable(draft);

  delta::CommitInfo& info = commit.info.emplace();
  info.operation = formerTable_ ? "REPLACE TABLE" : operationOf(step, !head_);
  info.isBlindAppend = info.operation == "WRITE" && commit.removes.empty();
  if (info.operation == "WRITE")
    info.operationParameters["mode"] = commit.removes.empty() ? "Append" : "Overwrite";
  if (head_) info.readVersion = head_->version;
  info.operationMetrics["numAddedFiles"] = std::to_string(commit.adds.size());
  info.operationMetrics["numRemovedFiles"] = std::to_string(commit.removes.size());
  info.extra["engineInfo"] = "Sandur";
  writeCursor(draft.cursor, info);
}

const ShownFiles& Translator::shown() {
  if (shown_) return *shown_;
  const delta::Snapshot snapshot = source_.shortcut.log(source_.services).snapshot(head_->version);
  ShownFiles& files = shown_.emplace(snapshot.files().size());
  for (const delta::AddFile& add : snapshot.files()) files.emplace(keyOf(add), ShownFile(add));
  return files;
}

}  // namespace sandur::shortcut
