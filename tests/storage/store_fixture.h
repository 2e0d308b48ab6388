#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "base/ids.h"
#include "sandur/error.h"
#include "storage/location.h"
#include "storage/object_store.h"

namespace sandur::storage {

// Matches a function that throws an Error with this code and with `text` in its message.
inline auto failsWith(ErrorCode code, const std::string& text = "") {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::code, code),
                                               testing::Property(&Error::what, testing::HasSubstr(text))));
}

// A store, and a folder of the test's own that does not exist yet.
class StoreFixture : public testing::Test {
 protected:
  explicit StoreFixture(const std::string& parent = std::filesystem::temp_directory_path())
      : root(normalize(child(parent, "sandur-" + randomUuid()))) {}

  void TearDown() override {
    if (isLocal(root)) store->removeFolder(root);
  }

  std::string at(const std::string& name) const { return child(root, name); }

  // Relative to the root. A folder's name ends in a slash.
  std::vector<std::string> names(const std::string& folder, const ListOptions& options = {}) const {
    std::vector<std::string> found;
    for (const ObjectInfo& entry : store->list(at(folder), options)) {
      found.push_back(entry.location.substr(root.size() + 1) + (entry.isFolder ? "/" : ""));
    }
    return found;
  }

  std::shared_ptr<ObjectStore> store = openStore({});
  std::string root;
};

}  // namespace sandur::storage
