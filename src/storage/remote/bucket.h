#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sandur::storage {

// How one request failed. It holds no secret, and becomes an Error before it leaves this layer.
struct RequestFailure : std::exception {
  static constexpr int kNoAnswer = 0;
  static constexpr int kNotSigned = -1;

  RequestFailure(int status, std::string code, bool expired = false, std::string_view retryAfterHeader = {});

  bool isTransient() const;
  bool isConflict() const { return status == 409 || status == 412; }
  bool isMissingBucket() const;
  bool isMissingObject() const { return status == 404 && !isMissingBucket(); }

  int status;        // HTTP's, or one of the two above
  std::string code;  // the service's name for the error, or why there was no answer
  bool expired;
  std::chrono::milliseconds retryAfter;  // how long the service asks to be left alone
};

struct Blob {
  std::string key;
  int64_t size = 0;
  int64_t modifiedMillis = 0;
  std::string etag;
  bool isFolder = false;
};

struct BlobRange {
  Blob blob;  // describes the whole object
  std::string bytes;
};

struct PageRequest {
  std::string prefix;     // empty, or ends in a slash
  std::string nameStart;  // what follows the prefix; the store may return other keys all the same
  bool recursive = false;
  std::string startAfter;  // a key; the store may return earlier ones all the same
  std::string token;
  int limit = 0;  // zero leaves it to the store
};

struct Page {
  std::vector<Blob> blobs;  // the key of a folder may end in a slash
  std::string nextToken;    // empty on the last page
};

struct Upload {
  std::string key;
  std::string id;
};

// What a user should check when requests fail.
struct BucketHints {
  std::string endpoint;
  std::string endpointSetting;
  std::string credentialSetting;
};

// Operations on a real folder as a whole, which OneLake has. They behave as a Bucket's methods do.
class Hierarchy {
 public:
  virtual ~Hierarchy() = default;

  // Whether the folder stands for one that lies elsewhere. False when there is none.
  virtual bool isShortcut(const std::string& folder) = 0;
  virtual void makeFolder(const std::string& folder) = 0;
  virtual void removeFolder(const std::string& folder) = 0;
  // A conflict when `to` exists. The folder above it must.
  virtual void rename(const std::string& from, const std::string& to) = 0;
};

// An S3 bucket or an Azure container. Each method makes one attempt, is thread-safe, and throws
// RequestFailure. Keys have no leading slash.
class Bucket {
 public:
  virtual ~Bucket() = default;

  virtual BucketHints hints() const = 0;
  // Null where folders are only keys.
  virtual Hierarchy* hierarchy() { return nullptr; }

  // Status 404 for a missing object, as from fetch().
  virtual Blob head(const std::string& key) = 0;
  // Up to `size` bytes from `offset`: status 416 when there are none, and 412 when `etag` is given and
  // the object has another.
  virtual BlobRange fetch(const std::string& key, int64_t offset, int64_t size, const std::string& etag) = 0;
  // One page, which may be empty though more follow.
  virtual Page list(const PageRequest& request) = 0;

  // `onlyIfAbsent` sends If-None-Match: * (RFC 9110, 13.1.2), and an object that exists is then a conflict.
  virtual void put(const std::string& key, std::string_view bytes, bool onlyIfAbsent) = 0;
  // Within the bucket, and complete when it returns.
  virtual void copy(const Blob& from, const std::string& to) = 0;
  // A missing object is status 404 on Azure, and no failure on S3.
  virtual void remove(const std::string& key) = 0;

  // The key of the empty object that stands for a folder.
  virtual std::string markerOf(const std::string& folder) const = 0;
  // May be a conflict if the folder exists.
  virtual void putMarker(const std::string& folder) = 0;

  // An object in parts, which readers see only after finishUpload(). That takes the receipts in order.
  virtual Upload beginUpload(const std::string& key) = 0;
  // Parts count from 1. The result is the part's receipt.
  virtual std::string putPart(const Upload& upload, int number, std::string_view bytes) = 0;
  virtual void finishUpload(const Upload& upload, const std::vector<std::string>& receipts) = 0;
  virtual void abortUpload(const Upload& upload) = 0;
};

}  // namespace sandur::storage
