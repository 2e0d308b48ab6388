#include "storage/remote/azure_bucket.h"

#include <algorithm>
#include <azure/core/base64.hpp>
#include <azure/identity/client_secret_credential.hpp>
#include <azure/identity/default_azure_credential.hpp>
#include <azure/storage/blobs/blob_container_client.hpp>
#include <azure/storage/blobs/block_blob_client.hpp>
#include <azure/storage/common/storage_exception.hpp>
#include <optional>

#include "base/error.h"
#include "base/ids.h"
#include "storage/remote/azure_transport.h"

namespace sandur::storage {
namespace {

namespace blobs = Azure::Storage::Blobs;
namespace http = Azure::Core::Http;
using Azure::Core::Context;

// Emulators and OneLake lag behind the SDK's default.
constexpr const char* kAzureApiVersion = "2025-11-05";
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

// When the token or the key that signed it ends, as RFC 3339 text, which sorts by time.
std::optional<std::string> expiryOfSas(const std::string& token) {
  std::optional<std::string> expiry;
  for (const std::string& field : split(token, '&')) {
    if (!field.starts_with("se=") && !field.starts_with("ske=")) continue;
    const std::string time = Azure::Core::Url::Decode(field.substr(field.find('=') + 1));
    expiry = std::min(time, expiry.value_or(time));
  }
  return expiry;
}

bool saysExpired(const Azure::Storage::StorageException& error) {
  const auto detail = error.AdditionalInformation.find("AuthenticationErrorDetail");
  const std::string text =
      error.Message + (detail == error.AdditionalInformation.end() ? "" : detail->second);
  return text.find("expired") != std::string::npos;
}

// Of Entra's explanation only the code, such as AADSTS7000215, is passed on.
RequestFailure failedSignIn(std::string_view explanation) {
  constexpr std::string_view kCodePrefix = "AADSTS";
  std::string code = "no token was issued";
  if (const size_t start = explanation.find(kCodePrefix); start != std::string_view::npos) {
    const size_t end = explanation.find_first_not_of("0123456789", start + kCodePrefix.size());
    code += fmt::format(": {}", explanation.substr(start, end - start));
  }
  return {RequestFailure::kNotSigned, code, explanation.find("expired") != std::string_view::npos};
}

blobs::BlobContainerClient connectToContainer(const AzureAccess& access, std::chrono::seconds timeout) {
  blobs::BlobClientOptions options;
  options.ApiVersion = kAzureApiVersion;
  options.Retry.MaxRetries = 0;
  options.Transport.Transport =
      azureTransport(std::min(timeout, std::chrono::seconds(10)), access.certificateFile);

  const std::string url = access.endpoint + "/" + Azure::Core::Url::Encode(access.container);
  if (!access.sasToken.empty()) return blobs::BlobContainerClient(url + "?" + access.sasToken, options);
  if (!access.accountKey.empty()) {
    return blobs::BlobContainerClient(
        url, std::make_shared<Azure::Storage::StorageSharedKeyCredential>(access.account, access.accountKey),
        options);
  }
  Azure::Identity::ClientSecretCredentialOptions identity;
  identity.Transport = options.Transport;
  if (access.clientSecret.empty()) {
    return blobs::BlobContainerClient(
        url, std::make_shared<Azure::Identity::DefaultAzureCredential>(identity), options);
  }
  identity.AuthorityHost = access.authority;
  return blobs::BlobContainerClient(url,
                                    std::make_shared<Azure::Identity::ClientSecretCredential>(
                                        access.tenantId, access.clientId, access.clientSecret, identity),
                                    options);
}

class AzureBucket final : public Bucket {
 public:
  AzureBucket(const AzureAccess& access, std::chrono::seconds timeout)
      : access_(access),
        timeout_(timeout),
        sasExpiry_(expiryOfSas(access.sasToken)),
        container_(connectToContainer(access, timeout)) {}

  BucketHints hints() const override {
    return {access_.endpoint, access_.endpointSetting, access_.credentialSetting};
  }

  Blob head(const std::string& key) override {
    return attempt([&](const Context& context) {
      const auto properties = blob(key).GetProperties({}, context).Value;
      return azureBlob(key, properties.BlobSize, properties);
    });
  }

  BlobRange fetch(const std::string& key, int64_t offset, int64_t size, const std::string& etag) override {
    return attempt([&](const Context& context) {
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
    return attempt([&](const Context& context) {
      blobs::ListBlobsOptions options;
      options.Include = blobs::Models::ListBlobsIncludeFlags::Metadata;
      if (!request.prefix.empty()) options.Prefix = request.prefix;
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

  void copy(const std::string& from, const std::string& to) override {
    attempt([&](Context context) {
      auto operation = blob(to).StartCopyFromUri(blob(from).GetUrl(), {}, context);
      operation.PollUntilDone(std::chrono::milliseconds(200), context);
    });
  }

  void remove(const std::string& key) override {
    attempt([&](const Context& context) { blob(key).Delete({}, context); });
  }

  std::string markerOf(const std::string& folder) const override { return folder; }
  void putMarker(const std::string& folder) override { putBlob(folder, "", true, {{kFolderKey, "true"}}); }

  Upload beginUpload(const std::string& key) override { return {key, randomUuid()}; }

  std::string putPart(const Upload& upload, int number, std::string_view bytes) override {
    const std::string name = fmt::format("{}{:06}", upload.id, number);
    std::string block = Azure::Core::Convert::Base64Encode({name.begin(), name.end()});
    auto body = azureBody(bytes);
    attempt([&](const Context& context) { blob(upload.key).StageBlock(block, body, {}, context); });
    return block;
  }

  void finishUpload(const Upload& upload, const std::vector<std::string>& receipts) override {
    attempt([&](const Context& context) { blob(upload.key).CommitBlockList(receipts, {}, context); });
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
    attempt([&](const Context& context) { blob(key).Upload(body, options, context); });
  }

  // The service's own messages can quote a signature, so only its codes are passed on.
  template <typename Request>
  auto attempt(const Request& request) -> decltype(request(Context())) {
    try {
      return request(Context().WithDeadline(std::chrono::system_clock::now() + timeout_));
    } catch (const Azure::Storage::StorageException& error) {
      const int status = static_cast<int>(error.StatusCode);
      const bool denied = status == 401 || status == 403;
      const bool sasEnded =
          sasExpiry_ && *sasExpiry_ < Azure::DateTime(std::chrono::system_clock::now()).ToString();
      throw RequestFailure(status, error.ErrorCode, denied && (sasEnded || saysExpired(error)));
    } catch (const http::TransportException& error) {
      throw RequestFailure(RequestFailure::kNoAnswer, error.what());
    } catch (const Azure::Core::OperationCancelledException&) {
      throw RequestFailure(RequestFailure::kNoAnswer, "timed out");
    } catch (const Azure::Core::Credentials::AuthenticationException& error) {
      throw failedSignIn(error.what());
    } catch (const std::exception&) {
      throw RequestFailure(RequestFailure::kNoAnswer, "the answer was not understood");
    }
  }

  AzureAccess access_;
  std::chrono::seconds timeout_;
  std::optional<std::string> sasExpiry_;
  blobs::BlobContainerClient container_;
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
