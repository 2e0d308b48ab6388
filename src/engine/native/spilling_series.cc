#include "engine/native/spilling_series.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <duckdb/main/config.hpp>
#include <duckdb/storage/buffer_manager.hpp>
#include <filesystem>

#include "engine/errors.h"

namespace sandur::engine {
namespace {

// So much stays in memory in any case.
constexpr int64_t kLeastBytes = 1 << 20;
constexpr int64_t kShortestRun = 32;
constexpr int64_t kLongestRun = 4096;

// Sizes are rounded up, so that a place that was released fits many other runs.
size_t placeFor(size_t count) { return std::bit_ceil(count) * sizeof(double); }

// Zero, or the errno value.
template <typename Byte, typename Transfer>
int transferAll(Transfer transfer, int file, Byte* bytes, size_t size, int64_t offset) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = transfer(file, bytes + done, size - done, offset + static_cast<int64_t>(done));
    if (count == 0) return EIO;
    if (count < 0 && errno != EINTR) return errno;
    done += std::max<ssize_t>(count, 0);
  }
  return 0;
}

}  // namespace

SeriesStore::SeriesStore(duckdb::ClientContext& context)
    : memory(*context.db),
      context_(context),
      buffers_(duckdb::BufferManager::GetBufferManager(context)),
      folder_(std::filesystem::path(duckdb::DBConfig::GetConfig(context).options.temporary_directory)
                  .parent_path()) {}

SeriesStore::~SeriesStore() {
  if (file_ >= 0) ::close(file_);
}

// The rest is for the ends of the series, and for the query's other aggregates and operators.
bool SeriesStore::isFull() const {
  return buffers_.GetUsedMemory() > buffers_.GetMaxMemory() / 3 && memory.used() > kLeastBytes;
}

int64_t SeriesStore::write(std::span<const double> values) {
  int64_t offset = 0;
  {
    const std::lock_guard lock(mutex_);
    if (file_ < 0) {
      std::string path = folder_ + "/sandur-spill-XXXXXX";
      file_ = ::mkostemp(path.data(), O_CLOEXEC);
      if (file_ < 0) failOnDisk(errno);
      ::unlink(path.c_str());
    }
    std::vector<int64_t>& free = freeBySize_[placeFor(values.size())];
    if (free.empty()) {
      offset = std::exchange(end_, end_ + static_cast<int64_t>(placeFor(values.size())));
    } else {
      offset = free.back();
      free.pop_back();
    }
  }
  const auto* bytes = reinterpret_cast<const char*>(values.data());
  if (const int error = transferAll(::pwrite, file_, bytes, values.size_bytes(), offset); error != 0)
    failOnDisk(error);
  return offset;
}

void SeriesStore::read(int64_t offset, std::span<double> values) const {
  auto* bytes = reinterpret_cast<char*>(values.data());
  if (const int error = transferAll(::pread, file_, bytes, values.size_bytes(), offset); error != 0)
    failOnDisk(error);
}

void SeriesStore::release(int64_t offset, size_t count) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    freeBySize_[placeFor(count)].push_back(offset);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the place is only not used again
  }
}

void SeriesStore::checkInterrupt() const {
  if (context_.interrupted) throw duckdb::InterruptException();
}

void SeriesStore::failOnDisk(int error) const {
  throwIntoDuck(spillError(folder_ + ": " + std::generic_category().message(error)));
}

// Values that no longer change: in memory, or else in the store's file.
struct SpillingSeries::Run {
  Run(SeriesStore& store, std::pmr::vector<double>& taken)
      : store(store), count(taken.size()), values(&store.memory) {
    if (store.isFull()) {
      offset = store.write(taken);
      taken.clear();
    } else {
      values.swap(taken);
    }
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() {
    if (values.empty()) store.release(offset, count);
  }

  SeriesStore& store;
  size_t count;
  int64_t offset = 0;
  std::pmr::vector<double> values;
};

void SpillingSeries::append(const SpillingSeries& other) {
  if (!other.runs_.empty()) {
    seal();
    runs_.insert(runs_.end(), other.runs_.begin(), other.runs_.end());
    sealedSize_ += other.sealedSize_;
  }
  for (const double value : other.tail_) add(value);
}

void SpillingSeries::forEach(const std::function<void(std::span<const double>)>& visit) const {
  std::vector<double> buffer;
  for (const std::shared_ptr<const Run>& run : runs_) {
    store_.checkInterrupt();
    if (!run->values.empty()) {
      visit(run->values);
      continue;
    }
    buffer.resize(run->count);
    store_.read(run->offset, buffer);
    visit(buffer);
  }
  if (!tail_.empty()) visit(tail_);
}

// When memory is short, a series keeps only a small part of itself there, since there may be very many.
void SpillingSeries::makeRoom() {
  const int64_t held = std::ssize(tail_);
  if (held >= kLongestRun || (held >= std::max(kShortestRun, size() / 16) && store_.isFull())) seal();
  if (tail_.size() == tail_.capacity()) tail_.reserve(std::clamp<int64_t>(2 * held, 2, kLongestRun));
}

void SpillingSeries::seal() {
  if (tail_.empty()) return;
  runs_.push_back(
      std::allocate_shared<Run>(std::pmr::polymorphic_allocator<Run>(&store_.memory), store_, tail_));
  sealedSize_ += static_cast<int64_t>(runs_.back()->count);
}

}  // namespace sandur::engine
