#include "engine/native/memory_account.h"

#include <duckdb/storage/buffer_manager.hpp>

namespace sandur::engine {
namespace {

constexpr int64_t kStepBytes = 1 << 20;

}  // namespace

MemoryAccount::MemoryAccount(duckdb::DatabaseInstance& database) : database_(database.shared_from_this()) {}

MemoryAccount::~MemoryAccount() {
  if (const auto database = database_.lock()) database->GetBufferManager().FreeReservedMemory(reserved_);
}

void MemoryAccount::take(int64_t bytes) {
  const int64_t used = used_ += bytes;
  if (used <= reserved_) return;
  const std::lock_guard lock(mutex_);
  const int64_t lacking = used_ - reserved_;
  const auto database = database_.lock();
  if (lacking <= 0 || !database) return;
  try {
    database->GetBufferManager().ReserveMemory(lacking + kStepBytes);
  } catch (const duckdb::Exception&) {
    used_ -= bytes;
    throw;
  }
  reserved_ += lacking + kStepBytes;
}

void MemoryAccount::giveBack(int64_t bytes) noexcept {
  const int64_t used = used_ -= bytes;
  if (used + 4 * kStepBytes > reserved_) return;
  const std::lock_guard lock(mutex_);
  const int64_t spare = reserved_ - used_ - kStepBytes;
  const auto database = database_.lock();
  if (spare <= 0 || !database) return;
  reserved_ -= spare;
  database->GetBufferManager().FreeReservedMemory(spare);
}

void* MemoryAccount::do_allocate(size_t bytes, size_t alignment) {
  take(static_cast<int64_t>(bytes) + kBlockOverhead);
  return std::pmr::new_delete_resource()->allocate(bytes, alignment);
}

void MemoryAccount::do_deallocate(void* memory, size_t bytes, size_t alignment) {
  std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  giveBack(static_cast<int64_t>(bytes) + kBlockOverhead);
}

}  // namespace sandur::engine
