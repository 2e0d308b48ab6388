#include "storage/remote/download.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "storage/errors.h"

namespace sandur::storage {
namespace {

constexpr int64_t kRangeBytes = 8 << 20;
// Opening asks for this much along with the size, so a small file costs one request in all.
constexpr int64_t kOpeningBytes = 256 << 10;

void checkReceived(const BlobRange& range, int64_t offset, int64_t size) {
  if (static_cast<int64_t>(range.bytes.size()) != std::min(size, range.blob.size - offset)) {
    throw RequestFailure(RequestFailure::kNoAnswer, "the response was cut short");
  }
}

BlobRange fetchStart(Client& client, const std::string& key, int64_t size) {
  if (key.empty()) failMissing(client.locationOf(key));
  BlobRange start;
  client.send("read", key, [&](Bucket& bucket) {
    try {
      start = bucket.fetch(key, 0, size, "");
    } catch (const RequestFailure& failure) {
      if (failure.status != 416) throw;
      start = {bucket.head(key), ""};  // an empty object has no range (RFC 9110, 14.1.2)
    }
    checkReceived(start, 0, size);
  });
  if (start.blob.isFolder) failMissing(client.locationOf(key));
  return start;
}

void fetchRanges(Client& client, const Blob& blob, int64_t offset, char* buffer, int64_t size) {
  const auto fetchOne = [&](size_t index) {
    const int64_t skipped = static_cast<int64_t>(index) * kRangeBytes;
    const int64_t length = std::min(kRangeBytes, size - skipped);
    client.send("read", blob.key, [&](Bucket& bucket) {
      try {
        const BlobRange range = bucket.fetch(blob.key, offset + skipped, length, blob.etag);
        checkReceived(range, offset + skipped, length);
        std::ranges::copy(range.bytes, buffer + skipped);
      } catch (const RequestFailure& failure) {
        if (failure.status != 412 && failure.status != 416) throw;
        fail(ErrorCode::kConflict, "{} was replaced while it was being read. Try again.",
             client.locationOf(blob.key));
      }
    });
  };
  parallelFor((size + kRangeBytes - 1) / kRangeBytes, fetchOne, kParallelRequests);
}

class RemoteReader final : public ObjectReader {
 public:
  RemoteReader(std::shared_ptr<Client> client, const std::string& key)
      : client_(std::move(client)),
        start_(fetchStart(*client_, key, kOpeningBytes)),
        info_(client_->describe(start_.blob)) {}

  const ObjectInfo& info() const override { return info_; }

  void read(int64_t offset, char* buffer, size_t size) override {
    checkRange(info_, offset, size);
    if (offset + size <= start_.bytes.size()) {
      start_.bytes.copy(buffer, size, offset);
    } else {
      fetchRanges(*client_, start_.blob, offset, buffer, static_cast<int64_t>(size));
    }
  }

 private:
  std::shared_ptr<Client> client_;
  BlobRange start_;
  ObjectInfo info_;
};

}  // namespace

std::string download(Client& client, const std::string& key) {
  for (int attempt = 1;; ++attempt) {
    auto [blob, bytes] = fetchStart(client, key, kRangeBytes);
    checkWholeSize(client.locationOf(key), blob.size);
    const auto received = static_cast<int64_t>(bytes.size());
    bytes.resize(blob.size);
    try {
      fetchRanges(client, blob, received, bytes.data() + received, blob.size - received);
      return std::move(bytes);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kConflict || !client.pauseAfter(attempt)) throw;
    }
  }
}

std::unique_ptr<ObjectReader> openDownload(std::shared_ptr<Client> client, const std::string& key) {
  return std::make_unique<RemoteReader>(std::move(client), key);
}

}  // namespace sandur::storage
