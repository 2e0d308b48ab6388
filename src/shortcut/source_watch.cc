#include "shortcut/source_watch.h"

#include <utility>

#include "storage/location.h"

namespace sandur::shortcut {

bool SourceWatch::hasChanged(const Services& services, const Shortcut& shortcut) {
  isNew_ = std::exchange(recordId_, shortcut.record.id) != shortcut.record.id;
  if (isNew_) source_ = std::make_unique<iceberg::TableFolder>(services.store, shortcut.source());
  const std::optional<iceberg::Table> table = source_->load();
  const auto metadata = table ? table->metadata : nullptr;
  const bool isNew = std::exchange(isNew_, false);
  return std::exchange(seen_, metadata) != metadata || isNew;
}

bool SourceWatch::hasBecomeUnreadable() {
  const bool isNew = std::exchange(isNew_, false);
  return std::exchange(seen_, nullptr) != nullptr || isNew;
}

bool SourceWatch::isLocal() const { return !source_ || storage::isLocal(source_->folder()); }

}  // namespace sandur::shortcut
