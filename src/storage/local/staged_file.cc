#include "storage/local/staged_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/error.h"
#include "storage/location.h"
#include "storage/temporary.h"

namespace sandur::storage {
namespace {

constexpr size_t kWriteBufferBytes = 64 << 10;
constexpr size_t kWriteBackBytes = 8 << 20;

// Gives the file a name unless that is taken, and returns zero or the errno value.
int nameIfFree(const std::string& temporary, const std::string& path) {
  if (::link(temporary.c_str(), path.c_str()) == 0) return 0;
  const int error = errno;
  // NFS can report a failure for a link that it made.
  struct stat status{};
  if (::stat(temporary.c_str(), &status) == 0 && status.st_nlink == 2) return 0;
  if (error != EPERM && error != EOPNOTSUPP) return error;
  // FAT and some network shares have no hard links.
  if (::renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0) return 0;
  return errno == EINVAL ? EOPNOTSUPP : errno;
}

}  // namespace

StagedFile::StagedFile(std::string path)
    : path_(std::move(path)), temporary_(temporaryBeside(path_)), file_(createFile(temporary_, path_)) {}

StagedFile::~StagedFile() { ::unlink(temporary_.c_str()); }

void StagedFile::append(std::string_view bytes) {
  if (buffer_.size() + bytes.size() <= kWriteBufferBytes) {
    buffer_ += bytes;
    return;
  }
  writeOut(buffer_);
  buffer_.clear();
  writeOut(bytes);
  if (unstartedBytes_ < kWriteBackBytes) return;
  // The disk starts on a large file while the rest is being made. A failure shows in the fsync at the end.
  ::sync_file_range(file_.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
  unstartedBytes_ = 0;
}

void StagedFile::finish() {
  flushToDisk(std::nullopt);
  removeChecksumOf(path_);
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) failWithErrno(errno, "write", path_);
  syncFolder(parentOf(path_));
}

PutOutcome StagedFile::finishIfAbsent(std::optional<int64_t> modifiedMillis) {
  flushToDisk(modifiedMillis);
  const int error = nameIfFree(temporary_, path_);
  if (error == EEXIST) return PutOutcome::kExists;
  if (error != 0) failWithErrno(error, "write", path_);
  try {
    removeChecksumOf(path_);
    syncFolder(parentOf(path_));
  } catch (const Error&) {
    return PutOutcome::kUnknown;  // others can see the file, but it may not outlast a power cut
  }
  return PutOutcome::kCreated;
}

void StagedFile::writeOut(std::string_view bytes) {
  unstartedBytes_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.number(), bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) failWithErrno(errno, "write", path_);
    bytes.remove_prefix(written);
  }
}

void StagedFile::flushToDisk(std::optional<int64_t> modifiedMillis) {
  writeOut(buffer_);
  buffer_.clear();
  if (modifiedMillis && *modifiedMillis >= 0) {
    const timespec time{.tv_sec = *modifiedMillis / 1000, .tv_nsec = *modifiedMillis % 1000 * 1'000'000};
    const timespec times[] = {time, time};
    if (::futimens(file_.number(), times) != 0) failWithErrno(errno, "set the time of", path_);
  }
  if (::fsync(file_.number()) != 0) failWithErrno(errno, "write", path_);
}

}  // namespace sandur::storage
