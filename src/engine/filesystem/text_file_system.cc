#include "engine/filesystem/text_file_system.h"

#include <algorithm>
#include <optional>

#include "engine/errors.h"
#include "engine/filesystem/text_decoder.h"
#include "storage/location.h"

namespace sandur::engine {
namespace {

using duckdb::FileHandle;

constexpr std::string_view kDecodedPrefix = "<text ";
constexpr int64_t kLocalPieceBytes = 256 << 10;
constexpr int64_t kRemotePieceBytes = 8 << 20;

struct TextHandle final : FileHandle {
  using FileHandle::FileHandle;

  void Close() override {}
  duckdb::idx_t GetProgress() override { return position; }

  void restart() {
    position = 0;
    text.clear();
    textOffset = 0;
    decoder.emplace([this] { return nextBytes(); }, encoding, location,
                    "name its encoding with --encoding, such as windows-1252, shift_jis or utf-16");
  }

  std::string nextBytes() {
    const int64_t most = storage::isLocal(location) ? kLocalPieceBytes : kRemotePieceBytes;
    std::string bytes(std::min(most, reader->info().size - position), '\0');
    if (!bytes.empty()) reader->read(position, bytes.data(), bytes.size());
    position += std::ssize(bytes);
    return bytes;
  }

  size_t read(char* buffer, size_t size) {
    if (!decoder) restart();
    size_t filled = 0;
    while (filled < size) {
      if (textOffset == text.size()) {
        text = decoder->next();
        textOffset = 0;
        if (text.empty()) break;
      }
      const size_t count = text.copy(buffer + filled, size - filled, textOffset);
      textOffset += count;
      filled += count;
    }
    return filled;
  }

  std::string location;
  std::string encoding;
  std::shared_ptr<storage::ObjectReader> reader;
  int64_t position = 0;
  std::optional<TextDecoder> decoder;
  std::string text;
  size_t textOffset = 0;
};

// As with a compressed file, the size is that of the stored bytes and there is no seeking.
class TextFileSystem final : public duckdb::FileSystem {
 public:
  explicit TextFileSystem(std::shared_ptr<storage::ObjectStore> store) : store_(std::move(store)) {}

  std::string GetName() const override { return "SandurText"; }
  bool IsManuallySet() override { return true; }
  bool CanHandleFile(const std::string& path) override { return path.starts_with(kDecodedPrefix); }

  duckdb::unique_ptr<FileHandle> OpenFile(const std::string& path, duckdb::FileOpenFlags flags,
                                          duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    auto handle = duckdb::make_uniq<TextHandle>(*this, path, flags);
    const size_t end = path.find('>');
    handle->encoding = path.substr(kDecodedPrefix.size(), end - kDecodedPrefix.size());
    handle->location = path.substr(end + 1);
    handle->reader = insideDuck([&] { return store_->open(handle->location); });
    return handle;
  }

  int64_t Read(FileHandle& handle, void* buffer, int64_t size) override {
    return insideDuck([&] {
      return static_cast<int64_t>(handle.Cast<TextHandle>().read(static_cast<char*>(buffer), size));
    });
  }

  void Reset(FileHandle& handle) override { handle.Cast<TextHandle>().decoder.reset(); }
  int64_t GetFileSize(FileHandle& handle) override { return handle.Cast<TextHandle>().reader->info().size; }
  duckdb::FileType GetFileType(FileHandle& /*handle*/) override {
    return duckdb::FileType::FILE_TYPE_REGULAR;
  }
  bool CanSeek() override { return false; }
  bool OnDiskFile(FileHandle& /*handle*/) override { return true; }

  bool IsPipe(const std::string& /*path*/, duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    return false;
  }

  duckdb::vector<duckdb::OpenFileInfo> Glob(const std::string& path,
                                            duckdb::FileOpener* /*opener*/) override {
    return {path};
  }

 private:
  std::shared_ptr<storage::ObjectStore> store_;
};

}  // namespace

std::string decodedPath(std::string_view location, std::string_view encoding) {
  return fmt::format("{}{}>{}", kDecodedPrefix, encoding, location);
}

duckdb::unique_ptr<duckdb::FileSystem> makeTextFileSystem(std::shared_ptr<storage::ObjectStore> store) {
  return duckdb::make_uniq<TextFileSystem>(std::move(store));
}

}  // namespace sandur::engine
