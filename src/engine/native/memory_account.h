#pragma once

#include <atomic>
#include <duckdb/main/database.hpp>
#include <memory_resource>
#include <mutex>

namespace sandur::engine {

// Memory that Sandur's own containers hold, counted against the engine's limit. Taking more than the limit
// leaves throws DuckDB's OutOfMemoryException. Thread-safe.
class MemoryAccount final : public std::pmr::memory_resource {
 public:
  // About what malloc adds to each block.
  static constexpr int64_t kBlockOverhead = 16;

  explicit MemoryAccount(duckdb::DatabaseInstance& database);
  MemoryAccount(const MemoryAccount&) = delete;
  MemoryAccount& operator=(const MemoryAccount&) = delete;
  ~MemoryAccount() override;

  // These two are for memory that is allocated elsewhere.
  void take(int64_t bytes);
  void giveBack(int64_t bytes) noexcept;

  int64_t used() const { return used_; }

 private:
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* memory, size_t bytes, size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  duckdb::weak_ptr<duckdb::DatabaseInstance> database_;
  std::atomic<int64_t> used_ = 0;
  std::atomic<int64_t> reserved_ = 0;  // from the engine, in large steps
  std::mutex mutex_;
};

}  // namespace sandur::engine
