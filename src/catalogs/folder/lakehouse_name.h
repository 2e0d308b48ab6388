#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "storage/object_store.h"

namespace sandur::catalogs {

// The name of a lakehouse, which is its default namespace. It starts as its folder's, and stays the same when
// that is renamed or copied, since the first write records it in Files/_sandur.json. Thread-safe.
class LakehouseName {
 public:
  // Without that file, the tables in `warehouses` tell where they were written.
  LakehouseName(std::shared_ptr<storage::ObjectStore> store, std::string root,
                std::vector<std::string> warehouses);

  // Reads once, and never writes.
  std::string get();
  // Call it before a write to the lakehouse.
  void keep();

 private:
  std::string file() const;
  std::string findOut();
  std::string tellByTables() const;

  std::shared_ptr<storage::ObjectStore> store_;
  std::string root_;
  std::vector<std::string> warehouses_;
  std::mutex mutex_;
  std::optional<std::string> name_;
  bool recorded_ = false;
};

}  // namespace sandur::catalogs
