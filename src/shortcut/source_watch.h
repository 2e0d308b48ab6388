#pragma once

#include <memory>
#include <string>

#include "formats/iceberg/catalog/table_folder.h"
#include "shortcut/shortcut.h"

namespace sandur::shortcut {

// Tells cheaply whether a shortcut's source has had a commit.
class SourceWatch {
 public:
  // Since the call before. A shortcut that was made anew has changed too. Throws what loading the source
  // does.
  bool hasChanged(const Services& services, const Shortcut& shortcut);
  // Call it instead when the source cannot be read, which counts as one state.
  bool hasBecomeUnreadable();
  // True too while it is not known.
  bool isLocal() const;

 private:
  std::unique_ptr<iceberg::TableFolder> source_;
  std::string recordId_;
  bool isNew_ = false;
  std::shared_ptr<const iceberg::TableMetadata> seen_;
};

}  // namespace sandur::shortcut
