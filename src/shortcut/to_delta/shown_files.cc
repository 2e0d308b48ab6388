#include "shortcut/to_delta/shown_files.h"

namespace sandur::shortcut {

ShownFile::ShownFile(delta::AddFile file)
    : add(std::move(file)), statsHash(std::hash<std::string>()(add.stats)) {
  if (!isCopy(add)) std::string().swap(add.stats);
}

const std::string& keyOf(const delta::AddFile& add) {
  const auto source = add.tags.find(kSourceTag);
  return source == add.tags.end() ? add.path : source->second;
}

bool isCopy(const delta::AddFile& add) { return add.tags.contains(kSourceTag); }

bool isDerived(const delta::AddFile& add) { return isCopy(add) || add.deletionVector; }

std::string tagOf(const delta::AddFile& add, std::string_view tag) { return propertyOr(add.tags, tag, ""); }

}  // namespace sandur::shortcut
