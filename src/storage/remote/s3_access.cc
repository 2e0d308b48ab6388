#include "storage/remote/s3_access.h"

#include "base/error.h"

namespace sandur::storage {
namespace {

Setting s3aOption(const CloudSettings& settings, const std::string& bucket, const std::string& option) {
  return settings.hadoop({"fs.s3a.bucket." + bucket + "." + option, "fs.s3a." + option});
}

void findS3Endpoint(const CloudSettings& settings, S3Access& access) {
  const auto option = [&](const std::string& name) { return s3aOption(settings, access.bucket, name); };
  Setting endpoint = option("endpoint");
  if (!endpoint) endpoint = settings.variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  if (endpoint && endpoint.value.find("://") == std::string::npos) {
    endpoint.value.insert(
        0, equalsIgnoreCase(option("connection.ssl.enabled").value, "false") ? "http://" : "https://");
  }
  if (endpoint) access.endpoint = checkedEndpoint(endpoint);
  access.endpointSetting = endpoint ? endpoint.name : "the bucket's region in AWS_REGION";
  access.region = option("endpoint.region").value;
  access.certificateFile = certificateFile(settings.variable({"AWS_CA_BUNDLE", "SSL_CERT_FILE"}));

  const Setting pathStyle = option("path.style.access");
  access.pathStyle = pathStyle ? equalsIgnoreCase(pathStyle.value, "true") : static_cast<bool>(endpoint);
}

void findS3Credentials(const CloudSettings& settings, S3Access& access) {
  const auto option = [&](const std::string& name) { return s3aOption(settings, access.bucket, name); };
  Setting key = option("access.key");
  Setting secret = option("secret.key");
  Setting token = option("session.token");
  if (const Setting provider = option("aws.credentials.provider");
      provider.value == "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider") {
    access.anonymous = true;
    access.credentialSetting = provider.name;
    return;
  }
  if (!key && !secret) {
    key = settings.variable({"AWS_ACCESS_KEY_ID"});
    secret = settings.variable({"AWS_SECRET_ACCESS_KEY"});
    token = settings.variable({"AWS_SESSION_TOKEN"});
  }
  if (!key != !secret) {
    fail(ErrorCode::kInvalidArgument, "{} is set without the other half of the key. Set both, or neither.",
         key ? key.name : secret.name);
  }
  access.accessKey = key.value;
  access.secretKey = secret.value;
  access.sessionToken = token.value;
  access.credentialSetting =
      key ? key.name + " with " + secret.name + (token ? " and " + token.name : "")
          : "the sign-in that AWS_PROFILE, AWS_ACCESS_KEY_ID or the machine's role provides";
}

}  // namespace

S3Access s3AccessTo(const std::string& root, const CloudSettings& settings) {
  S3Access access;
  access.bucket = root.substr(root.find("://") + 3);
  if (!isHostName(access.bucket)) {
    fail(ErrorCode::kInvalidArgument, "'{}' does not name a bucket. Write s3://BUCKET/PATH.", root);
  }
  findS3Endpoint(settings, access);
  findS3Credentials(settings, access);
  return access;
}

}  // namespace sandur::storage
