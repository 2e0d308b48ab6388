#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/ids.h"
#include "failures.h"
#include "formats/delta/log.h"
#include "storage/location.h"

namespace sandur::delta {

// Keeps a checkpoint as lines of JSON where the engine would write Parquet.
class JsonCheckpoints final : public CheckpointIo {
 public:
  explicit JsonCheckpoints(std::shared_ptr<storage::ObjectStore> store) : store_(std::move(store)) {}

  void readActions(const std::string& path, const Visit& visit) override {
    for (const std::string& line : split(trim(store_->get(path)), '\n')) visit(line, "");
  }

  void writeActions(const std::string& path, const std::vector<Field>& /*columns*/,
                    const std::vector<std::string>& actions, const std::list<AddFile>& files) override {
    std::vector<std::string> lines = actions;
    for (AddFile file : files) {
      file.dataChange = false;
      lines.push_back(formatAction(file));
    }
    store_->put(path, join(lines, "\n"));
  }

 private:
  std::shared_ptr<storage::ObjectStore> store_;
};

// A schemaString with fields of these names and primitive types.
inline std::string schemaOf(const std::vector<std::pair<std::string, std::string>>& columns) {
  std::vector<std::string> fields;
  for (const auto& [name, type] : columns)
    fields.push_back(fmt::format(R"({{"name":"{}","type":"{}"}})", name, type));
  return fmt::format(R"({{"type":"struct","fields":[{}]}})", join(fields, ","));
}

class DeltaTableTest : public testing::Test {
 protected:
  void TearDown() override { store->removeFolder(log.table()); }

  std::string inLog(std::string_view name) const { return storage::child(log.folder(), name); }

  std::shared_ptr<storage::ObjectStore> store = storage::openStore({});
  Log log{store, std::make_shared<JsonCheckpoints>(store), storage::child(testing::TempDir(), randomUuid())};
};

}  // namespace sandur::delta
