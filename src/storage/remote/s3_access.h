#pragma once

#include <string>

#include "storage/remote/cloud_settings.h"

namespace sandur::storage {

// How to reach one bucket. What is empty is left to the AWS SDK.
struct S3Access {
  std::string bucket;
  std::string endpoint;
  std::string region;
  bool pathStyle = false;
  std::string certificateFile;  // the authorities to trust

  bool anonymous = false;
  std::string accessKey;
  std::string secretKey;
  std::string sessionToken;

  std::string endpointSetting;
  std::string credentialSetting;
};

// For the root "s3://BUCKET". Hadoop's keys come before the environment.
S3Access s3AccessTo(const std::string& root, const CloudSettings& settings);

}  // namespace sandur::storage
