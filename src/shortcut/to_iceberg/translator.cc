#include "shortcut/to_iceberg/translator.h"

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "formats/delta/paths.h"
#include "formats/iceberg/model/metadata_json.h"
#include "shortcut/digest.h"
#include "shortcut/to_iceberg/file_change.h"

namespace sandur::shortcut::to_iceberg {
namespace {

// Whether the fault lies in one version, so that a later one may be free of it.
bool isFaultOfVersion(const Error& error) {
  return error.code() == ErrorCode::kUnsupported || error.code() == ErrorCode::kCorrupt ||
         error.code() == ErrorCode::kNotFound || error.code() == ErrorCode::kBadValue;
}

// The same in every sync, and another for a table that takes the source's place.
int64_t snapshotIdFor(const delta::Metadata& metadata, int64_t version) {
  const uint64_t digest = std::stoull(digestOf(fmt::format("{} {}", version, metadata.id)), nullptr, 16);
  return std::max<int64_t>(static_cast<int64_t>(digest >> 1), 1);
}

void moveCanary(State& state, const delta::Commit& commit) {
  std::set<std::string_view> added;
  for (const delta::AddFile& add : commit.adds) added.insert(add.path);
  if (added.contains(state.canary)) state.canary.clear();
  for (const delta::RemoveFile& remove : commit.removes) {
    if (state.canary.empty() && !added.contains(remove.path)) state.canary = remove.path;
  }
}

}  // namespace

Translator::Translator(const Services& services, const Shortcut& shortcut, Draft& draft,
                       const std::vector<MappedField>& mapping, const std::set<std::string>& copies)
    : services_(services),
      shortcut_(shortcut),
      draft_(draft),
      log_(shortcut.log(services)),
      ids_(mapping),
      files_(services, shortcut, draft, ids_, copies),
      manifests_(shortcut, draft) {}

bool Translator::follow(int64_t last) {
  Definition current = translateDefinition(draft_.state.protocol, draft_.state.metadata, log_.table(), ids_);
  *draft_.metadata = enterDefinition(std::move(*draft_.metadata), current, current.schema, log_.table());
  definition_ = std::make_shared<const Definition>(std::move(current));
  return walk(draft_.state.version + 1, last);
}

// The newest columns choose their ids first, so that only older files can need a copy for theirs.
void Translator::rewrite(int64_t last) {
  const delta::Snapshot latest = log_.snapshot(last);
  newest_ = translateDefinition(latest.protocol(), latest.metadata(), log_.table(), ids_);
  if (!newest_->hasStoredIds) {
    ids_ = FieldIds();
    newest_ = translateDefinition(latest.protocol(), latest.metadata(), log_.table(), ids_);
  }
  if (newest_->hasVariants()) draft_.metadata->formatVersion = 3;
  afterGap_ = true;
  walk(std::min(log_.oldestVersion(), last), last);
  if (fault_) throw Error(*fault_);
}

bool Translator::walk(int64_t first, int64_t last) {
  const std::string lastMark = commitMark(log_, last);
  std::string firstFault;
  for (int64_t version = first; version <= last; ++version) {
    services_.checkInterrupt();
    services_.progress(first < last ? static_cast<double>(version - first) / (last - first + 1) : -1);
    try {
      if (!step(version, version == last)) return false;
    } catch (const Error& error) {
      if (inManifests_ && !newest_ && error.code() == ErrorCode::kCorrupt) return false;
      if (inManifests_ || !isFaultOfVersion(error)) throw;
      if (firstFault.empty()) firstFault = fmt::format("Version {}: {}", version, error.what());
      fault_ = error;
      afterGap_ = true;
    }
  }
  services_.progress(-1);
  if (draft_.newVersions == 0) return true;

  State& state = draft_.state;
  state.mark = state.version == last ? lastMark : commitMark(log_, state.version);
  if (const int64_t passed = state.version - first + 1 - draft_.newVersions; passed > 0) {
    draft_.notices.push_back(fmt::format("Shortcut {} has no snapshot for {} version{} of its source. {}",
                                         shortcut_.name(), passed, passed == 1 ? "" : "s", firstFault));
  }
  state.untidy = !firstFault.empty();
  Properties& properties = draft_.metadata->properties;
  properties[std::string(iceberg::kNameMappingProperty)] = iceberg::toJson(ids_.mapping());
  properties.erase("comment");
  if (!state.metadata.description.empty()) properties["comment"] = state.metadata.description;
  return true;
}

bool Translator::step(int64_t version, bool isLast) {
  const std::optional<storage::ObjectInfo> file = services_.store->stat(log_.commitLocation(version));
  // A log may be down to a checkpoint, whose time nothing tells.
  if (!file && isLast) {
    afterGap_ = true;
    return show(version, {}, nowMillis());
  }
  // A commit that cannot be read may have removed the file that was at fault.
  std::string culprit = std::exchange(files_.culprit, "");
  const delta::Commit commit = log_.readCommit(version);
  files_.culprit = std::move(culprit);
  if (whole_ && whole_->version() == version - 1) whole_->apply(commit);
  draft_.sawVacuum = draft_.sawVacuum || (commit.info && commit.info->operation == "VACUUM END");
  if (inheritsFault(commit)) return true;
  const int64_t modified = file ? file->modifiedMillis : nowMillis();
  return show(version, commit, commit.info ? commit.info->inCommitTimestamp.value_or(modified) : modified);
}

bool Translator::inheritsFault(const delta::Commit& commit) const {
  if (!fault_ || files_.culprit.empty() || commit.metadata) return false;
  const std::string culprit = delta::decodePath(files_.culprit);
  const auto isCulprit = [&](const auto& action) { return delta::decodePath(action.path) == culprit; };
  return std::ranges::none_of(commit.removes, isCulprit) && std::ranges::none_of(commit.adds, isCulprit);
}

const std::shared_ptr<delta::Snapshot>& Translator::wholeAt(int64_t version) {
  if (!whole_ || whole_->version() != version)
    whole_ = std::make_shared<delta::Snapshot>(log_.snapshot(version));
  return whole_;
}

bool Translator::show(int64_t version, const delta::Commit& commit, int64_t millis) {
  files_.culprit.clear();
  const delta::Protocol protocol =
      afterGap_ ? wholeAt(version)->protocol() : commit.protocol.value_or(definition_->protocol);
  const delta::Metadata metadata =
      afterGap_ ? wholeAt(version)->metadata() : commit.metadata.value_or(definition_->metadata);
  if (definition_ && protocol == definition_->protocol && metadata == definition_->metadata) {
    showFiles(version, afterGap_ ? nullptr : &commit, *definition_, millis);
  } else {
    Definition next =
        translateDefinition(protocol, metadata, log_.table(), ids_, newest_ && newest_->isMapped());
    if (!newest_ && contradicts(*draft_.metadata, next)) return false;
    iceberg::TableMetadata other =
        enterDefinition(*draft_.metadata, next, newest_ ? newest_->schema : next.schema, log_.table());
    const bool keeps = !afterGap_ && keepsFiles(*draft_.metadata, *definition_, next);
    std::swap(other, *draft_.metadata);
    try {
      showFiles(version, keeps ? &commit : nullptr, next, millis);
    } catch (const Error&) {
      std::swap(other, *draft_.metadata);
      throw;
    }
    definition_ = std::make_shared<const Definition>(std::move(next));
    draft_.state.protocol = protocol;
    draft_.state.metadata = metadata;
  }
  if (draft_.metadata->snapshots.size() > 1) moveCanary(draft_.state, commit);
  draft_.state.version = version;
  ++draft_.newVersions;
  afterGap_ = false;
  fault_.reset();
  return true;
}

void Translator::showFiles(int64_t version, const delta::Commit* commit, const Definition& definition,
                           int64_t millis) {
  const auto find = [&](const std::set<std::string>& keys) {
    inManifests_ = true;
    auto found = manifests_.find(keys);
    inManifests_ = false;
    return found;
  };
  std::optional<FileChange> change;
  if (commit != nullptr) {
    change =
        CommitTranslation{files_, find, definition, log_.table(), draft_.state.newestFileMillis}.translate(
            *commit);
  }
  if (!change) {
    commit = nullptr;
    change = restatement(files_, definition, wholeAt(version));
  }

  iceberg::TableMetadata& metadata = *draft_.metadata;
  const iceberg::Snapshot* parent = metadata.currentSnapshot();
  const bool hadNoRows = parent == nullptr || propertyOr(parent->summary, "total-data-files", "") == "0";
  const bool onlyAddsData = std::ranges::all_of(change->added, [](const iceberg::DataFile& file) {
    return file.content == iceberg::FileContent::kData;
  });
  const std::string operation = hadNoRows && onlyAddsData ? "append" : operationOf(*change, commit);
  // As in Delta, a version that is not younger than the one before counts as a millisecond younger.
  if (parent != nullptr) millis = std::max(millis, parent->timestampMillis + 1);
  // Travel to a time in the gap must not find the snapshot before it.
  if (afterGap_) metadata.snapshotLog.clear();
  inManifests_ = true;
  manifests_.advance(std::move(*change), operation, version,
                     {snapshotIdFor(definition.metadata, version), millis, draft_.newUuid()});
  inManifests_ = false;
}

}  // namespace sandur::shortcut::to_iceberg
