#include "storage/remote/remote_store.h"

#include <mutex>

#include "base/error.h"
#include "storage/remote/conditional_put.h"
#include "storage/remote/download.h"
#include "storage/remote/folders.h"
#include "storage/remote/manifest_cache.h"
#include "storage/remote/upload.h"

namespace sandur::storage {
namespace {

constexpr size_t kManifestCacheBytes = 128 << 20;

class RemoteStore final : public ObjectStore {
 public:
  explicit RemoteStore(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  std::string get(const std::string& location) override {
    if (const auto cached = cache_.find(location)) return *cached;
    std::string bytes = download(*client_, client_->keyOf(location));
    cache_.offer(location, bytes);
    return bytes;
  }

  std::unique_ptr<ObjectReader> open(const std::string& location) override {
    return openDownload(client_, client_->keyOf(location));
  }

  std::optional<ObjectInfo> stat(const std::string& location) override {
    const std::optional<Blob> blob = client_->head(client_->keyOf(location));
    if (!blob || blob->isFolder) return std::nullopt;
    return client_->describe(*blob);
  }

  std::vector<ObjectInfo> list(const std::string& folder, const ListOptions& options) override {
    return listRemoteFolder(*client_, client_->keyOf(folder), options);
  }

  void put(const std::string& location, std::string_view bytes) override {
    const std::unique_ptr<ObjectWriter> writer = create(location);
    writer->append(bytes);
    writer->finish();
    cache_.offer(location, bytes);
  }

  PutOutcome putIfAbsent(const std::string& location, std::string_view bytes,
                         std::optional<int64_t> /*modifiedMillis*/) override {
    const std::string key = keyToChange(location);
    {
      const std::lock_guard lock(probeMutex_);
      if (!probed_) requireConditionalPuts(*client_, key);
      probed_ = true;
    }
    return putConditionally(*client_, key, bytes);
  }

  std::unique_ptr<ObjectWriter> create(const std::string& location) override {
    return openUpload(client_, keyToChange(location));
  }

  void remove(const std::string& location) override { client_->remove(keyToChange(location)); }

  bool folderExists(const std::string& folder) override {
    return remoteFolderExists(*client_, client_->keyOf(folder));
  }

  void makeFolder(const std::string& folder) override { makeRemoteFolder(*client_, client_->keyOf(folder)); }
  void removeFolder(const std::string& folder) override { removeRemoteFolder(*client_, keyToChange(folder)); }
  void pruneFolder(const std::string& folder) override { pruneRemoteFolder(*client_, keyToChange(folder)); }

  void moveFolder(const std::string& from, const std::string& to) override {
    moveRemoteFolder(*client_, keyToChange(from), keyToChange(to));
  }

  void linkFolder(const std::string& location, const std::string& /*folder*/) override {
    fail(ErrorCode::kUnsupported, "Cannot make the link {}: only a local disk has links.", location);
  }

 private:
  // A request with an empty key would create or delete the bucket itself.
  std::string keyToChange(const std::string& location) {
    std::string key = client_->keyOf(location);
    if (key.empty()) {
      fail(ErrorCode::kInvalidArgument,
           "Cannot change {}, a whole bucket or container. Name a path within it.", location);
    }
    cache_.forget(location);
    return key;
  }

  std::shared_ptr<Client> client_;
  ManifestCache cache_{kManifestCacheBytes};
  std::mutex probeMutex_;
  bool probed_ = false;
};

}  // namespace

std::shared_ptr<ObjectStore> openRemoteStore(std::string root, std::unique_ptr<Bucket> bucket,
                                             RequestPolicy policy) {
  return std::make_shared<RemoteStore>(std::make_shared<Client>(std::move(root), std::move(bucket), policy));
}

}  // namespace sandur::storage
