#include "storage/location.h"

#include "storage/store_fixture.h"

namespace sandur::storage {
namespace {

TEST(Location, NormalizesEverySpelling) {
  const std::pair<const char*, const char*> cases[] = {
      {"/a/b", "/a/b"},
      {"file:/a/b/", "/a/b"},
      {"file:///a//./b", "/a/b"},
      {"FILE://localhost/a/x/../b", "/a/b"},
      {"/../..", "/"},
      {"file:///", "/"},
      {"/a/100%25/.hidden", "/a/100%25/.hidden"},
      {"./Files/../../x", "../x"},
      {"t=10:30/f", "t=10:30/f"},
      {"s3a://bucket/a/../../k/", "s3://bucket/k"},
      {"s3://bucket/", "s3://bucket"},
      {"s3://bucket/why?/sig=1", "s3://bucket/why?/sig=1"},
      {"abfs://Ws@Acct.dfs.core.windows.net/P", "abfss://Ws@acct.dfs.core.windows.net/P"},
      {"https://onelake.dfs.fabric.microsoft.com/My%20Ws/s.Lakehouse/Files/",
       "abfss://My Ws@onelake.dfs.fabric.microsoft.com/s.Lakehouse/Files"},
      {"abfs://My%20Ws@WestUS-onelake.blob.fabric.microsoft.com/s.lakehouse/f.lakehouse",
       "abfss://My Ws@onelake.dfs.fabric.microsoft.com/s.Lakehouse/f.lakehouse"},
      {"abfss://c@acct.blob.core.windows.net/s.lakehouse", "abfss://c@acct.dfs.core.windows.net/s.lakehouse"},
      {"https://westus-api.onelake.fabric.microsoft.com/0A1B2C3D-0000-4000-8000-00000000000F/"
       "0A1B2C3D-0000-4000-8000-00000000000E/Files",
       "abfss://0a1b2c3d-0000-4000-8000-00000000000f@onelake.dfs.fabric.microsoft.com/"
       "0a1b2c3d-0000-4000-8000-00000000000e/Files"},
      {"https://acct.blob.core.windows.net/c", "abfss://c@acct.dfs.core.windows.net"},
      {"hdfs://node:8020/a/", "hdfs://node:8020/a"},
      {"dbfs:/a/b", "dbfs:/a/b"},
  };
  for (const auto& [given, normal] : cases) {
    EXPECT_EQ(normalize(given), normal);
    EXPECT_EQ(normalize(normal), normal);
  }
}

TEST(Location, KnowsOneLakesHosts) {
  EXPECT_EQ(oneLakeHostOf("https://WestUS-api.onelake.fabric.microsoft.com/w/i"),
            "westus-onelake.dfs.fabric.microsoft.com");
  EXPECT_EQ(oneLakeHostOf("abfss://w@0a1b.z0a.blob.fabric.microsoft.com"),
            "0a1b.z0a.dfs.fabric.microsoft.com");
  for (const char* other :
       {"abfss://c@acct.dfs.core.windows.net/onelake.dfs.fabric.microsoft.com", "/onelake", "",
        "https://onelake.dfs.fabric.microsoft.com.example/w", "s3://onelake.dfs.fabric.microsoft.com"}) {
    EXPECT_FALSE(isOneLake(other)) << other;
  }
}

TEST(Location, RefusesSecretsWithoutShowingThem) {
  for (const char* given :
       {"s3://key:hunter2@bucket/k", "s3a://key:hunter2/x@bucket/k", "s3://bucket/k?X-Amz-Signature=hunter2",
        "https://a.blob.core.windows.net/c/p?sig=hunter2", "https://a:hunter2@a.blob.core.windows.net/c",
        "abfss://c@a.dfs.core.windows.net/p?sv=1&sig=hunter2", "abfs://c@a.dfs.core.windows.net?sig=hunter2",
        "abfss://c:hunter2@a.dfs.core.windows.net/p", "ftp://user:hunter2@host/p"}) {
    EXPECT_THAT([&] { normalize(given); }, testing::ThrowsMessage<Error>(Not(testing::HasSubstr("hunter2"))));
  }
}

TEST(Location, ResolvesAgainstABase) {
  EXPECT_EQ(resolve("s3a://b/lake/", "Files/../Tables/t"), "s3://b/lake/Tables/t");
  EXPECT_EQ(resolve("s3://b/lake", "file:/x"), "/x");
  EXPECT_EQ(resolve("/lake", "."), "/lake");
  EXPECT_EQ(resolve("/", "a"), "/a");
  EXPECT_EQ(recordedForm("s3://b/k/"), "s3a://b/k");
  EXPECT_EQ(recordedForm("file:/k"), "/k");
}

TEST(Location, WalksUpAndDown) {
  EXPECT_EQ(child("s3a://b", "k"), "s3a://b/k");
  EXPECT_EQ(parentOf("s3a://b/k"), "s3a://b");
  EXPECT_EQ(parentOf("s3://b"), "s3://b");
  EXPECT_EQ(parentOf("/a/b/"), "/a");
  EXPECT_EQ(parentOf("/a"), "/");
  EXPECT_EQ(parentOf("/"), "/");
  EXPECT_EQ(parentOf("a"), "");
  EXPECT_EQ(nameOf("/a/b/"), "b");
  EXPECT_TRUE(isWithin("/a", "/a"));
  EXPECT_TRUE(isWithin("/", "/a"));
  EXPECT_FALSE(isWithin("/a", "/ab"));
}

}  // namespace
}  // namespace sandur::storage
