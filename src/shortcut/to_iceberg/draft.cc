#include "shortcut/to_iceberg/draft.h"

#include "base/error.h"
#include "base/ids.h"
#include "formats/iceberg/commit/properties.h"
#include "shortcut/file_paths.h"
#include "storage/location.h"

namespace sandur::shortcut::to_iceberg {
namespace {

Properties guardingProperties(const Shortcut& shortcut) {
  return {
      {std::string(iceberg::kShortcutProperty), storage::recordedForm(shortcut.source())},
      // Java then neither expires snapshots nor deletes orphans, and a purge spares the data files.
      {"gc.enabled", "false"},
      // HadoopTableOperations refuses every commit to a table that has this key, so the one above stays.
      {"write.metadata.path", storage::recordedForm(shortcut.rejectedFolder())},
      // Readers still skip by the bounds, but Spark no longer answers MIN and MAX from them.
      {"write.metadata.metrics.default", "counts"},
  };
}

}  // namespace

Draft Draft::after(const iceberg::Table& base, State state) {
  Draft draft{.metadata = std::make_shared<iceberg::TableMetadata>(*base.metadata),
              .table = base,
              .state = std::move(state)};
  draft.table.metadata = draft.metadata;
  draft.state.file = fileNumberOf(base) + 1;
  return draft;
}

Draft Draft::anew(const Services& services, const Shortcut& shortcut, const iceberg::Table* base) {
  Draft draft{.metadata = std::make_shared<iceberg::TableMetadata>(
                  iceberg::TableMetadata{.formatVersion = shortcut.record.options.puffin ? 3 : 2,
                                         .uuid = shortcut.record.id,
                                         .location = storage::recordedForm(shortcut.folder),
                                         .sortOrders = {iceberg::SortOrder{}},
                                         .properties = guardingProperties(shortcut)}),
              .state = {.file = base != nullptr ? fileNumberOf(*base) + 1 : 1}};
  draft.table = iceberg::Table::of(services.store, draft.metadata, "");
  if (base == nullptr) return draft;
  // Readers refuse a table whose version goes down.
  draft.metadata->formatVersion = std::max(draft.metadata->formatVersion, base->metadata->formatVersion);
  draft.metadata->lastUpdatedMillis = base->metadata->lastUpdatedMillis;
  if (!base->moved) draft.metadata->metadataLog = base->metadata->metadataLog;
  return draft;
}

std::string Draft::newUuid() const { return formatUuid(derivedFileUuid(state.file)); }

void Draft::discard() noexcept {
  try {
    for (; !written.empty(); written.pop_back()) table.store->remove(written.back());
  } catch (const Error&) {
    return;  // a later sweep takes the rest
  }
}

}  // namespace sandur::shortcut::to_iceberg
