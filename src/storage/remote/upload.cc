#include "storage/remote/upload.h"

#include <algorithm>
#include <deque>
#include <future>
#include <optional>
#include <utility>

namespace sandur::storage {
namespace {

constexpr size_t kPartsInFlight = 4;

class RemoteWriter final : public ObjectWriter {
 public:
  RemoteWriter(std::shared_ptr<Client> client, std::string key)
      : client_(std::move(client)), key_(std::move(key)) {}

  ~RemoteWriter() override {
    inFlight_.clear();  // waits for them
    if (!upload_) return;
    try {
      client_->bucket().abortUpload(*upload_);
    } catch (const RequestFailure&) {  // NOLINT(bugprone-empty-catch): no reader sees the parts that stay
    }
  }

  void append(std::string_view bytes) override {
    size_ += static_cast<int64_t>(bytes.size());
    while (!bytes.empty()) {
      if (buffer_.size() == kUploadPartBytes) sendBuffer();
      const size_t taken = std::min(bytes.size(), kUploadPartBytes - buffer_.size());
      buffer_ += bytes.substr(0, taken);
      bytes.remove_prefix(taken);
    }
  }

  void finish() override {
    if (!upload_) {
      client_->put(key_, buffer_);
      return;
    }
    sendBuffer();
    while (!inFlight_.empty()) awaitOldestPart();
    client_->send("write", key_, [&](Bucket& bucket) {
      try {
        bucket.finishUpload(*upload_, receipts_);
      } catch (const RequestFailure& failure) {
        // After a lost response, S3 no longer knows the upload that it has finished.
        if (!failure.isMissingObject() || bucket.head(key_).size != size_) throw;
      }
    });
    upload_.reset();
  }

 private:
  void sendBuffer() {
    if (!upload_) client_->send("write", key_, [&](Bucket& bucket) { upload_ = bucket.beginUpload(key_); });
    if (inFlight_.size() == kPartsInFlight) awaitOldestPart();
    inFlight_.push_back(
        std::async(std::launch::async, [this, number = ++parts_, bytes = std::exchange(buffer_, {})] {
          std::string receipt;
          client_->send("write", key_,
                        [&](Bucket& bucket) { receipt = bucket.putPart(*upload_, number, bytes); });
          return receipt;
        }));
  }

  // A part that failed stays first in line, so the object can never be finished without it.
  void awaitOldestPart() {
    receipts_.push_back(inFlight_.front().get());
    inFlight_.pop_front();
  }

  std::shared_ptr<Client> client_;
  std::string key_;
  std::string buffer_;
  int64_t size_ = 0;
  int parts_ = 0;
  std::optional<Upload> upload_;
  std::vector<std::string> receipts_;
  std::deque<std::shared_future<std::string>> inFlight_;
};

}  // namespace

std::unique_ptr<ObjectWriter> openUpload(std::shared_ptr<Client> client, std::string key) {
  return std::make_unique<RemoteWriter>(std::move(client), std::move(key));
}

}  // namespace sandur::storage
