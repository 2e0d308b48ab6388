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
      {"https://acct.blob.core.windows.net/c", "abfss://c@acct.dfs.core.windows.net"},
      {"hdfs://node:8020/a/", "hdfs://node:8020/a"},
      {"dbfs:/a/b", "dbfs:/a/b"},
  };
  for (const auto& [given, normal] : cases) {
    EXPECT_EQ(normalize(given), normal);
    EXPECT_EQ(normalize(normal), normal);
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
