#include "engine/filesystem/store_file_system.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "engine/errors.h"
#include "storage/location.h"

namespace sandur::engine {
namespace {

using duckdb::FileHandle;
using duckdb::idx_t;

struct StoreHandle final : FileHandle {
  using FileHandle::FileHandle;

  void Close() override {
    if (const auto finishing = std::move(writer)) insideDuck([&] { finishing->finish(); });
  }

  std::shared_ptr<storage::ObjectReader> reader;
  std::unique_ptr<storage::ObjectWriter> writer;
  int64_t position = 0;
};

class StoreFileSystem final : public duckdb::FileSystem {
 public:
  StoreFileSystem(std::shared_ptr<storage::ObjectStore> store, std::string spillFolder)
      : store_(std::move(store)), spillFolder_(std::move(spillFolder)) {}

  std::string GetName() const override { return "Sandur"; }
  bool IsManuallySet() override { return true; }
  bool CanHandleFile(const std::string& path) override {
    return storage::isAbsolute(path) && !path.starts_with(spillFolder_);
  }

  duckdb::unique_ptr<FileHandle> OpenFile(const std::string& path, duckdb::FileOpenFlags flags,
                                          duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    auto handle = duckdb::make_uniq<StoreHandle>(*this, path, flags);
    insideDuck([&] {
      if (flags.OpenForWriting()) {
        handle->writer = store_->create(path);
      } else {
        handle->reader = openShared(path);
      }
    });
    return handle;
  }

  void Read(FileHandle& handle, void* buffer, int64_t size, idx_t offset) override {
    auto& reader = *handle.Cast<StoreHandle>().reader;
    insideDuck([&] { reader.read(static_cast<int64_t>(offset), static_cast<char*>(buffer), size); });
  }

  int64_t Read(FileHandle& handle, void* buffer, int64_t size) override {
    int64_t& position = handle.Cast<StoreHandle>().position;
    size = std::min(size, GetFileSize(handle) - position);
    if (size <= 0) return 0;
    Read(handle, buffer, size, position);
    position += size;
    return size;
  }

  int64_t Write(FileHandle& handle, void* buffer, int64_t size) override {
    auto& file = handle.Cast<StoreHandle>();
    insideDuck([&] { file.writer->append({static_cast<const char*>(buffer), static_cast<size_t>(size)}); });
    file.position += size;
    return size;
  }

  int64_t GetFileSize(FileHandle& handle) override {
    const auto& file = handle.Cast<StoreHandle>();
    return file.reader ? file.reader->info().size : file.position;
  }

  duckdb::timestamp_t GetLastModifiedTime(FileHandle& handle) override {
    return duckdb::timestamp_t(handle.Cast<StoreHandle>().reader->info().modifiedMillis * 1000);
  }

  duckdb::FileType GetFileType(FileHandle& /*handle*/) override {
    return duckdb::FileType::FILE_TYPE_REGULAR;
  }
  void FileSync(FileHandle& /*handle*/) override {}  // closing makes the file durable
  void Seek(FileHandle& handle, idx_t offset) override { handle.Cast<StoreHandle>().position = offset; }
  idx_t SeekPosition(FileHandle& handle) override { return handle.Cast<StoreHandle>().position; }
  bool CanSeek() override { return true; }
  // The Parquet reader fetches ahead in large ranges from a file that is not on a disk.
  bool OnDiskFile(FileHandle& handle) override { return storage::isLocal(handle.path); }

  bool FileExists(const std::string& path, duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    return insideDuck([&] { return store_->stat(path).has_value(); });
  }

  bool IsPipe(const std::string& /*path*/, duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    return false;
  }

  duckdb::vector<duckdb::OpenFileInfo> Glob(const std::string& path,
                                            duckdb::FileOpener* /*opener*/) override {
    return {path};
  }

 private:
  // Each thread of a scan opens the file again, which would cost a request each time.
  std::shared_ptr<storage::ObjectReader> openShared(const std::string& path) {
    {
      const std::scoped_lock lock(mutex_);
      std::erase_if(open_, [](const auto& entry) { return entry.second.expired(); });
      const auto found = open_.find(path);
      if (auto reader = found == open_.end() ? nullptr : found->second.lock()) return reader;
    }
    std::shared_ptr<storage::ObjectReader> reader = store_->open(path);
    if (!storage::isLocal(path)) {
      const std::scoped_lock lock(mutex_);
      open_[path] = reader;
    }
    return reader;
  }

  std::shared_ptr<storage::ObjectStore> store_;
  std::string spillFolder_;
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<storage::ObjectReader>> open_;
};

}  // namespace

duckdb::unique_ptr<duckdb::FileSystem> makeStoreFileSystem(std::shared_ptr<storage::ObjectStore> store,
                                                           std::string spillFolder) {
  return duckdb::make_uniq<StoreFileSystem>(std::move(store), std::move(spillFolder));
}

}  // namespace sandur::engine
