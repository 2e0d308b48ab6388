#include "engine/write/file_roller.h"

#include <utility>

namespace sandur::engine {

void FileRoller::add(duckdb::unique_ptr<duckdb::ColumnDataCollection> rows,
                     const std::vector<Value>& partition) {
  RowGroup group(std::move(rows), format_.spec.columns);
  std::unique_lock lock(mutex_);
  std::shared_ptr<OpenFile> ended;
  if (group.negativeZero && !std::exchange(plain_, true)) ended = std::exchange(current_, nullptr);
  if (!current_) current_ = std::make_shared<OpenFile>(plain_ ? plainFormat_ : format_, partition);
  const std::shared_ptr<OpenFile> open = current_;
  ++open->users;
  lock.unlock();

  if (ended) release(*ended, 1);
  open->file.add(std::move(group));

  lock.lock();
  const bool retire = open == current_ && open->file.isFull();
  if (retire) current_.reset();
  lock.unlock();
  release(*open, retire ? 2 : 1);
}

void FileRoller::endFile() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<OpenFile> open = std::move(current_);
  lock.unlock();
  if (open) release(*open, 1);
}

void FileRoller::addEmptyFile() {
  OpenFile open(format_, {});
  release(open, 1);
}

void FileRoller::release(OpenFile& open, int uses) {
  std::unique_lock lock(mutex_);
  open.users -= uses;
  if (open.users > 0) return;
  lock.unlock();
  WrittenFile file = open.file.close();
  lock.lock();
  files_.push_back(std::move(file));
}

}  // namespace sandur::engine
