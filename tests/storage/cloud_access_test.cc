// These only read settings. No SDK is started and no request is made.
#include "storage/remote/azure_access.h"
#include "storage/remote/manifest_cache.h"
#include "storage/remote/s3_access.h"
#include "storage/store_fixture.h"

namespace sandur::storage {
namespace {

constexpr const char* kAdlsRoot = "abfss://c@acct.dfs.core.windows.net";
constexpr const char* kOneLakeRoot = "abfss://ws@onelake.dfs.fabric.microsoft.com";

CloudSettings given(const Properties& variables, const Properties& properties = {}) {
  return {properties, [variables](const std::string& name) { return propertyOr(variables, name, ""); }};
}

TEST(AzureAccess, FindsTheBlobEndpoint) {
  EXPECT_EQ(azureAccessTo(kAdlsRoot, given({})).endpoint, "https://acct.blob.core.windows.net");
  EXPECT_EQ(azureAccessTo(kOneLakeRoot, given({})).endpoint, "https://onelake.blob.fabric.microsoft.com");
  EXPECT_EQ(azureAccessTo("abfss://ws@westus-onelake.dfs.fabric.microsoft.com", given({})).dfsEndpoint,
            "https://westus-onelake.dfs.fabric.microsoft.com");
  EXPECT_EQ(azureAccessTo(kOneLakeRoot, given({})).container, "ws");
}

TEST(AzureAccess, KeepsCredentialsWithinAzure) {
  const CloudSettings settings = given({{"AZURE_STORAGE_SAS_TOKEN", "?sig=x"}});
  EXPECT_EQ(azureAccessTo(kOneLakeRoot, settings).sasToken, "sig=x");
  for (const char* root :
       {"abfss://c@example.invalid", "abfss://c@example.invalid#.core.windows.net", "abfss://c"}) {
    EXPECT_THAT([&] { azureAccessTo(root, settings); }, failsWith(ErrorCode::kInvalidArgument));
  }
}

TEST(AzureAccess, AConnectionStringServesOnlyItsAccount) {
  const CloudSettings settings =
      given({{"AZURE_STORAGE_CONNECTION_STRING",
              "AccountName=acct;AccountKey=a2V5==;BlobEndpoint=https://own.invalid/"}});
  EXPECT_EQ(azureAccessTo(kAdlsRoot, settings).accountKey, "a2V5==");
  EXPECT_EQ(azureAccessTo(kAdlsRoot, settings).endpoint, "https://own.invalid");
  const AzureAccess other = azureAccessTo("abfss://c@other.dfs.core.windows.net", settings);
  EXPECT_EQ(other.accountKey, "");
  EXPECT_EQ(other.endpoint, "https://other.blob.core.windows.net");
}

TEST(AzureAccess, HadoopKeysComeFirst) {
  const Properties variables = {{"AZURE_STORAGE_ACCOUNT_KEY", "env"}};
  EXPECT_EQ(azureAccessTo(kAdlsRoot, given(variables)).accountKey, "env");
  EXPECT_EQ(azureAccessTo(kOneLakeRoot, given(variables)).accountKey, "");

  Properties properties = {
      {"spark.hadoop.fs.azure.account.key.acct.dfs.core.windows.net", "own"},
      {"fs.azure.account.oauth2.client.id", "id"},
      {"fs.azure.account.oauth2.client.secret", "secret"},
      {"fs.azure.account.oauth2.client.endpoint", "https://login.invalid/tenant/oauth2/token"}};
  EXPECT_EQ(azureAccessTo(kAdlsRoot, given(variables, properties)).accountKey, "own");
  properties["fs.azure.account.auth.type"] = "OAuth";
  EXPECT_THAT(
      azureAccessTo(kAdlsRoot, given(variables, properties)),
      AllOf(testing::Field(&AzureAccess::accountKey, ""), testing::Field(&AzureAccess::tenantId, "tenant"),
            testing::Field(&AzureAccess::clientSecret, "secret")));
}

TEST(S3Access, TheBucketsOwnKeysComeFirstAndNeverMixWithOthers) {
  const CloudSettings settings =
      given({{"AWS_ACCESS_KEY_ID", "env"}, {"AWS_SECRET_ACCESS_KEY", "s"}, {"AWS_SESSION_TOKEN", "token"}},
            {{"fs.s3a.bucket.b.access.key", "own"},
             {"fs.s3a.bucket.b.secret.key", "s"},
             {"spark.hadoop.fs.s3a.bucket.b.endpoint", "store.invalid:9000"}});
  const S3Access own = s3AccessTo("s3://b", settings);
  EXPECT_EQ(own.accessKey, "own");
  EXPECT_EQ(own.sessionToken, "");
  EXPECT_EQ(own.endpoint, "https://store.invalid:9000");
  EXPECT_TRUE(own.pathStyle);
  const S3Access other = s3AccessTo("s3://other", settings);
  EXPECT_EQ(other.sessionToken, "token");
  EXPECT_FALSE(other.pathStyle);
}

TEST(S3Access, ACatalogsKeysServeOnlyTheBucketOfItsWarehouse) {
  const Properties settings = {{"spark.hadoop.fs.s3a.endpoint.region", "session"},
                               {"spark.sql.catalog.prod.warehouse", "s3a://b/warehouse"},
                               {"spark.sql.catalog.prod.hadoop.fs.s3a.endpoint.region", "own"}};
  const auto regionOf = [&](const std::string& root) {
    return s3AccessTo(root, given({}, withCatalogKeys(settings, root))).region;
  };
  EXPECT_EQ(regionOf("s3://b"), "own");
  EXPECT_EQ(regionOf("s3://b2"), "session");
}

TEST(S3Access, RefusesHalfAKeyAndAnEndpointWithAPassword) {
  EXPECT_THAT([] { s3AccessTo("s3://b", given({{"AWS_ACCESS_KEY_ID", "id"}})); },
              failsWith(ErrorCode::kInvalidArgument, "AWS_ACCESS_KEY_ID"));
  EXPECT_THAT([] { s3AccessTo("s3://b", given({{"AWS_ENDPOINT_URL", "http://u:p@store.invalid"}})); },
              failsWith(ErrorCode::kInvalidArgument, "AWS_ENDPOINT_URL"));
}

TEST(ManifestCache, DropsTheLeastRecentlyUsed) {
  ManifestCache cache(4000);
  std::vector<std::string> manifests;
  for (int i = 0; i < 5; ++i) {
    manifests.push_back("s3://b/" + randomUuid() + "-m0.avro");
    cache.offer(manifests.back(), std::string(900, 'x'));
    EXPECT_TRUE(cache.find(manifests[0]));
  }
  EXPECT_FALSE(cache.find(manifests[1]));
  EXPECT_TRUE(cache.find(manifests[2]));
}

}  // namespace
}  // namespace sandur::storage
