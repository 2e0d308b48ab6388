#include <sys/stat.h>

#include "base/parallel.h"
#include "storage/store_fixture.h"

namespace sandur::storage {
namespace {

using testing::ElementsAre;
using LocalDisk = StoreFixture;

TEST_F(LocalDisk, DropsHadoopChecksumsWithTheBytesTheyDescribe) {
  for (const char* name : {"hint", ".hint.crc", "old", ".old.crc", ".v2.crc", "v1", ".v1.crc"})
    store->put(at(name), "x");
  store->put(at("hint"), "2");
  store->remove(at("old"));
  EXPECT_EQ(store->putIfAbsent(at("v2"), "y"), PutOutcome::kCreated);
  EXPECT_EQ(store->putIfAbsent(at("v1"), "y"), PutOutcome::kExists);
  EXPECT_THAT(names(""), ElementsAre(".v1.crc", "hint", "v1", "v2"));
}

TEST_F(LocalDisk, SetsTheModificationTime) {
  store->putIfAbsent(at("0.json"), "{}", 1'700'000'000'123);
  EXPECT_EQ(store->stat("file://" + at("0.json"))->modifiedMillis, 1'700'000'000'123);
}

TEST_F(LocalDisk, ShowsUnfinishedFilesOnlyOnRequest) {
  const auto writer = store->create(at("data.parquet"));
  EXPECT_THAT(names(""), testing::IsEmpty());
  EXPECT_THAT(names("", {.unfinished = true}), ElementsAre(testing::StartsWith(".")));
}

TEST_F(LocalDisk, WritesIntoFoldersThatAnotherWriterPrunes) {
  for (int round = 0; round < 30; ++round) {
    const std::string table = at(std::to_string(round));
    const auto writeOrPrune = [&](size_t i) {
      if (i == 0) store->put(table + "/data/p=1/file", "rows");
      for (int n = 0; n < 5; ++n) store->pruneFolder(table);
    };
    parallelFor(2, writeOrPrune, 2);
    EXPECT_EQ(store->get(table + "/data/p=1/file"), "rows");
  }
}

TEST_F(LocalDisk, LinksSurviveAMoveAndAreNeverFollowedToRemove) {
  store->put(at("lake/old/f"), "old");
  store->put(at("lake/data/f"), "rows");
  store->linkFolder(at("lake/t/_data"), at("lake/old"));
  store->linkFolder(at("lake/t/_data"), at("lake/data"));
  store->moveFolder(at("lake"), at("moved"));
  EXPECT_EQ(store->get(at("moved/t/_data/f")), "rows");
  EXPECT_THAT(names("moved/t"), ElementsAre("moved/t/_data/"));
  EXPECT_THAT(names("moved/t", {.recursive = true}), testing::IsEmpty());
  store->removeFolder(at("moved/t"));
  EXPECT_EQ(store->get(at("moved/data/f")), "rows");
}

TEST_F(LocalDisk, ALinkToAFileIsThatFile) {
  store->put(at("real"), "12345");
  std::filesystem::create_symlink(at("real"), at("link"));
  EXPECT_EQ(store->stat(at("link"))->size, 5);
  EXPECT_THAT(names("", {.recursive = true}), ElementsAre("link", "real"));
  store->remove(at("link"));
  EXPECT_THAT(names(""), ElementsAre("real"));
}

TEST_F(LocalDisk, RefusesWhatCannotBeRead) {
  store->put(at("huge"), "");
  std::filesystem::resize_file(at("huge"), kMaxWholeObjectBytes + 1);
  ASSERT_EQ(mkfifo(at("pipe").c_str(), 0600), 0);
  EXPECT_THAT([&] { store->get(at("huge")); }, failsWith(ErrorCode::kLimit, at("huge")));
  EXPECT_THAT([&] { store->get(at("pipe")); }, failsWith(ErrorCode::kNotFound, "not a file"));
  EXPECT_THAT([&] { store->get(at(std::string("huge\0x", 6))); }, failsWith(ErrorCode::kInvalidArgument));
  EXPECT_THAT([&] { store->get("relative/path"); }, failsWith(ErrorCode::kUnsupported));
  EXPECT_THAT([&] { store->get("hdfs://namenode/x"); }, failsWith(ErrorCode::kUnsupported, "hdfs://"));
}

}  // namespace
}  // namespace sandur::storage
