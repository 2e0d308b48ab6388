#include "storage/remote/azure_bucket.h"

#include <algorithm>
#include <azure/core/base64.hpp>
#include <azure/storage/blobs/blob_container_client.hpp>
#include <azure/storage/blobs/block_blob_client.hpp>

#include "base/error.h"
#include "base/ids.h"
#include "storage/remote/azure_connection.h"
#include "storage/remote/azure_dfs.h"

namespace sandur::storage {
namespace {

namespace blobs = Azure::Storage::Blobs;
namespace http = Azure::Core::Http;
using Azure::Core::Context;

// The metadata key by which Azure and Hadoop tell a folder from an empty file.
constexpr const char* kFolderKey = "hdi_isfolder";

Azure::Core::IO::MemoryBodyStream azureBody(std::string_view bytes) {
  return Azure::Core::IO::MemoryBodyStream(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

template <typename Details>
Blob azureBlob(std::string key, int64_t size, const Details& details) {
  const auto modified = static_cast<std::chrono::system_clock::time_point>(details.LastModified);
  const auto folder = details.Metadata.find(kFolderKey);
  return {.key = std::move(key),
          .size = size,
          .modifiedMillis =
              std::chrono::duration_cast<std::chrono::milliseconds>(modified.time_since_epoch()).count(),
          .etag = details.ETag.HasValue() ? details.ETag.ToString() : "",
          .isFolder = folder != details.Metadata.end() && equalsIgnoreCase(folder->second, "true")};
}

template <typename Response>
Page azurePage(const Response& response) {
  Page page{.nextToken = response.NextPageToken.ValueOr("")};
  for (const auto& item : response.Blobs)
    page.blobs.push_back(azureBlob(item.Name, item.BlobSize, item.Details));
  return page;
}

blobs::BlobContainerClient connectToContainer(const AzureConnection& connection) {
  const std::string url = connection.containerUrl(connection.access.endpoint);
  if (connection.key) return blobs::BlobContainerClient(url, connection.key, connection.options);
  if (connection.identity) return blobs::BlobContainerClient(url, connection.identity, connection.options);
  return blobs::BlobContainerClient(url, connection.options);
}

class AzureBucket final : public Bucket {
 public:
  AzureBucket(const AzureAccess& access, std::chrono::seconds timeout)
      : connection_(access, timeout),
        container_(connectToContainer(connection_)),
        dfs_(access.dfsEndpoint.empty() ? nullptr : openDfs(connection_)) {}

  BucketHints hints() const override {
    const AzureAccess& access = connection_.access;
    return {access.endpoint, access.endpointSetting, access.credentialSetting};
  }

  Hierarchy* hierarchy() override { return dfs_.get(); }

  Blob head(const std::string& key) override {
    return connection_.attempt([&](const Context& context) {
      const auto answer = blob(key).GetProperties({}, context);
      Blob found = azureBlob(key, answer.Value.BlobSize, answer.Value);
      const auto& headers = answer.RawResponse->GetHeaders();
      if (const auto type = headers.find("x-ms-resource-type"); type != headers.end())
        found.isFolder = type->second == "directory";
      return found;
    });
  }

  BlobRange fetch(const std::string& key, int64_t offset, int64_t size, const std::string& etag) override {
    return connection_.attempt([&](const Context& context) {
      blobs::DownloadBlobOptions options;
      options.Range = http::HttpRange{offset, size};
      if (!etag.empty()) options.AccessConditions.IfMatch = Azure::ETag(etag);
      const blobs::BlockBlobClient client = blob(key);  // the body resumes through it after a break
      const auto result = client.Download(options, context).Value;
      std::string bytes(std::clamp<int64_t>(result.BlobSize - offset, 0, size), '\0');
      bytes.resize(
          result.BodyStream->ReadToCount(reinterpret_cast<uint8_t*>(bytes.data()), bytes.size(), context));
      return BlobRange{azureBlob(key, result.BlobSize, result.Details), std::move(bytes)};
    });
  }

  Page list(const PageRequest& request) override {
    return connection_.attempt([&](const Context& context) {
      blobs::ListBlobsOptions options;
      options.Include = blobs::Models::ListBlobsIncludeFlags::Metadata;
      // OneLake's manual shows no prefix that ends within a name.
      const std::string prefix = dfs_ ? request.prefix : request.prefix + request.nameStart;
      if (!prefix.empty()) options.Prefix = prefix;
      if (!request.token.empty()) options.ContinuationToken = request.token;
      if (request.limit > 0) options.PageSizeHint = request.limit;
      if (request.recursive) return azurePage(container_.ListBlobs(options, context));
      const auto response = container_.ListBlobsByHierarchy("/", options, context);
      Page page = azurePage(response);
      for (const std::string& folder : response.BlobPrefixes)
        page.blobs.push_back({.key = folder, .isFolder = true});
      return page;
    });
  }

  void put(const std::string& key, std::string_view bytes, bool onlyIfAbsent) override {
    putBlob(key, bytes, onlyIfAbsent, {});
  }

  void copy(const Blob& from, const std::string& to) override {
    connection_.attempt([&](Context context) {
      auto operation = blob(to).StartCopyFromUri(blob(from.key).GetUrl(), {}, context);
      operation.PollUntilDone(std::chrono::milliseconds(200), context);
    });
  }

  void remove(const std::string& key) override {
    connection_.attempt([&](const Context& context) { blob(key).Delete({}, context); });
  }

  std::string markerOf(const std::string& folder) const override { return folder; }
  void putMarker(const std::string& folder) override {
    if (dfs_) {
      dfs_->makeFolder(folder);
    } else {
      putBlob(folder, "", true, {{kFolderKey, "true"}});
    }
  }

  Upload beginUpload(const std::string& key) override { return {key, randomUuid()}; }

  std::string putPart(const Upload& upload, int number, std::string_view bytes) override {
    // Put Block takes ids in base64, and those of one blob must be of one length.
    const std::string name = fmt::format("{}{:06}", upload.id, number);
    std::string block = Azure::Core::Convert::Base64Encode({name.begin(), name.end()});
    auto body = azureBody(bytes);
    connection_.attempt(
        [&](const Context& context) { blob(upload.key).StageBlock(block, body, {}, context); });
    return block;
  }

  void finishUpload(const Upload& upload, const std::vector<std::string>& receipts) override {
    connection_.attempt(
        [&](const Context& context) { blob(upload.key).CommitBlockList(receipts, {}, context); });
  }

  // Azure has no such request, and drops unused blocks after a week.
  void abortUpload(const Upload& /*upload*/) override {}

 private:
  blobs::BlockBlobClient blob(const std::string& key) const { return container_.GetBlockBlobClient(key); }

  void putBlob(const std::string& key, std::string_view bytes, bool onlyIfAbsent,
               Azure::Storage::Metadata metadata) {
    blobs::UploadBlockBlobOptions options;
    options.Metadata = std::move(metadata);
    if (onlyIfAbsent) options.AccessConditions.IfNoneMatch = Azure::ETag::Any();
    auto body = azureBody(bytes);
    connection_.attempt([&](const Context& context) { blob(key).Upload(body, options, context); });
  }

  AzureConnection connection_;
  blobs::BlobContainerClient container_;
  std::unique_ptr<Hierarchy> dfs_;
};

}  // namespace

std::unique_ptr<Bucket> openAzureBucket(AzureAccess access, std::chrono::seconds timeout) {
  try {
    Azure::Core::Convert::Base64Decode(access.accountKey);
    return std::make_unique<AzureBucket>(access, timeout);
  } catch (const std::exception&) {
    fail(ErrorCode::kInvalidArgument, "Cannot connect to {}: a key, token or port is malformed. Check {}.",
         access.endpoint, access.credentialSetting);
  }
}

}  // namespace sandur::storage
