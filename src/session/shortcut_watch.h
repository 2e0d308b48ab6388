#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "formats/iceberg/catalog/table_folder.h"
#include "session/shortcut_actions.h"

namespace sandur::session {

// Follows the commits of other engines, which know nothing of shortcuts.
class ShortcutWatch {
 public:
  // With no names it watches all shortcuts, also those that are created later.
  ShortcutWatch(Context& context, std::vector<std::string> names)
      : context_(context), names_(std::move(names)) {}

  // Syncs those whose source has changed since the last call. The outcome has only what is new: shortcuts
  // that got versions, and failures that were not told before.
  ShortcutOutcome poll();

  // How long to wait between polls: object stores charge for each request.
  std::chrono::milliseconds interval() const;

 private:
  struct Watched {
    std::unique_ptr<iceberg::TableFolder> source;
    std::string recordId;
    std::shared_ptr<const iceberg::TableMetadata> seen;
    std::string failure;
    std::chrono::steady_clock::time_point retryAt;
  };

  bool hasChanged(const std::string& name, const std::string& folder, Watched& watched);

  Context& context_;
  std::vector<std::string> names_;
  std::map<std::string, Watched> watched_;
  std::vector<std::string> lookupFailures_;
};

}  // namespace sandur::session
