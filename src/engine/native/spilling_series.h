#pragma once

#include <duckdb/main/client_context.hpp>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "engine/native/memory_account.h"

namespace sandur::engine {

// Where the series of one aggregate keep their values: in memory up to a share of the limit, and past that in
// a file of the spill folder, which has no name and so leaves nothing behind. Thread-safe.
class SeriesStore {
 public:
  explicit SeriesStore(duckdb::ClientContext& context);
  SeriesStore(const SeriesStore&) = delete;
  SeriesStore& operator=(const SeriesStore&) = delete;
  ~SeriesStore();

  bool isFull() const;
  // The offset at which the values were put.
  int64_t write(std::span<const double> values);
  void read(int64_t offset, std::span<double> values) const;
  void release(int64_t offset, size_t count) noexcept;
  void checkInterrupt() const;

  MemoryAccount memory;

 private:
  [[noreturn]] void failOnDisk(int error) const;

  duckdb::ClientContext& context_;
  duckdb::BufferManager& buffers_;
  std::string folder_;
  std::mutex mutex_;
  int file_ = -1;
  int64_t end_ = 0;
  std::map<size_t, std::vector<int64_t>> freeBySize_;
};

// Numbers in the order of their arrival, however many. The store must outlive it.
class SpillingSeries {
 public:
  explicit SpillingSeries(SeriesStore& store) : store_(store), runs_(&store.memory), tail_(&store.memory) {}

  int64_t size() const { return sealedSize_ + std::ssize(tail_); }

  void add(double value) {
    if (tail_.size() == tail_.capacity()) makeRoom();
    tail_.push_back(value);
  }
  // Takes little time or space: most of the values are shared, since a window appends one series to many.
  void append(const SpillingSeries& other);
  // Values that were added in pairs are visited in pairs.
  void forEach(const std::function<void(std::span<const double>)>& visit) const;

 private:
  struct Run;

  void makeRoom();
  void seal();

  SeriesStore& store_;
  std::pmr::vector<std::shared_ptr<const Run>> runs_;
  int64_t sealedSize_ = 0;
  std::pmr::vector<double> tail_;  // its capacity is even
};

}  // namespace sandur::engine
