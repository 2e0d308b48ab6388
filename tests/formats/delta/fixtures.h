#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/ids.h"
#include "formats/delta/log.h"
#include "json_records.h"
#include "storage/location.h"
#include "support/failures.h"

namespace sandur::delta {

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
  Log log{store, std::make_shared<JsonRecords>(store), storage::child(testing::TempDir(), randomUuid())};
};

}  // namespace sandur::delta
